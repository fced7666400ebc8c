"""Walks down to the content through boxes whose names say nothing, and drops what lies beside the way.

The way is chosen by plain text alone, so it stays the same when a list of links grows.
"""

import re
from itertools import pairwise

from sitecrawler.extract.content.analysis import Analysis
from sitecrawler.extract.content.layout import HEADING_TAGS, Box
from sitecrawler.extract.content.names import Kind

_TEXT_TAGS = HEADING_TAGS | {"p", "pre", "ul", "ol", "dl", "blockquote", "figure", "details"}
_MAJOR_SHARE = 0.3  # of the page's weight: too much to be a side note
_ARTICLE_SHARE = 0.4  # with less in one flow of text, a page that calls itself an article is a front page
_SHORT_TEXT = 400  # of prose: a profile or a teaser has less, an article more
_FOOTNOTE_SIZE = 200  # an address or a line of credits
_SIDE_COLUMN_TEXT = 1600  # the most prose that a column before the title is taken to have
_MENU_LINKS = 3  # fewer may be a sentence's or a caption's
_GRID_ROWS = 5  # a layout has fewer
_TEASERS = 3  # this many make a front page
_MAX_STYLE = 300  # letters of a class attribute, which is compared with each sibling's
_STRIPES = re.compile(r"\b(?:odd|even|alt|first|last|(?:bg|row|post-?|comment-?)\d+)\b")  # differ among twins


def narrow(page: Analysis, root: Box) -> None:
    selection = page.selection
    _drop_banners(page, root)
    path = _path_to_content(page, root)
    total = selection.weight(root)
    is_article = _is_article(page, path, total)
    in_cell = False  # of a row with several, where an old layout has its content beside its menu
    for parent, core in pairwise(path):
        in_column = not is_article and (_is_column(page, parent) if page.title else in_cell)
        for box in _parts(parent):
            if box is core or (in_column and _continues(page, box, parent)):
                continue
            if not _belongs(page, box, core, total, is_article):
                selection.drop(box)
        in_cell = in_cell or (parent.tag == "tr" and len(parent.children) > 1)
    if is_article:
        _drop_media(page, path[-1])
    if page.title:
        selection.restore(page.title)
    selection.recount()


def _is_column(page: Analysis, box: Box) -> bool:
    """It begins with the title, and the site's menu lies outside it. So it is no wrapper of the whole page."""
    runs, title = page.layout.runs, page.title
    if title is None or not box.holds(title):
        return False
    if any(run.hrefs for run in runs[box.start : title.start]):
        return False
    return sum(len(run.hrefs) for run in runs[: box.start]) >= _MENU_LINKS


def _continues(page: Analysis, box: Box, column: Box) -> bool:
    """A deadline or a fee after the text, or a list of links right under the title's heading."""
    if page.title and box.start < page.title.end:
        return False
    return page.title in column.children or not _has_menu(page, box)


def _drop_banners(page: Analysis, root: Box) -> None:
    """What comes before the title with links and little to say: the site's name, motto and menus."""
    selection, title = page.selection, page.title
    if title is None or not root.holds(title) or not selection.size(Box.around(root, title.end, root.end)):
        return
    parent: Box | None = root
    while parent:
        for box in _parts(parent):
            if box.end <= title.start and (prose := selection.prose(box)) < _SHORT_TEXT:
                links = sum(len(run.hrefs) for run in selection.runs[box.start : box.end])  # also those dropped
                if links >= (_MENU_LINKS if prose else 1):
                    selection.drop(box)
        parent = next((box for box in parent.children if box.holds(title)), None)
    selection.recount()


def _drop_media(page: Analysis, text: Box) -> None:
    """What is said of the pictures set into an article, unless they are what it is about."""
    media = [box for box, kind in page.kinds.items() if kind == Kind.MEDIA and text.holds(box)]
    if sum(map(page.selection.prose, page.outermost(media))) < page.selection.prose(text) * _MAJOR_SHARE:
        for box in page.outermost(media):
            if not page.holds_data(box):
                page.selection.drop(box)


def _is_article(page: Analysis, path: list[Box], total: float) -> bool:
    """Whether the page is one flow of text, with nothing of its own around it but the title."""
    clues, prose = page.clues, page.selection.prose(path[-1])
    if clues.is_thread or clues.says_listing or clues.is_product or prose < max(_SHORT_TEXT, total * _ARTICLE_SHARE):
        return False
    if page.kinds.get(path[-1]) == Kind.BODY:
        return True
    # Many sites call every page an article. Text under a heading of its own is one section among others.
    start = path[-1].start
    is_section = any(box.start in (start - 1, start) for box in page.layout.headings if box is not page.title)
    return clues.is_article and not is_section and sum(map(page.is_teaser_heading, path[-1].walk())) < _TEASERS


def _path_to_content(page: Analysis, root: Box) -> list[Box]:
    path = [root]
    while core := _core(page, path[-1]):
        path.append(core)
    bodies = [depth for depth, box in enumerate(path) if page.kinds.get(box) == Kind.BODY and not box.holds(page.title)]
    return path[: bodies[-1] + 1] if bodies else path  # all of an article's text is content


