"""Finds a page's title heading and its <main>."""

import re

from sitecrawler.extract.content.layout import Box, Layout

_MAX_TITLE_RUNS = 4  # more is an unclosed heading
_MAX_CANDIDATES = 200  # the title comes early
_NOT_LETTERS = re.compile(r"[\W_]+")
_HOME = re.compile(r"(?:(?:https?:)?//[^/]*|[./]*)/?(?:index\.\w+)?")


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())


def title_heading(layout: Layout, title: str | None, main: Box | None) -> Box | None:
    """The heading that repeats most of <title>, or else the first h1. The site's name links home, and is neither."""
    wanted = _letters(title or "")
    best, best_rank = None, (False, False, False, 0)
    for box in layout.headings[:_MAX_CANDIDATES]:
        if box.end - box.start > _MAX_TITLE_RUNS or box.tag > "h3":
            continue
        text = _letters(layout.text(box))
        hrefs = [href for run in layout.runs[box.start : box.end] for href in run.hrefs]
        if not text or any(href and _HOME.fullmatch(href) for href in hrefs):
            continue
        is_h1 = box.tag == "h1"
        repeats = bool(wanted) and (
            wanted.startswith(text) or wanted in text or (text in wanted and (is_h1 or len(text) * 3 > len(wanted)))
        )
        if repeats or is_h1:
            rank = (
                main is not None and main.holds(box) and (is_h1 or not hrefs),
                repeats,
                wanted.startswith(text),
                len(text) * repeats + is_h1,
            )
            if rank > best_rank:
                best, best_rank = box, rank
    return best


def main_landmark(layout: Layout) -> Box | None:
    marked = {node.mem_id for node in layout.root.node.css("[role=main]")}
    boxes = list(layout.tagged["main"])
    if marked:
        boxes += [
            box
            for tag in ("div", "section", "article", "td")
            for box in layout.tagged[tag]
            if box.node.mem_id in marked
        ]
    return max(boxes, key=lambda box: box.end - box.start, default=None)
