"""Finds the column that holds the content, and drops the lists of links beside it and above its title.

The column is chosen by plain text alone, so it stays the same when a list of links grows. A wrong choice costs no prose.
"""

import re
from itertools import pairwise

from turbohtml import Element, Node, Text

from sitecrawler.extract.content.link_lists import drop_links, is_line_of_links, line_around
from sitecrawler.extract.content.measures import links_in, prose, size, weight
from sitecrawler.extract.content.outline import Outline
from sitecrawler.extract.text import BLOCKS, HEADINGS

_TEXT_TAGS = HEADINGS | {"p", "pre", "ul", "ol", "dl", "blockquote", "figure", "details", "table"}
_FLOW_SHARE = 0.2  # a box with this much of its weight in its own paragraphs is a text, and no layout
_SIDE_COLUMN_TEXT = 1600  # the most prose that a column beside the title is taken to have
_MENU_LINKS = 3  # fewer may be a sentence's or a caption's
_MAX_DEPTH = 40
_MAX_STYLE = 300  # letters of a class attribute, which is compared with each sibling's
_STRIPES = re.compile(r"\b(?:odd|even|alt|first|last|(?:bg|row|post-?|comment-?)\d+)\b")  # differ among twins


def drop_links_beside(page: Outline) -> None:
    path = [page.root]
    while len(path) < _MAX_DEPTH and (core := _core(page, path[-1])):
        path.append(core)
    for parent, core in pairwise(path):
        _sift_all(page, [child for child in parent if child != core and not page.holds_title(child)])
    if page.title and size(path[-1]) > size(page.title):
        for around in (page.title, *page.title.ancestors):
            if around == page.root:
                break
            _sift_all(page, list(around.previous_siblings), teasers=False)


def _sift_all(page: Outline, nodes: list[Node], teasers: bool = True) -> None:
    for node in nodes:
        if not isinstance(node, Element) or node.parent is None:
            continue
        if next(node.iter_elements(BLOCKS, include_self=True), None):
            drop_links(page, node, teasers)
        elif links_in(node) and is_line_of_links(line := line_around(node)) and not any(map(page.holds_title, line)):
            for part in line:
                page.drop(part)


def _core(page: Outline, parent: Element) -> Element | None:
    """Return the one child that holds the content, or None if the parent is the content's own column."""
    children = [child for child in parent if isinstance(child, Element) and size(child)]
    if len(children) == 1 and size(children[0]) == size(parent):  # a mere wrapper
        return None if children[0].tag in _TEXT_TAGS else children[0]
    if page.holds_title(parent) and _begins_a_text(page, parent):
        return None
    weights = {child: weight(child) for child in children}
    core = max(children, key=weights.__getitem__, default=None)
    titled = next(filter(page.holds_title, children), None)
    if core is None:
        return None
    if titled and titled != core and _outranks(page, titled, core):
        return titled
    bare = sum(len(child.data.strip()) for child in parent if isinstance(child, Text))
    flow = bare + sum(weights[child] for child in children if child.tag in _TEXT_TAGS and child != page.title)
    total = bare + sum(weights.values())
    if core.tag in _TEXT_TAGS or flow > total * _FLOW_SHARE or any(_is_twin(child, core) for child in children):
        return None
    if core == titled:
        return core if page.title and size(core) > size(page.title) else None
    return core if weights[core] * 2 > total else None


def _begins_a_text(page: Outline, box: Element) -> bool:
    """Whether the box that holds the title is one piece of writing, and no wrapper of several columns."""
    is_its_own = page.title is not None and page.title.parent == box
    return box.tag in ("article", "section") or (is_its_own and box != page.root and not box.matches("body > *"))


def _outranks(page: Outline, titled: Element, heaviest: Element) -> bool:
    """Whether the title's box is the content, though a side column with a profile says more than its short notice."""
    if page.title is None or titled.tag == "header" or size(titled) == size(page.title):
        return False
    return len(links_in(heaviest)) >= _MENU_LINKS and prose(heaviest) < _SIDE_COLUMN_TEXT and (
        page.title.tag != "h1" or not page.follows_title(heaviest) or prose(titled) > 0 or heaviest.select_one("p + p") is None
    )


def _is_twin(box: Element, core: Element) -> bool:
    """Whether it is built like the core, as the sections of a manual and the posts of a thread are."""
    if box == core or box.tag != core.tag:
        return False
    style = _style(box)
    return style == _style(core) and (bool(style) or box.tag in ("section", "article"))


def _style(box: Element) -> str:
    return _STRIPES.sub("", (box.attr("class") or "")[:_MAX_STYLE]).strip()
