"""Tells a page's own content from its furniture."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawler.extract.text import visible_text
from sitecrawler.extract.values import Section


class Content(NamedTuple):
    text: str = ""  # all that is visible
    main_text: str = ""
    sections: tuple[Section, ...] = ()
    hrefs: tuple[str, ...] = ()  # of the main content's links, as written
    is_listing: bool = False


def read_content(tree: LexborHTMLParser, elements: list[LexborNode], title: str | None, url: str) -> Content:
    """Changes the tree. `elements` holds at least those of SHAPING_TAGS, in document order."""
    text = visible_text(tree.body, elements) if tree.body else ""
    return Content(text, text)
