"""The words of a link."""

from itertools import islice

from selectolax.lexbor import LexborNode

from sitecrawler.extract.text import SHAPING_TAGS, tag_ids

_MAX_NODES = 500  # enough for the words that are kept
_CODE = tag_ids("script style")
_SEPARATE = frozenset(SHAPING_TAGS.keys() - tag_ids("rt rp noscript").keys())


def anchor_text(anchor: LexborNode) -> str | None:
    child = anchor.first_child
    if child is None:
        return anchor.attrs.get("alt")
    text = child.text_content
    if text is None or child.next:  # more than plain text
        text = _spaced_text(anchor) or anchor.text_lexbor()
    if text and not text.isspace():
        return text
    image = anchor.css_first("[alt]")
    return image.attributes["alt"] if image else None


def _spaced_text(anchor: LexborNode) -> str | None:
    """With a space around each block, or None if there is none."""
    for node in islice(anchor.traverse(), _MAX_NODES):
        if node.tag_id in _SEPARATE:
            break
    else:
        return None
    pieces = []
    for node in islice(anchor.traverse(include_text=True), _MAX_NODES):
        before, parent = node.prev, node.parent
        if node.tag_id in _SEPARATE or (before and before.tag_id in _SEPARATE):
            pieces.append(" ")
        if not (parent and parent.tag_id in _CODE):
            pieces.append(node.text_content or "")
    return "".join(pieces)
