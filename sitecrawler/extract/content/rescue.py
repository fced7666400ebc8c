"""Gives back what looked like furniture on a page that has nothing else, such as a site map."""

from sitecrawler.extract.content.analysis import Analysis
from sitecrawler.extract.content.layout import Box
from sitecrawler.extract.content.names import Kind


def rescue(page: Analysis, root: Box) -> None:
    selection, whole = page.selection, page.layout.root
    if page.title and selection.size(whole) == selection.size(page.title) and not page.clues.is_article:
        _restore_links_under(page, page.title, root)
    for box in (root, whole):
        if not selection.size(whole):
            selection.restore(box)
            selection.recount()


def _restore_links_under(page: Analysis, title: Box, root: Box) -> None:
    """The box that follows the title within the smallest box around both."""
    following = None
    parent: Box | None = root
    while parent is not None and page.kinds.get(parent) != Kind.HEADER:
        following = next((box for box in parent.children if box.start >= title.end), following)
        parent = next((box for box in parent.children if box.holds(title)), None)
    if following and following.tag not in ("footer", "aside"):
        runs = page.layout.runs[following.start : following.end]
        if sum(run.link_size for run in runs) * 2 > sum(run.size for run in runs):
            page.selection.restore(following)
            page.selection.recount()
