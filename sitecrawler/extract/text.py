"""Text as a reader sees it: a line for each block, single spaces within it."""

from selectolax.lexbor import LexborHTMLParser

_MAX_ONE_LINE = 2000


def tag_ids(names: str) -> dict[int, str]:
    """Comparing these is far quicker than matching a list of selectors."""
    tree = LexborHTMLParser("")
    return {tree.create_node(name).tag_id: name for name in names.split()}


UNSEEN = tag_ids("script style noscript template iframe noframes noembed title rt rp")
HEADINGS = tag_ids("h1 h2 h3 h4 h5 h6")
CELLS = tag_ids("td th select button")  # these share a line with their neighbours
BREAKS = tag_ids("br hr")
BLOCKS = HEADINGS | tag_ids(
    "p div li dt dd pre blockquote table caption tr ul ol dl menu section article aside header footer"
    " nav main form fieldset legend figure figcaption address details summary center dialog"
)
SHAPING_TAGS = UNSEEN | CELLS | BREAKS | BLOCKS


def one_line(text: str | None) -> str | None:
    return " ".join((text or "").split())[:_MAX_ONE_LINE] or None


def tidy_lines(lines: list[str]) -> str:
    """The lines must hold no NUL. Splitting them into words would be plainer, and much slower."""
    text = "\0".join(filter(None, map(str.strip, lines)))
    for space in "\n\t\r\f\xa0\u3000":
        text = text.replace(space, " ")
    return " ".join(filter(None, map(str.strip, text.split("  ")))).replace("\0", "\n")
