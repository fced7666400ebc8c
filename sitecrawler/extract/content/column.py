"""Finds the column that holds the content, and drops the lists of links beside it and above its title.

Plain text alone chooses the column, so it stays the same when a list of links grows. A wrong choice costs no prose.
"""

import re
from itertools import pairwise

from turbohtml import Element, Node, Text

from sitecrawler.extract.content.link_lists import breaks_a_line, drop_links, is_line_of_links, line_around
from sitecrawler.extract.content.listing import Clues
from sitecrawler.extract.content.measures import has_price, has_prose, holds_data, links_in, size, weight
from sitecrawler.extract.content.names import Kind, kind_of
from sitecrawler.extract.content.outline import Outline
from sitecrawler.extract.text import HEADINGS, MAIN

_TEXT_TAGS = HEADINGS | {"p", "pre", "ul", "ol", "dl", "blockquote", "figure", "details", "table"}
_FLOW_SHARE = 0.2  # a box with this much of its weight in its own paragraphs is a text, and no layout
_LONG_TEXT = 800  # a page that says less may be there for its links
_SIDE_COLUMN_TEXT = 1600  # the most that a column beside the title is taken to say
_SIDE_COLUMN_PARTS = 20  # and the most headings and pictures that it has
_CARD_SIZE = 100  # letters for each link, which is more than a title
_CREDIT_SIZE = 60  # an address or a credit
_MENU_LINKS = 3  # fewer may be a sentence's or a caption's
_ROWS_OF_AN_INDEX = 4  # so many nameless boxes beside one like them are no layout
_MAX_DEPTH = 40
_MAX_STYLE = 300  # letters of a class attribute
_STRIPES = re.compile(r"\b(?:odd|even|alt|first|last|(?:bg|row|post-?|comment-?)\d+)\b")  # differ among twins
_DATE_OR_COUNT = re.compile(r"\s*+[\d\W年月日]{1,20}+\s*+")  # which heads a list of links
_BANNER = re.compile(r"head|title|ttl|hero|intro|lead|banner|preamble|visual", re.I)


def drop_links_beside(page: Outline, clues: Clues) -> None:
    is_listing = clues.says_listing or clues.has_listing_address
    path = [page.root]
    while len(path) < _MAX_DEPTH and (core := _core(page, path[-1])):
        path.append(core)
    is_text = not is_listing and weight(path[-1]) >= _LONG_TEXT
    main, in_main = page.main, False
    for parent, core in pairwise(path):
        in_main |= parent == main
        if in_main and not is_text:
            break
        for box in _beside(page, parent, core, is_listing, clues.is_article):
            if main and not in_main and _is_only_labels(box):
                page.drop(box)
            else:
                _sift(page, box, teasers=True)
    if page.title and size(path[-1]) > size(page.title):
        for around in (page.title, *page.title.ancestors):
            if around == page.root:
                break
            for before in list(around.previous_siblings):
                _sift(page, before, teasers=False)


def _beside(page: Outline, parent: Element, core: Element, is_listing: bool, is_article: bool) -> list[Element]:
    """List the boxes beside the core, less those that are shown to be parts of the content too."""
    boxes = [box for box in parent if isinstance(box, Element) and box != core and len(box)]
    rows = [box for box in boxes if box.tag == core.tag and not box.attrs and size(box)]
    if not core.attrs and len(rows) >= _ROWS_OF_AN_INDEX:
        boxes = [box for box in boxes if box.tag != core.tag or box.attrs]
    return [box for box in boxes if not _is_content(page, box, core, is_listing, is_article)]


def _is_content(page: Outline, box: Element, core: Element, is_listing: bool, is_article: bool) -> bool:
    if page.holds_title(box) or kind_of(box) in (Kind.PART, Kind.REPLIES) or box.matches(MAIN):
        return True
    if (is_article and page.title) or not page.follows_title(box):
        return False
    if is_listing or size(box) <= _SIDE_COLUMN_TEXT:
        return is_listing and size(box) > size(core)
    is_cards = len(box.select("h2, h3, img")) > _SIDE_COLUMN_PARTS or size(box) > _CARD_SIZE * len(links_in(box))
    return (is_cards and size(box) > size(core)) or weight(box) > _SIDE_COLUMN_TEXT


