"""Drops the boxes whose names say that they are furniture."""

from sitecrawler.extract.content.analysis import Analysis
from sitecrawler.extract.content.layout import HEADING_TAGS, Box
from sitecrawler.extract.content.names import Kind, kind_of

_WRAPPER_SHARE = 0.4  # a box with a doubtful name and this much of the content wraps the content
_NEARLY_ALL = 0.9
_ARTICLE_SIZE = 1000  # of prose: more than a sidebar's profile or a footer's notice has
_NEVER_FURNITURE = HEADING_TAGS | {"pre", "dt", "dd", "th", "summary", "caption"}


def drop_named(page: Analysis, root: Box) -> None:
    selection = page.selection
    doubtful = _drop_certain(page, root)
    selection.recount()
    total = selection.weight(root)
    judged_to = 0
    for box in doubtful:
        if box.start < judged_to or not _is_minor(page, box, total):
            continue
        judged_to = box.end  # also if it stays: looking through each box within it would take quadratic time
        if page.kinds[box] == Kind.COMMENTS or not page.holds_data(box):
            selection.drop(box)
    selection.recount()


def _drop_certain(page: Analysis, root: Box) -> list[Box]:
    """Notes each box's kind on the way. Returns the boxes that may be furniture, in document order."""
    doubtful = []
    stack = root.children[::-1]
    while stack:
        box = stack.pop()
        if box.tag in _NEVER_FURNITURE:
            continue
        if kind := kind_of(box):
            page.kinds[box] = kind
            if Kind.HEADER <= kind <= Kind.FURNITURE and not box.holds(page.title):
                if kind == Kind.FURNITURE and not _is_misnamed(page, box, root):
                    page.selection.drop(box)
                    continue
                doubtful.append(box)
        if box.children and not (box.tag == "table" and page.is_data_table(box)):  # whose names are its columns'
            stack += reversed(box.children)
    return doubtful


def _is_misnamed(page: Analysis, box: Box, root: Box) -> bool:
    """An unclosed <nav>, say, swallows the content."""
    prose = page.selection.prose(box)
    return prose > _ARTICLE_SIZE and prose > page.selection.prose(root) * _NEARLY_ALL


def _is_minor(page: Analysis, box: Box, total: float) -> bool:
    kind, weight = page.kinds[box], page.selection.weight(box)
    if kind == Kind.COMMENTS:
        if page.clues.is_thread:
            return False
        if page.clues.is_article:
            return weight < total
    if kind == Kind.HEADER and (box.start >= page.title.end if page.title else box.start > 0 and page.main is not None):
        return False  # a section's or a post's
    return weight <= total * _WRAPPER_SHARE
