"""Finding a query's words in a page, and the stretch that shows them best."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from sitecrawler.search.words import RUN, cleaned

SNIPPET = 140
_BEFORE = 30
_MOST_MATCHES, _MOST_WORDS = 400, 60
_CUT_WORD = re.compile(r" [!-~]{0,20}$")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s|y)$")


class Passage(NamedTuple):
    text: str
    line: int | None  # of the best match, if there is one


@cache
def _with_accents() -> dict[str, str]:
    letters: dict[str, str] = defaultdict(str)
    for letter in map(chr, (*range(ord("a"), ord("z") + 1), *range(0xE0, 0x180))):
        letters[normalize("NFD", letter.lower())[0]] += letter
    return {letter: f"[{alike}]" for alike in letters.values() for letter in alike}


def _pattern(word: str) -> str:
    if RUN.search(word):
        return r"\s?".join(map(re.escape, "".join(word.split())))
    stem = word if len(word) < 3 else _ENDING.sub("", word.lower())
    letters = "".join(_with_accents().get(letter) or re.escape(letter) for letter in stem).replace(r"\ ", r"\s+")
    return rf"{letters}(?<![a-z0-9].{{{len(stem)}}})" + ("(?![a-z0-9])" if len(word) < 3 else "[a-z]{0,5}(?![a-z])")


class Finder:
    """Finds words in cleaned text, with other endings of English ones."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = list(words)

    def _patterns_for(self, text: str) -> list[re.Pattern[str]]:
        """Compiling costs more than looking, and most guessed spellings are nowhere."""
        folded = "".join(text.casefold().split())
        present = (word for word in self._words if not RUN.fullmatch(word) or word in folded)
        return [re.compile(_pattern(word), re.IGNORECASE) for word in islice(present, _MOST_WORDS)]

    def _matches(self, text: str) -> list[tuple[int, int, int]]:
        """Each one's start and end, and which word it is."""
        return sorted(
            (*found.span(), number)
            for number, pattern in enumerate(self._patterns_for(text))
            for found in islice(pattern.finditer(text), _MOST_MATCHES)
        )

    def split(self, text: str) -> list[tuple[str, bool]]:
        """The text in pieces, each with whether it is a match."""
        pieces: list[tuple[str, bool]] = []
        done = 0
        for start, end, _ in self._matches(text):
            if start > done or not pieces:
                pieces += [(text[done:start], False), (text[start:end], True)]
            elif end > done:
                pieces[-1] = pieces[-1][0] + text[done:end], True
            done = max(done, end)
        return [piece for piece in (*pieces, (text[done:], False)) if piece[0]]

    def passage(self, text: str, length: int = SNIPPET) -> Passage:
        """The stretch that shows the most of the different words, in a sentence rather than in a bare heading."""
        text = cleaned(text)
        matches, before = self._matches(text), min(_BEFORE, length // 4)
        if not matches:
            return Passage(_cut(text, 0, 0, length), None)
        at = matches[max(range(len(matches)), key=lambda first: _merit(text, matches, first, length - before))][0]
        line_start = text.rfind("\n", 0, at) + 1
        start = max(line_start, at - before)
        if start > line_start and " " in text[start:at]:
            start = text.index(" ", start) + 1
        return Passage(_cut(text, line_start, start, length), text.count("\n", 0, at))


def _merit(text: str, matches: list[tuple[int, int, int]], first: int, room: int) -> tuple[int, bool]:
    at = matches[first][0]
    line_end = text.find("\n", at, at + room)
    end = at + room if line_end < 0 else line_end
    lengths = {}
    for position in range(first, min(first + _MOST_WORDS, len(matches))):
        start, stop, number = matches[position]
        if start >= end:
            break
        lengths[number] = min(stop - start, 4)
    return sum(lengths.values()), line_end < 0 or "\n" not in text[max(line_end - 30, 0) : line_end]


def _cut(text: str, line_start: int, start: int, length: int) -> str:
    """The ellipses count toward the length, which a page may have limited."""
    shown = "…" * (start > line_start) + " ".join(text[start : start + 4 * length].split())
    if len(shown) <= length and start + 4 * length >= len(text):
        return shown
    cut_word = _CUT_WORD.search(shown[:length]) if length > _BEFORE else None
    return shown[: cut_word.start() if cut_word else length - 1] + "…"
