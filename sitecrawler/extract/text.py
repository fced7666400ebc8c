"""Text as a reader sees it: a line for each block, single spaces within it."""

import re

from turbohtml import Element, Text

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
BLOCKS = HEADINGS | frozenset(
    "p div li dt dd pre blockquote table caption thead tbody tfoot tr td th ul ol dl menu section article aside"  # noqa: SIM905
    " header footer nav main form fieldset legend figure figcaption address details summary center dialog hgroup"
    " search dir hr".split()
)
LINE_ENDS = BLOCKS | {"br"}
MAIN = "main, [role=main]"
JSON_LD = 'script[type*="ld+json" i]'

_MAX_ONE_LINE = 2000


def one_line(text: str | None) -> str | None:
    return " ".join((text or "").split())[:_MAX_ONE_LINE] or None


def tidy_lines(lines: list[str]) -> str:
    """Join the lines that say something, with single spaces. They must hold no NUL."""
    # Splitting them into words would be plainer, and much slower.
    text = "\0".join(filter(None, map(str.strip, lines)))
    for space in "\n\t\r\f\xa0\u3000":
        text = text.replace(space, " ")
    return " ".join(filter(None, map(str.strip, text.split("  ")))).replace("\0", "\n")


def holds_any(element: Element, tags: frozenset[str]) -> bool:
    """Whether one of these tags lies within it. For a small element this is quicker than a selector."""
    return any(inner.tag in tags for inner in element.iter_elements())


def set_apart(element: Element, mark: str = " ") -> None:
    """Put a space, or another mark, on both sides of an element."""
    element.insert_before(Text(mark))
    element.insert_after(Text(mark))


def raised_number(text: str, is_lowered: bool = False) -> str | None:
    """Write a whole number as a superscript or a subscript. Returns None for any other text."""
    if not re.fullmatch(r"[-+−]?[0-9]+", text):
        return None
    return text.translate(str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋" if is_lowered else "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"))