def _core(page: Analysis, parent: Box) -> Box | None:
    """The one child that holds the content, if there is one."""
    selection, title = page.selection, page.title
    children = [box for box in parent.children if selection.size(box)]
    core = max(children, key=selection.weight, default=None)
    if core is None:
        return None
    if selection.size(core) == selection.size(parent):  # a mere wrapper
        return None if _is_grid(page, core) else core
    titled = next((box for box in children if box.holds(title)), None)
    if titled and titled is not core and _outranks(page, titled, core):
        return titled
    if core.tag in _TEXT_TAGS or _is_grid(page, core) or _is_flow(page, parent):
        return None
    if core is titled:
        return core if _text_under_title(page, core) else None
    if selection.weight(core) * 2 <= selection.weight(parent) or (
        selection.is_links(core) and not selection.prose(core)
    ):
        return None
    return None if any(_is_twin(page, box, core) for box in children) else core


def _is_grid(page: Analysis, box: Box) -> bool:
    """A table of data, or one with a line for each entry, so no row is the content by itself."""
    if box.tag != "table":
        return False
    rows = box.children
    is_list = len(rows) >= _GRID_ROWS and all(row.end - row.start == len(row.children) for row in rows)
    return (is_list and not box.holds(page.title)) or page.is_data_table(box)


def _is_particulars(page: Analysis, box: Box) -> bool:
    """What a site sets beside an article's text as part of it: dates and fees, answers, a price, whom to ask."""
    selection = page.selection
    if selection.is_links(box) or _has_menu(page, box):
        return False
    tags = {inner.tag for inner in box.walk() if selection.size(inner)}
    if "form" in tags:
        return False
    if tags & {"dl", "details"}:
        return True
    if selection.links(box) or "button" in tags:
        return False
    if tags & HEADING_TAGS:
        return "p" in tags or "li" in tags
    return selection.size(box) < _FOOTNOTE_SIZE and page.has_price(box)


def _text_under_title(page: Analysis, box: Box) -> int:
    return page.selection.plain(Box.around(box, page.title.end, box.end)) if page.title else 0


def _outranks(page: Analysis, titled: Box, heaviest: Box) -> bool:
    """A notice of one line weighs less than the profile in a side column."""
    if page.kinds.get(titled) == Kind.HEADER or not _text_under_title(page, titled) or not _has_menu(page, heaviest):
        return False
    if heaviest.end <= titled.start:
        return page.selection.prose(heaviest) < _SIDE_COLUMN_TEXT
    is_named = page.main or page.kinds.get(heaviest) in (Kind.PART, Kind.BODY)
    may_be_banner = page.title is not None and page.title.tag == "h1" and not page.selection.prose(titled)
    return not is_named and not may_be_banner and page.selection.prose(heaviest) < _SHORT_TEXT


def _is_flow(page: Analysis, box: Box) -> bool:
    """Holds its paragraphs itself, so whatever lies among them is part of the text."""
    prose = page.selection.prose
    wrapped = sum(prose(child) for child in box.children if child.tag not in _TEXT_TAGS)
    return prose(box) - wrapped > prose(box) * _MAJOR_SHARE


def _is_twin(page: Analysis, box: Box, core: Box) -> bool:
    """Built like the core, as the sections of a manual and the posts of a thread are."""
    if box is core or box.tag != core.tag or not page.selection.prose(box) or page.selection.is_links(box):
        return False
    style = _style(box)
    return style == _style(core) and (bool(style) or box.tag in ("section", "article"))


def _style(box: Box) -> str:
    return _STRIPES.sub("", (box.node.attrs.get("class") or "")[:_MAX_STYLE]).strip()


def _has_menu(page: Analysis, box: Box) -> bool:
    links = 0
    for run in page.selection.chosen(box.start, box.end):
        if run.link_size * 2 >= run.size:
            links += len(run.hrefs)
            if links >= _MENU_LINKS:
                return True
    return False


def _parts(parent: Box) -> list[Box]:
    """Its children, and a box for each stretch of bare text between them."""
    parts, start = [], parent.start
    for child in parent.children:
        if child.start > start:
            parts.append(Box.around(parent, start, child.start))
        parts.append(child)
        start = child.end
    if parent.end > start:
        parts.append(Box.around(parent, start, parent.end))
    return parts


def _belongs(page: Analysis, box: Box, core: Box, total: float, is_article: bool) -> bool:
    """Whether a box beside the core is content too."""
    selection, title, kind = page.selection, page.title, page.kinds.get(box)
    is_major = selection.weight(box) > total * _MAJOR_SHARE and selection.prose(box) > _SHORT_TEXT
    if kind == Kind.BODY or _is_twin(page, box, core):
        return True
    if title and box.end <= title.start:
        is_text = selection.prose(box) > _SHORT_TEXT or page.holds_data(box)
        return (is_major if is_article else is_text) and not _has_menu(page, box)
    if page.holds_data(box) or (not core.holds(title) and page.holds_documents(box)):
        return True
    if is_article:
        is_lead = title is not None and box.tag == "p" and title.end <= box.start < core.start
        if is_lead and selection.prose(box):
            return True
        if title is not None and box.start >= title.end and _is_particulars(page, box):
            return True
        return is_major and not any(map(page.is_teaser_heading, box.walk()))
    if is_major or page.main or kind == Kind.PART or box.holds(title):
        return True
    if box.tag in _TEXT_TAGS and title and not core.holds(title):
        return True
    if selection.is_links(box) or (selection.prose(box) < _SHORT_TEXT and _has_menu(page, box)):
        return False
    if core.holds(title) or (title is None and box.start >= core.end):
        return selection.size(box) > _FOOTNOTE_SIZE or any(inner.tag in HEADING_TAGS for inner in box.walk())
    return True
