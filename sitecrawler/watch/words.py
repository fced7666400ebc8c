"""Which words of a line have changed. Japanese has no spaces, so its letters are compared one by one."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from sitecrawler.queries.changes import Change
from sitecrawler.urls import readable

_TOKEN = re.compile(r"\d+(?:[,.]\d+)*|[ァ-ヺー]+|[^\W\d\u2e80-\u9fff\uf900-\ufaff]+|.", re.DOTALL)
_MOST_TOKENS = 1500  # between the first and the last difference. Comparing them takes quadratic time
_LEAST_LIKENESS = 0.4  # of two lines of which one is an edit of the other

Piece = tuple[str, bool]  # some text, and whether it has changed


class Line(NamedTuple):
    sign: str  # "-", "+", " " for context, or "@" for a heading
    pieces: list[Piece]


def marked(old: str, new: str) -> tuple[list[Piece], list[Piece]]:
    """Cut both texts into the pieces that they share and those that they don't."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    start = _common_length(before, after)
    end = _common_length(before[start:][::-1], after[start:][::-1])
    middles = before[start : len(before) - end], after[start : len(after) - end]
    changed = [[start <= place < len(tokens) - end for place in range(len(tokens))] for tokens in (before, after)]
    if max(map(len, middles)) <= _MOST_TOKENS:
        for old_place, new_place, size in SequenceMatcher(None, *middles, autojunk=False).get_matching_blocks():
            if len("".join(middles[0][old_place : old_place + size]).strip()) > 1:  # one letter is chance
                for flags, place in zip(changed, (old_place, new_place), strict=True):
                    flags[start + place : start + place + size] = [False] * size
    return _pieces(before, changed[0]), _pieces(after, changed[1])


def _common_length(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))


def _pieces(tokens: list[str], changed: list[bool]) -> list[Piece]:
    groups = groupby(zip(tokens, changed, strict=True), key=lambda pair: pair[1])
    return [("".join(token for token, _ in group), is_changed) for is_changed, group in groups]


def diff_lines(change: Change) -> list[str]:
    """Return the lines of its diff, without the two that head it."""
    return (change.diff or "").split("\n")[2:]


def lines_of(change: Change) -> Iterator[Line]:
    """Say how a page has changed: its title and other fields, its text, and its links."""
    edits = change.edits or {}
    for name in ("title", "description", "canonical"):
        if name in edits:
            yield Line("@", [(f"@@ {name} @@", False)])
            old, new = (readable(value) if value and name == "canonical" else value for value in edits[name])
            yield from _replaced([old] if old else [], [new] if new else [])
    for is_edited, group in groupby(diff_lines(change), key=lambda line: line[:1] in "+-"):
        lines = list(group)
        if is_edited:
            yield from _replaced(*([line[1:] for line in lines if line[:1] == sign] for sign in "-+"))
        else:
            yield from (Line(line[0], [(line if line[0] == "@" else line[1:], False)]) for line in lines)
    if edits.keys() & {"links_added", "links_removed"}:
        yield Line("@", [("@@ links @@", False)])
        yield from _replaced(*(list(map(readable, edits.get(name, []))) for name in ("links_removed", "links_added")))


def _replaced(old: list[str], new: list[str]) -> Iterator[Line]:
    """Mark the words of the lines that were edited. A line that has no counterpart is marked whole."""
    before, after = [[(line, True)] for line in old], [[(line, True)] for line in new]
    next_new = 0
    for place, line in enumerate(old):
        for other in range(next_new, min(next_new + 3, len(new))):
            ours, theirs = marked(line, new[other])
            shared = sum(len(text) for text, is_changed in ours if not is_changed)
            if shared >= _LEAST_LIKENESS * min(len(line), len(new[other])) or len(old) == len(new) == 1:
                before[place], after[other], next_new = ours, theirs, other + 1
                break
    yield from (Line("-", pieces) for pieces in before)
    yield from (Line("+", pieces) for pieces in after)
