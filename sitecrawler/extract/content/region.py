"""Walks down to the content through boxes whose names say nothing, and drops what lies beside the way."""

from sitecrawler.extract.content.analysis import Analysis
from sitecrawler.extract.content.layout import HEADING_TAGS, Box
from sitecrawler.extract.content.names import Kind

_TEXT_TAGS = HEADING_TAGS | {"p", "pre", "ul", "ol", "dl", "blockquote", "figure", "details"}
_DOMINANT_SHARE = 0.5
_MAJOR_SHARE = 0.3
_FLOW_SHARE = 0.3
_ARTICLE_SIZE = 400
_FOOTNOTE_SIZE = 200
_MENU_LINKS = 4


def narrow(page: Analysis, root: Box) -> None:
    selection = page.selection
    path = _path_to_content(page, root)
    text = path[-1]
    is_article = (
        (page.clues.is_article or any(page.kinds.get(box) == Kind.BODY for box in path))
        and not page.clues.is_thread
        and not page.clues.says_listing
        and _is_flow(page, text)
        and selection.prose(text) >= _ARTICLE_SIZE
    )
    total = selection.weight(root)
    for parent, core in zip(path, [*path[1:], None], strict=True):
        if core is None and _is_flow(page, parent):
            _drop_before_title(page, parent, total)
            break
        core = core or _heaviest(page, parent)
        if core is None:
            break
        for box in _parts(parent):
            if box is not core and not _belongs(page, box, core, total, is_article):
                selection.drop(box)
    if page.title:
        selection.restore(page.title)
    selection.recount()


def _parts(parent: Box) -> list[Box]:
    """Its children, and a box for each stretch of bare text between them."""
    parts, start = [], parent.start
    for child in parent.children:
        if child.start > start:
            parts.append(Box(parent.node, "p", start, child.start, []))
        parts.append(child)
        start = child.end
    if parent.end > start:
        parts.append(Box(parent.node, "p", start, parent.end, []))
    return parts


def _path_to_content(page: Analysis, root: Box) -> list[Box]:
    selection, path = page.selection, [root]
    while True:
        box = path[-1]
        core = _heaviest(page, box)
        if core is None or core.tag in _TEXT_TAGS or page.is_data_table(core) or _is_flow(page, box):
            return path
        if not core.holds(page.title) and selection.weight(core) <= selection.weight(box) * _DOMINANT_SHARE:
            return path
        if any(_is_twin(page, other, core) for other in box.children):
            return path
        path.append(core)


def _heaviest(page: Analysis, parent: Box) -> Box | None:
    if len(parent.children) == 1:
        return parent.children[0]
    selection = page.selection
    core = max(parent.children, key=selection.weight, default=None)
    if core is None:
        return None
    titled = next((box for box in parent.children if box.holds(page.title)), None)
    if titled and page.title and titled is not core and page.kinds.get(titled) != Kind.HEADER:
        # A notice of one line weighs less than a side column's profile.
        under_title = Box(titled.node, "p", page.title.end, titled.end, [])
        if selection.size(under_title) and core.end <= titled.start and _has_menu(page, core):
            return titled
        if selection.prose(under_title) and selection.prose(core) < _ARTICLE_SIZE and _has_menu(page, core) and page.kinds.get(core) is None and not page.main:
            return titled
    return core if selection.weight(core) else None


def _is_flow(page: Analysis, box: Box) -> bool:
    """Holds its paragraphs itself, so whatever lies among them is part of the text."""
    prose = page.selection.prose
    wrapped = sum(prose(child) for child in box.children if child.tag not in _TEXT_TAGS and child.children)
    return prose(box) - wrapped > prose(box) * _FLOW_SHARE and len(box.children) != 1 or (prose(box) > 0 and wrapped * 2 < prose(box) and not any(prose(child) == prose(box) and child.tag not in _TEXT_TAGS for child in box.children))


def _is_twin(page: Analysis, box: Box, core: Box) -> bool:
    """Built like the core, as the sections of a manual and the posts of a thread are."""
    if box is core or box.tag != core.tag or not page.selection.prose(box) or page.selection.is_links(box):
        return False
    classes = box.node.attrs.get("class")
    return classes == core.node.attrs.get("class") and (bool(classes) or box.tag in ("section", "article")) and not core.holds(page.title)


def _has_menu(page: Analysis, box: Box) -> bool:
    links = 0
    for run in page.selection.chosen(box.start, box.end):
        if run.link_size * 2 >= run.size:
            links += len(run.hrefs)
            if links >= _MENU_LINKS:
                return True
    return False


def _drop_before_title(page: Analysis, parent: Box, total: float) -> None:
    if page.title and parent.holds(page.title):
        for box in _parts(parent):
            if box.end <= page.title.start and page.selection.links(box) and not page.selection.prose(box):
                page.selection.drop(box)


def _belongs(page: Analysis, box: Box, core: Box, total: float, is_article: bool) -> bool:
    selection, title = page.selection, page.title
    weight = selection.weight(box)
    if _is_twin(page, box, core) or page.kinds.get(box) == Kind.BODY and not is_article:
        return True
    if title and box.end <= title.start:
        return weight > total * _MAJOR_SHARE and not _has_menu(page, box)
    if page.holds_data(box):
        return True
    if is_article:
        return weight > total * _MAJOR_SHARE and not any(map(page.is_teaser_heading, box.walk()))
    if box.holds(title) or page.main or page.kinds.get(box) == Kind.CONTENT or page.holds_documents(box):
        return True
    if box.tag in _TEXT_TAGS and title and not core.holds(title):
        return True
    if weight > total * _MAJOR_SHARE and selection.prose(box) > _ARTICLE_SIZE:
        return True
    if selection.is_links(box) or (_has_menu(page, box) and selection.prose(box) < _ARTICLE_SIZE):
        return "toc" in (box.node.attrs.get("class") or "").split()
    if core.holds(title) or (not title and box.start >= core.end):
        return selection.size(box) > _FOOTNOTE_SIZE or any(inner.tag in HEADING_TAGS for inner in box.walk())
    return True
