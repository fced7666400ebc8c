"""Drops the boxes that are named as furniture."""

from sitecrawler.extract.content.layout import Box, Layout
from sitecrawler.extract.content.names import Kind, kind_of
from sitecrawler.extract.content.selection import Selection

_WRAPPER_SHARE = 0.4


def drop_named(
    root: Box, selection: Selection, title: Box | None, is_thread: bool, is_article: bool
) -> dict[Box, Kind]:
    kinds: dict[Box, Kind] = {}
    named: list[Box] = []
    stack = root.children[::-1]
    while stack:
        box = stack.pop()
        kind = kind_of(box)
        if kind:
            kinds[box] = kind
        if kind >= Kind.HEADER and kind != Kind.MAIN and not box.holds(title):
            if kind == Kind.FURNITURE and selection.prose(box) < 0.85 * selection.prose(root) + 1:
                selection.drop(box)
                continue
            named.append(box)
        stack += box.children[::-1]
    selection.recount()
    total = selection.weight(root)
    for box in named:
        kind = kinds[box]
        if not selection.kept[box.start] and not selection.size(box):
            continue
        share = selection.weight(box) / (total or 1)
        if kind == Kind.COMMENTS:
            if not is_thread and share < (0.98 if is_article else 0.5):
                selection.drop(box)
        elif kind == Kind.HEADER:
            if title is None or box.end <= title.start:
                if share < _WRAPPER_SHARE:
                    selection.drop(box)
        elif share < _WRAPPER_SHARE:
            selection.drop(box)
    selection.recount()
    return kinds
