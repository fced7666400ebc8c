"""A page's links as they are written, with their words."""

from collections import defaultdict

from turbohtml import Document, Element, Text

from sitecrawler.extract.links import MAX_ANCHOR, MAX_LINKS
from sitecrawler.extract.text import LINE_ENDS, holds_any

_SCRIPT_HOOKS = "[role=button], [role=tab], [onclick], [data-toggle], [data-bs-toggle], [aria-controls]"
_APART = LINE_ENDS | {"button", "script", "style"}


class Hyperlinks:
    """Gathers each href once, less its fragment."""

    def __init__(self, tree: Document) -> None:
        self.by_href: dict[str, tuple[str, str | None, bool]] = {}  # href, anchor text and nofollow
        self.fragments: defaultdict[str, dict[str, None]] = defaultdict(dict)  # by href, each once
        self.has_more = False
        for node in tree.iter_elements(("a", "area")):
            if (written := node.attr("href")) is None:
                continue
            href, mark, fragment = written.partition("#")
            if fragment and (href or not node.matches(_SCRIPT_HOOKS)):  # a script's button needs no anchor
                self.fragments[href][fragment] = None
            if href or not mark:  # a bare fragment stays on this page
                rel = node.attr("rel")
                self.add(href, node, rel is not None and "nofollow" in rel.lower().replace(",", " ").split())
        for node in tree.iter_elements(("frame", "iframe")):
            if source := node.attr("src"):
                self.add(source)

    def add(self, href: str, anchor: Element | None = None, nofollow: bool = False) -> None:
        known = self.by_href.get(href)
        if known is None:
            if len(self.by_href) < MAX_LINKS:
                self.by_href[href] = href, anchor_text(anchor) if anchor else None, nofollow
            else:
                self.has_more = True
        elif not known[1] or (known[2] and not nofollow):
            self.by_href[href] = href, known[1] or (anchor_text(anchor) if anchor else None), known[2] and nofollow


def anchor_text(anchor: Element) -> str | None:
    """Return the words of a link, or else those that stand for its image."""
    is_plain = (len(anchor) == 1 and isinstance(anchor[0], Text)) or not holds_any(anchor, _APART)
    text = anchor.text if is_plain else _spaced_text(anchor)
    if text and not text.isspace():
        return text if len(text) <= MAX_ANCHOR else " ".join(text.split(maxsplit=MAX_ANCHOR))[:MAX_ANCHOR]
    image = anchor.select_one("[alt]")
    return (image or anchor).attr("alt")


def _spaced_text(anchor: Element) -> str:
    """Return the start of its text, with a space around each block."""
    pieces, letters = [], 0
    for node in anchor.descendants:
        before, parent = node.previous_sibling, node.parent
        if (isinstance(node, Element) and node.tag in _APART) or (isinstance(before, Element) and before.tag in _APART):
            pieces.append(" ")
        if isinstance(node, Text) and not (isinstance(parent, Element) and parent.tag in ("script", "style")):
            pieces.append(node.data)
            letters += len(node.data.strip())
            if letters > MAX_ANCHOR:
                break
    return "".join(pieces)
