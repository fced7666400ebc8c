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
from sitecrawler.extract.text import tag_ids
from sitecrawler.extract.content.analysis import Analysis
from sitecrawler.extract.content.clues import read_clues
from sitecrawler.extract.content.listing import is_listing
from sitecrawler.extract.content.phrases import drop_by_phrase
from sitecrawler.extract.content.region import narrow

_SCRIPTS = tag_ids("script")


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
    clues = read_clues(tree.body, [node for node in elements if node.tag_id in _SCRIPTS], tree.head, url)
    remove_unseen(tree.body, elements)
    layout = Layout(tree.body)
    selection = Selection(layout)
    main = main_landmark(layout)
    if main and selection.weight(main) * 4 < selection.weight(layout.root) and not any(main.holds(box) for box in layout.tagged["h1"]):
        main = None
    page = Analysis(layout, selection, clues, main, title_heading(layout, title, main))
    root = main or layout.root
    selection.keep_only(root)
    drop_named(page, root)
    drop_by_phrase(page, root)
    narrow(page, root)
    if not selection.size(layout.root):
        selection.restore(layout.root)
        selection.recount()
    main_text, sections = text_and_sections(layout, selection)
    hrefs = tuple(href for run in selection.chosen() for href in run.hrefs)
    return Content(join_runs(layout.runs), main_text, sections, hrefs, is_listing(page))
