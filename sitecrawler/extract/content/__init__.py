"""Tells a page's own content from its furniture."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawler.extract.content.furniture import drop_named
from sitecrawler.extract.content.landmarks import main_landmark, title_heading
from sitecrawler.extract.content.layout import Layout, join_runs
from sitecrawler.extract.content.sections import text_and_sections
from sitecrawler.extract.content.selection import Selection
from sitecrawler.extract.content.visible import remove_unseen
from sitecrawler.extract.values import Section


class Content(NamedTuple):
    text: str = ""  # all that is visible
    main_text: str = ""
    sections: tuple[Section, ...] = ()
    hrefs: tuple[str, ...] = ()  # of the main content's links, as written
    is_listing: bool = False


def read_content(tree: LexborHTMLParser, elements: list[LexborNode], title: str | None, url: str) -> Content:
    """Changes the tree. `elements` holds at least those of SHAPING_TAGS, in document order."""
    if tree.body is None:
        return Content()
    remove_unseen(tree.body, elements)
    layout = Layout(tree.body)
    selection = Selection(layout)
    main = main_landmark(layout)
    heading = title_heading(layout, title, main)
    root = layout.root
    if main and selection.weight(main) * 4 >= selection.weight(root):
        root = main
        selection.set(0, root.start, False)
        selection.set(root.end, layout.root.end, False)
    drop_named(root, selection, heading, False, False)
    if not selection.size(layout.root):
        selection = Selection(layout)
    main_text, sections = text_and_sections(layout, selection)
    hrefs = tuple(href for run in selection.chosen() for href in run.hrefs)
    return Content(join_runs(layout.runs), main_text, sections, hrefs)
