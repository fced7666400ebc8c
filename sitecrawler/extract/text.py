"""Text as a reader sees it: a line for each block, single spaces within it."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MAX_ONE_LINE = 2000
_BREAK = b"\0"  # the parser lets none through from the page itself


def tag_ids(names: str) -> dict[int, str]:
    """Comparing these is far quicker than matching a list of selectors."""
    tree = LexborHTMLParser("")
    return {tree.create_node(name).tag_id: name for name in names.split()}


_UNSEEN = tag_ids("script style noscript template iframe noframes noembed title rt rp")
_CELLS = tag_ids("td th option button")
_LINES = tag_ids("tr br hr")  # what follows one of these brings its own break, or needs none
_BLOCKS = tag_ids(
    "p div li dt dd h1 h2 h3 h4 h5 h6 pre blockquote table caption ul ol dl section article aside"
    " header footer nav main form fieldset legend figure figcaption address details summary center"
)
SHAPING_TAGS = _UNSEEN | _CELLS | _LINES | _BLOCKS


def one_line(text: str | None) -> str | None:
    return " ".join((text or "").split())[:_MAX_ONE_LINE] or None


def tidy_lines(lines: list[str]) -> str:
    """The lines must hold no NUL. Splitting them into words would be plainer, and much slower."""
    text = "\0".join(filter(None, map(str.strip, lines)))
    for space in "\n\t\r\f\xa0\u3000":
        text = text.replace(space, " ")
    return " ".join(filter(None, map(str.strip, text.split("  ")))).replace("\0", "\n")


def visible_text(body: LexborNode, elements: list[LexborNode]) -> str:
    """Inline markup adds no space, so <b>設</b>定 stays one word. Changes the tree.

    `elements` holds at least those of SHAPING_TAGS.
    """
    unseen = body.css("[hidden]")
    for node in elements:
        tag = node.tag_id
        if tag in _BLOCKS:
            node.insert_before(_BREAK)
            node.insert_after(_BREAK)
        elif tag in _LINES:
            node.insert_before(_BREAK)
        elif tag in _CELLS:
            node.insert_before(b" ")
        elif tag in _UNSEEN:
            unseen.append(node)
    for node in unseen:
        if node.tag != "body":
            node.decompose(recursive=False)
    return tidy_lines(body.text_lexbor().split("\0"))
