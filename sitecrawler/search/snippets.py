"""Finding a query's words in a page, and the stretch that shows them best."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from math import inf
from string import ascii_lowercase, digits
from typing import NamedTuple
from unicodedata import normalize

from sitecrawler.search.kanji import TO_USUAL_KANJI
from sitecrawler.search.words import INVISIBLE, RUN, cleaned

SNIPPET = 140
_BEFORE = 30
_MOST_MATCHES, _MOST_WORDS = 400, 60
_CUT_WORD = re.compile(r" [!-~]{0,20}$")
_ACCENTED = re.compile("[À-ſ]")
_UNUSUAL = re.compile("(?s).[\u0300-\u036f\u3099\u309a\uff9e\uff9f]{1,8}|[^\0-\x7fぁ-ゖァ-ー一-鿿、。]")
_JOINTS = re.compile(r"[-‐,]")
_IN_A_WORD = frozenset(ascii_lowercase + digits)
_NO_ENDING, _ANY_ENDING = re.compile("(?![a-z0-9])"), re.compile("[a-z]{0,5}(?![a-z])")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s|y)$")


class Passage(NamedTuple):
    text: str
    line: int | None  # of the best match, if there is one


def folded(text: str) -> str:
    """Lower case and without accents, letter for letter."""
    return _ACCENTED.sub(lambda letter: normalize("NFD", letter[0])[0], text).replace("İ", "i").lower()


def _as_searched(text: str) -> tuple[str, Callable[[int], int]]:
    """Fold a text as the index does, and give the way from a place in the result back to the page's own letters."""
    if text.isascii():
        return text.lower(), int
    shifts = [(0, 0)]  # from each of these places on, so much must be added

    def fold(found: re.Match[str]) -> str:
        letters = cleaned(found[0])
        if len(letters) != len(found[0]):
            shift = shifts[-1][1] + len(found[0]) - len(letters)
            shifts.append((found.end() - shift, shift))
        return letters

    def back(place: int) -> int:
        at = bisect_right(shifts, (place, inf))
        return min(place + shifts[at - 1][1], sum(shifts[at]) if at < len(shifts) else len(text))

    return folded(_UNUSUAL.sub(fold, text)).translate(TO_USUAL_KANJI), back


def _places(text: str, word: str) -> Iterator[int]:
    """A regular expression would take longer to compile than this takes to look."""
    at = text.find(word)
    while at >= 0:
        yield at
        at = text.find(word, at + len(word))


def _unspaced_matches(text: str, squeezed: str, word: str) -> Iterator[tuple[int, int]]:
    if len(squeezed) < len(text) and squeezed.count(word) > text.count(word):  # a line breaks inside it
        return (found.span() for found in re.finditer(r"\s?".join(map(re.escape, word)), text))
    return ((at, at + len(word)) for at in _places(text, word))


def _spaced_matches(text: str, word: str) -> Iterator[tuple[int, int]]:
    stem, ending = _ENDING.sub("", word), _NO_ENDING if len(word) < 3 else _ANY_ENDING
    for at in _places(text, stem):
        if text[at - 1 : at] not in _IN_A_WORD and (found := ending.match(text, at + len(stem))):
            yield at, found.end()


def _loose_matches(text: str, word: str) -> Iterator[tuple[int, int]]:
    """Find abc100 in ABC-100, and 1980円 in 1,980円."""
    pattern = "[-‐, ]?".join(map(re.escape, _JOINTS.sub("", word)))
    return (found.span() for found in re.finditer(f"(?<![a-z0-9]){pattern}", text))


class Finder:
    """Finds words in a text, with other endings of English ones."""

    def __init__(self, words: Iterable[str]) -> None:
        plain = dict.fromkeys(folded(word).translate(TO_USUAL_KANJI) for word in words)
        self._unspaced = ["".join(word.split()) for word in plain if RUN.search(word)]
        self._spaced = [word for word in plain if not RUN.search(word)]
        self._codes = [word for word in plain if 3 < len(word) < 20 and (len(word) < 6 or re.search(r"\d", word))]

    def _matches(self, text: str) -> list[tuple[int, int, int]]:
        """Each one's start and end, and which word it is."""
        text, back = _as_searched(text)
        squeezed = "".join(text.split()) if self._unspaced else text
        found = [_unspaced_matches(text, squeezed, word) for word in self._unspaced if word in squeezed]
        found += [_spaced_matches(text, word) for word in self._spaced]
        found += [_loose_matches(text, word) for word in self._codes if word not in text]
        return sorted(
            (back(start), back(end), number)
            for number, spans in enumerate(found[:_MOST_WORDS])
            for start, end in islice(spans, _MOST_MATCHES)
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
        text = INVISIBLE.sub("", text)
        matches, before = self._matches(text), min(_BEFORE, length // 4)
        if not matches:
            return Passage(_cut(text, 0, 0, length), None)
        at = _best_start(text, matches, length - before)
        line_start = text.rfind("\n", 0, at) + 1
        start = max(line_start, at - before)
        if start > line_start and " " in text[start:at]:
            start = text.index(" ", start) + 1
        return Passage(_cut(text, line_start, start, length), text.count("\n", 0, at))


def _best_start(text: str, matches: list[tuple[int, int, int]], room: int) -> int:
    """Slides a window over the matches. A word counts once in it, and a longer word for more."""
    worth = {number: min(end - start, 4) for start, end, number in matches}
    counts = dict.fromkeys(worth, 0)
    best, best_merit, merit, taken = 0, (0, False), 0, 0
    for at, _, first in matches:
        line_end = text.find("\n", at, at + room)
        end = at + room if line_end < 0 else line_end
        while taken < len(matches) and matches[taken][0] <= end:
            number = matches[taken][2]
            merit += 0 if counts[number] else worth[number]
            counts[number] += 1
            taken += 1
        is_a_sentence = line_end < 0 or (line_end >= _BEFORE and "\n" not in text[line_end - _BEFORE : line_end])
        if (merit, is_a_sentence) > best_merit:
            best, best_merit = at, (merit, is_a_sentence)
        counts[first] -= 1
        merit -= 0 if counts[first] else worth[first]
    return best


def _cut(text: str, line_start: int, start: int, length: int) -> str:
    """The ellipses count toward the length, which a page may have limited."""
    shown = "…" * (start > line_start) + " ".join(text[start : start + 4 * length].split())
    if len(shown) <= length and start + 4 * length >= len(text):
        return shown
    cut_word = _CUT_WORD.search(shown[:length]) if length > _BEFORE else None
    return shown[: cut_word.start() if cut_word else length - 1] + "…"