def _is_only_labels(box: Element) -> bool:
    return not has_prose(box) and not holds_data(box) and not has_price(box) and not box.select_one("dl, figure")


def _sift(page: Outline, node: Node, teasers: bool) -> None:
    if not isinstance(node, Element) or node.parent is None:
        return
    if breaks_a_line(node):
        drop_links(page, node, teasers)
    elif links_in(node) and is_line_of_links(line := line_around(node)) and not any(map(page.holds_title, line)):
        for part in line:
            page.drop(part)


def _core(page: Outline, parent: Element) -> Element | None:
    """Return the one child that holds the content, or None if the parent is the content's own column."""
    children = [child for child in parent if isinstance(child, Element) and len(child)]
    if len(children) == 1 and not _bare_size(parent):  # a mere wrapper
        return None if children[0].tag in _TEXT_TAGS else children[0]
    if not children or (page.holds_title(parent) and _begins_a_text(page, parent)):
        return None
    weights = {child: weight(child) for child in children}
    core = max(children, key=weights.__getitem__)
    titled = next(filter(page.holds_title, children), None)
    if titled and page.main and (titled == page.main or titled in page.main.ancestors):
        return titled
    if titled and titled != core and _outranks(page, titled, core, weights):
        return titled
    bare = _bare_size(parent)
    flow = bare + sum(weights[child] for child in children if child.tag in _TEXT_TAGS and child != page.title)
    total = bare + sum(weights.values())
    if core.tag in _TEXT_TAGS or flow > total * _FLOW_SHARE or _has_twin(core, weights):
        return None
    if core == titled:
        return None if _is_banner(page, core) else core
    return core if weights[core] * 2 > total and not _DATE_OR_COUNT.fullmatch(core.text) else None


def _bare_size(box: Element) -> int:
    return sum(len(child.text.strip()) for child in box if isinstance(child, Text))


def _begins_a_text(page: Outline, box: Element) -> bool:
    """Whether the box that holds the title is one piece of writing, and no wrapper of several columns."""
    is_its_own = page.title is not None and page.title.parent == box
    return box.tag == "article" or (is_its_own and box != page.root and not box.matches("body > *"))


def _is_banner(page: Outline, titled: Element) -> bool:
    """Whether the title's box only introduces what follows it."""
    if page.title is None or size(titled) == size(page.title):
        return True
    is_named = titled.tag == "header" or _BANNER.search(f"{titled.attr('class')} {titled.attr('id')}")
    return bool(is_named) and size(titled) < _LONG_TEXT


def _outranks(page: Outline, titled: Element, heaviest: Element, weights: dict[Element, int]) -> bool:
    """Whether the title's box is the content, though a side column with a profile says more than its short notice."""
    if _is_banner(page, titled) or kind_of(heaviest) == Kind.PART or heaviest.select_one(f"{MAIN}, article"):
        return False
    if weights[heaviest] < _CREDIT_SIZE:
        return True
    return len(links_in(heaviest)) >= _MENU_LINKS and weights[heaviest] < _SIDE_COLUMN_TEXT and not titled.closest(MAIN)


def _has_twin(core: Element, weights: dict[Element, int]) -> bool:
    """Whether another box is built like it, as the sections of a manual and the posts of a thread are."""
    style = _style(core)
    if not style and core.tag not in ("section", "article"):
        return False
    return any(box != core and box.tag == core.tag and _style(box) == style and size(box) for box in weights)


def _style(box: Element) -> str:
    return _STRIPES.sub("", (box.attr("class") or "")[:_MAX_STYLE]).strip()
