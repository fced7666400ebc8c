"""Finds a page's title heading and its <main>."""

import re
from typing import NamedTuple

from sitecrawler.extract.content.layout import Box, Layout
from sitecrawler.extract.content.selection import Selection
from sitecrawler.extract.markup.tree import with_attribute

_MAIN_SHARE = 0.25  # with less of the page's weight and no title, <main> is a banner or an empty shell
_MAX_TITLE_RUNS = 4  # more is an unclosed heading
_MAX_TITLE_SIZE = 1000  # likewise
_MAX_CANDIDATES = 200  # the title comes early
_SLASHES_OF_HOME = 3
_TITLE_TAGS = ("h1", "h2", "h3")
_MAIN_TAGS = ("div", "section", "article", "td")  # that may have the role

_NOT_LETTERS = re.compile(r"[\W_]+")
_HOME = re.compile(r"(?:https?:)?//[^/]*/?|/(?:index\.\w+)?|[./]+")


class _Rank(NamedTuple):
    """The evidence that a heading is the title, strongest first."""

    in_main: bool
    repeats_title: bool
    begins_title: bool  # the site's name mostly comes last
    length: int


def find_landmarks(layout: Layout, selection: Selection, title: str | None, url: str) -> tuple[Box | None, Box | None]:
    """The main box and the title heading."""
    main = _main(layout)
    heading = _title_heading(layout, selection, _letters(title or ""), main, url)
    if main and not main.holds(heading):
        share = selection.weight(layout.root) * _MAIN_SHARE
        is_misplaced = any(
            article.holds(heading) and not article.holds(main) and selection.prose(article) > share
            for article in layout.tagged["article"]
        )
        if is_misplaced or selection.weight(main) < share:
            main = None
    return main, heading


def _main(layout: Layout) -> Box | None:
    boxes = list(layout.tagged["main"])
    if not boxes and (marked := {node.mem_id for node in with_attribute(layout.root.node, "role", "[role=main]")}):
        boxes = [box for tag in _MAIN_TAGS for box in layout.tagged[tag] if box.node.mem_id in marked]
    return max(boxes, key=lambda box: box.end - box.start, default=None)


def _title_heading(layout: Layout, selection: Selection, title: str, main: Box | None, url: str) -> Box | None:
    """The heading that repeats most of <title>, or else the first h1."""
    ranks = {
        box: rank
        for box in layout.headings[:_MAX_CANDIDATES]
        if box.tag in _TITLE_TAGS and box.end - box.start <= _MAX_TITLE_RUNS and selection.size(box) <= _MAX_TITLE_SIZE
        if (rank := _rank(layout, box, title, main, url))
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def _rank(layout: Layout, heading: Box, title: str, main: Box | None, url: str) -> _Rank | None:
    text = _letters(layout.text(heading))
    hrefs = [href for run in layout.runs[heading.start : heading.end] for href in run.hrefs if href[:1] != "#"]
    if url.endswith("/") and url.count("/") > _SLASHES_OF_HOME:
        hrefs = [href for href in hrefs if href not in (".", "./")]  # these name this very page
    if not text or any(map(_HOME.fullmatch, hrefs)):  # the site's name links home
        return None
    is_h1 = heading.tag == "h1"
    begins = title.startswith(text) or (is_h1 and title != "" and text.startswith(title))
    is_large_part = text in title and (is_h1 or title.endswith(text) or len(text) * 2 > len(title))
    repeats = begins or is_large_part or (is_h1 and title != "" and title in text)
    if not repeats and (hrefs or not is_h1):
        return None
    in_main = main is not None and main.holds(heading) and (is_h1 or begins)
    return _Rank(in_main, repeats, begins, length=len(text) + is_h1 if repeats else 0)


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())
