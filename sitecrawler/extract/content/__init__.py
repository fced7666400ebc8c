"""Tells a page's own content from its furniture, from that page alone.

The page is laid out once as runs of text in boxes. A selection begins as all of it, and each rule takes some away.
"""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from sitecrawler.extract.content.analysis import Analysis
from sitecrawler.extract.content.clues import read_clues
from sitecrawler.extract.content.furniture import drop_named
from sitecrawler.extract.content.landmarks import find_landmarks
from sitecrawler.extract.content.layout import Layout, join_runs
from sitecrawler.extract.content.listing import is_listing
from sitecrawler.extract.content.phrases import drop_by_phrase
from sitecrawler.extract.content.region import narrow
from sitecrawler.extract.content.rescue import rescue
from sitecrawler.extract.content.sections import text_and_sections
from sitecrawler.extract.content.selection import Selection
from sitecrawler.extract.content.unquotable import marked_pieces, unquotable
from sitecrawler.extract.content.visible import remove_unseen
from sitecrawler.extract.markup.elements import Elements
from sitecrawler.extract.values import Section


class Content(NamedTuple):
    text: str = ""  # all that is visible
    main_text: str = ""
    sections: tuple[Section, ...] = ()
    hrefs: tuple[str, ...] = ()  # of the main content's links, as written
    is_listing: bool = False
    unquotable: tuple[str, ...] = ()


def read_content(tree: LexborHTMLParser, found: Elements, title: str | None, url: str) -> Content:
    """Changes the tree."""
    body = tree.body
    if body is None:
        return Content()
    clues = read_clues(tree, body, found.by_tag["script"], url)
    remove_unseen(body, found.to_tidy)
    marked = marked_pieces(body)
    layout = Layout(body)
    selection = Selection(layout)
    main, heading = find_landmarks(layout, selection, title, url)
    page = Analysis(url, layout, selection, clues, main, heading)

    root = main or layout.root
    selection.keep_only(root)
    drop_named(page, root)
    drop_by_phrase(page, root)
    narrow(page, root)
    rescue(page, root)

    main_text, sections = text_and_sections(layout, selection)
    hrefs = tuple(href for run in selection.chosen() for href in run.hrefs)
    return Content(join_runs(layout.runs), main_text, sections, hrefs, is_listing(page), unquotable(main_text, marked))
