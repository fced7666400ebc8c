"""Spells out what only position tells in a formula, so that 10⁸ is not read as 108, nor ½ as 12."""

import re

from turbohtml import Element, Text

from sitecrawler.extract.text import raised_number

_EXPONENT = re.compile(
    r"(?!(?:st|nd|rd|th|e|er|re|o|a|TM|SM)$)[-+−]?(?:[a-zA-Z]|[\w.]{1,9}(?: ?[-+−*/.] ?\w{1,9}){1,3})"
)
# How MathML's elements are written, with their children in order.
_FORMS = {
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munderover": "{}_{}^{}",
    "mfrac": "{}/{}",
    "mroot": "{}^(1/{})",
}
_ONE_TERM = re.compile(r"[\d.]+|.|\([^()]*\)")
_MAX_DEPTH = 50


def spell_formulas(body: Element) -> None:
    for element in list(body.iter_elements(("sup", "sub", "math"))):
        if element.tag != "math":
            _spell_raised(element)
        elif len(element):
            element.text = _written(element, 0)


def _spell_raised(element: Element) -> None:
    text = element.text.strip()
    if number := raised_number(text, is_lowered=element.tag == "sub"):
        for node in element.descendants:
            if isinstance(node, Text) and text in node.data:  # it may be a link
                node.data = node.data.replace(text, number)
    elif element.tag == "sup" and _EXPONENT.fullmatch(text):
        element.insert(0, Text("^" if len(text) == 1 else "^("))
        element.append(Text("" if len(text) == 1 else ")"))


def _written(element: Element, depth: int) -> str:
    """Write MathML as one line. An annotation repeats the formula, and is not shown."""
    children = [child for child in element if isinstance(child, Element) and not child.tag.startswith("annotation")]
    if not children or depth == _MAX_DEPTH:
        return element.text.strip()
    parts = [_written(child, depth + 1) for child in children]
    if element.tag in ("msup", "msub") and (number := raised_number(parts[-1], is_lowered=element.tag == "msub")):
        return "".join(parts[:-1]) + number
    if (form := _FORMS.get(element.tag, "")).count("{}") == len(parts):
        written = form.format(*map(_as_one_term, parts))
        follows = next((one for one in element.previous_siblings if isinstance(one, Element)), None)
        return f" {written}" if follows is not None and follows.tag == "mn" else written  # as in 1½
    if element.tag == "msqrt":
        return "√" + _as_one_term("".join(parts))
    return {"mtable": "; ", "mtr": ", "}.get(element.tag, "").join(parts)


def _as_one_term(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
