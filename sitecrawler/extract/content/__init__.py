"""Tells a page's own content from its furniture, from that page alone.

Everything is content until it is shown to be furniture. Each step takes some of that out of the tree, and what is left
is written as text and as Markdown.
"""

from copy import deepcopy
from typing import NamedTuple

from turbohtml import Document, Element

from sitecrawler.extract.content.column import drop_links_beside
from sitecrawler.extract.content.furniture import drop_controls, drop_named
from sitecrawler.extract.content.listing import Clues, is_listing, read_clues
from sitecrawler.extract.content.markdown import markdown_of
from sitecrawler.extract.content.measures import size
from sitecrawler.extract.content.outline import Outline
from sitecrawler.extract.content.phrases import drop_by_phrase
from sitecrawler.extract.content.sections import main_text_and_sections, text_of
from sitecrawler.extract.content.title import title_heading
from sitecrawler.extract.content.unquotable import marked_pieces, unquotable
from sitecrawler.extract.content.visible import tidy
from sitecrawler.extract.links import Resolver
from sitecrawler.extract.values import ReadOptions, Section

_SLOGAN_SIZE = 60
_ROWS = ("tr", "thead", "tbody", "tfoot")


class Content(NamedTuple):
    text: str = ""  # all that is visible
    main_text: str = ""
    markdown: str = ""
    sections: tuple[Section, ...] = ()
    hrefs: tuple[str, ...] = ()  # of the main content's links, as written
    is_listing: bool = False
    unquotable: tuple[str, ...] = ()


def read_content(tree: Document, title: str | None, url: str, resolver: Resolver, options: ReadOptions) -> Content:
    """Read the page's texts. It changes the tree."""
    body = tree.select_one("body")
    if body is None:
        return Content()
    clues = read_clues(tree, body, url)
    wanted = tree.select(options.content) if options.content else []  # while the tree is as its author wrote it
    unwanted = tree.select(options.furniture) if options.furniture else []
    tidy(body)
    text = text_of(deepcopy(body))

    for element in unwanted:
        element.text = " "  # which keeps its neighbours' words apart
        if element.tag == "img":
            element.tag = "span"
    chosen = _gather(wanted, body)
    root = chosen or body
    page = Outline(root, title_heading(root, title, url), url)
    if not chosen:
        _drop_furniture(page, text, clues)

    listing, marked = is_listing(page, clues), marked_pieces(root)
    hrefs = tuple([link.attr("href") or "" for link in root.iter_elements(("a", "area"))])
    markdown = markdown_of(root, resolver)
    main_text, sections = main_text_and_sections(root)
    return Content(text, main_text, markdown, sections, hrefs, listing, unquotable(main_text, marked))


def _drop_furniture(page: Outline, text: str, clues: Clues) -> None:
    drop_controls(page)
    drop_named(page)
    drop_by_phrase(page, text, is_listing=clues.says_listing)
    drop_links_beside(page, clues)
    # What looks like furniture is the content of a page that has nothing else, such as a site map.
    if not page.root.text.strip():
        page.restore_all()
    elif page.title and _ends_at_its_title(page, page.title) and not clues.is_article:
        page.restore_links_under_title()


def _ends_at_its_title(page: Outline, title: Element) -> bool:
    """Whether nothing is left but the title, and perhaps a slogan above it."""
    return size(page.root) - size(title) <= _SLOGAN_SIZE and page.root.text.rstrip().endswith(title.text.strip())


def _gather(matches: list[Element], body: Element) -> Element | None:
    """Move the matches of the user's selector into one box, or return None if they hold no text."""
    if body in matches or body.parent in matches:
        return body
    shown = [match for match in matches if body in match.ancestors and size(match)]
    if not shown:
        return None
    root = Element("div")
    body.append(root)
    box = root
    for match in shown:
        if root in match.ancestors:  # it came with an outer match
            continue
        tag = "table" if match.tag in _ROWS else "pre" if match.tag != "pre" and match.closest("pre") else "div"
        if not tag == box.tag == "table":  # rows that follow each other are one table
            box = Element(tag)
            root.append(box)
        if match.closest("[data-nosnippet]"):
            match.attrs["data-nosnippet"] = ""
        box.append(match)
    return root
