"""Finds the heading that is a page's title."""

import re
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from sitecrawler.extract.text import MAIN

_MAX_SIZE = 1000  # more is an unclosed heading
_MAX_CANDIDATES = 200  # the title comes early
_SLASHES_OF_HOME = 3

_NOT_LETTERS = re.compile(r"[\W_]+")
_HOME = re.compile(r"(?:https?:)?//[^/]*/?|/(?:index\.\w+)?|[./]+")


class _Rank(NamedTuple):
    """The evidence that a heading is the title, strongest first."""

    in_main: bool
    repeats_title: bool
    begins_title: bool  # the site's name mostly comes last
    length: int


def title_heading(root: Element, title: str | None, url: str) -> Element | None:
    """Return the heading that repeats most of <title>, or else the first h1."""
    letters = _letters(title or "")
    headings = islice(root.iter_elements(("h1", "h2", "h3")), _MAX_CANDIDATES)
    ranks = {heading: rank for heading in headings if (rank := _rank(heading, letters, url))}
    return max(ranks, key=ranks.__getitem__, default=None)


def _rank(heading: Element, title: str, url: str) -> _Rank | None:
    written = heading.text
    if len(written) > _MAX_SIZE or not (text := _letters(written)):
        return None
    is_h1 = heading.tag == "h1"
    begins = title.startswith(text) or (is_h1 and title != "" and text.startswith(title))
    is_large_part = text in title and (is_h1 or title.endswith(text) or len(text) * 2 > len(title))
    repeats = begins or is_large_part or (is_h1 and title != "" and title in text)
    if not repeats and not is_h1:
        return None
    link = heading.select_one("a[href]:not([href^='#'])") or heading.closest("a[href]:not([href^='#'])")
    is_link = link is not None and len(_letters(link.text)) * 2 > len(text)
    if link and is_link and (not repeats or _leads_home(link.attr("href") or "", url)):
        return None  # an entry's title, or the site's name
    in_main = (is_h1 or begins) and heading.closest(MAIN) is not None
    return _Rank(in_main, repeats, begins, length=len(text) + is_h1 if repeats else 0)


def _leads_home(href: str, url: str) -> bool:
    names_this_page = href in (".", "./") and url.endswith("/") and url.count("/") > _SLASHES_OF_HOME
    return not names_this_page and bool(_HOME.fullmatch(href))


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())
