"""The words of a link."""

from itertools import islice

from selectolax.lexbor import LexborNode

from sitecrawler.extract.links import MAX_ANCHOR
from sitecrawler.extract.text import SHAPING_TAGS, tag_ids

_MAX_NODES = 500  # enough for the words that are kept
_MAX_LETTERS = 2000  # likewise
_FEW_NODES = 30
_CODE = tag_ids("script style")
_SEPARATE = frozenset(SHAPING_TAGS.keys() - tag_ids("rt rp noscript").keys())


def anchor_text(anchor: LexborNode) -> str | None:
    child = anchor.first_child
    if child is None:
        return anchor.attrs.get("alt")
    text = child.text_content
    if text is None or child.next:  # more than plain text
        text = _mixed_text(anchor)
    if text and not text.isspace():
        return text if len(text) <= _MAX_LETTERS else " ".join(text.split(maxsplit=MAX_ANCHOR))[:_MAX_LETTERS]
    for node in islice(anchor.traverse(), _MAX_NODES):
        if node.is_element_node and "alt" in node.attrs:
            return node.attrs.get("alt")
    return None


def _mixed_text(anchor: LexborNode) -> str:
    """Links can lie within links, so a large one is read only as far as the words that are kept."""
    for count, node in enumerate(anchor.traverse()):
        if count == _FEW_NODES or node.tag_id in _SEPARATE:
            return _spaced_text(anchor)
    return anchor.text_lexbor()


def _spaced_text(anchor: LexborNode) -> str:
    """With a space around each block."""
    pieces, letters = [], 0
    for node in islice(anchor.traverse(include_text=True), _MAX_NODES):
        before, parent = node.prev, node.parent
        if node.tag_id in _SEPARATE or (before and before.tag_id in _SEPARATE):
            pieces.append(" ")
        if (text := node.text_content) and not (parent and parent.tag_id in _CODE):
            pieces.append(text)
            letters += len(text.strip())
            if letters > _MAX_LETTERS:
                break
    return "".join(pieces)
