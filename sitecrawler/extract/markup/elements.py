"""The elements of a page that matter, gathered in one pass."""

from collections import defaultdict

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawler.extract.links import MAX_LINKS
from sitecrawler.extract.markup.anchors import anchor_text
from sitecrawler.extract.text import HEADINGS, UNSEEN, tag_ids

_ANCHORS = tag_ids("a area")
_FRAMES = tag_ids("frame iframe")
_OTHERS = _FRAMES | tag_ids("meta link base title script time img video audio source track embed object style h1")
_SCRIPT_HOOKS = frozenset({"onclick", "data-toggle", "data-bs-toggle", "aria-controls"})
_TO_TIDY = frozenset(UNSEEN | HEADINGS | tag_ids("pre"))
_WANTED = _TO_TIDY.union(_ANCHORS, _OTHERS)


class Elements:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self.to_tidy: list[LexborNode] = []  # before the text is read, in document order
        self.by_tag: defaultdict[str, list[LexborNode]] = defaultdict(list)
        self.hrefs: dict[str, tuple[str, str | None, bool]] = {}  # href, anchor text and nofollow
        self.has_more_links = False
        self.names: list[str] = []  # of anchors
        self.fragments: defaultdict[str, dict[str, None]] = defaultdict(dict)  # by href, each once
        for node in tree.root.traverse() if tree.root else ():
            tag = node.tag_id
            if tag not in _WANTED:
                continue
            if tag in _TO_TIDY:
                self.to_tidy.append(node)
            if tag in _ANCHORS:
                attributes = node.attributes
                href, mark, fragment = (attributes.get("href") or "").partition("#")
                if "name" in attributes:
                    self.names.append(attributes["name"] or "")
                if fragment and (href or not _is_a_button(attributes)):
                    self.fragments[href][fragment] = None
                if href or (not mark and "href" in attributes):  # a bare fragment stays on this page
                    rel = attributes.get("rel")
                    self.add_link(href, node, rel is not None and "nofollow" in rel.lower().replace(",", " ").split())
            elif tag in _OTHERS:
                self.by_tag[_OTHERS[tag]].append(node)
                if tag in _FRAMES and (source := node.attributes.get("src")):
                    self.add_link(source)

    def add_link(self, href: str, anchor: LexborNode | None = None, nofollow: bool = False) -> None:
        known = self.hrefs.get(href)
        if known is None:
            if len(self.hrefs) < MAX_LINKS:
                self.hrefs[href] = href, anchor_text(anchor) if anchor else None, nofollow
            else:
                self.has_more_links = True
        elif not known[1] or (known[2] and not nofollow):
            self.hrefs[href] = href, known[1] or (anchor_text(anchor) if anchor else None), known[2] and nofollow

    def attributes(self, *tags: str) -> list[dict[str, str | None]]:
        return [node.attributes for tag in tags if tag in self.by_tag for node in self.by_tag[tag]]

    def values(self, tag: str, name: str) -> list[str]:
        return [value for node in self.by_tag[tag] if (value := node.attributes.get(name))]

    def title(self) -> str | None:
        for node in self.by_tag["title"]:
            if node.parent and node.parent.tag not in ("svg", "g", "symbol"):
                return node.text()
        return None


def _is_a_button(attributes: dict[str, str | None]) -> bool:
    """A script acts on it, so its fragment needs no anchor."""
    return attributes.get("role") in ("button", "tab") or not _SCRIPT_HOOKS.isdisjoint(attributes)
