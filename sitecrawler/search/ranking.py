"""Which documents match a query, and in what order."""

from collections.abc import Iterable
from typing import NamedTuple

from sitecrawler.search.index import COLUMNS, Index, rows
from sitecrawler.search.indexing import host_mark
from sitecrawler.search.query import Query
from sitecrawler.search.snippets import folded
from sitecrawler.search.words import phrase

_WEIGHTS = {"text": 1, "title": 8, "headings": 2, "anchors": 2, "description": 1, "marks": 0}
_SCORE = f"-bm25(words, {', '.join(str(_WEIGHTS[column]) for column in COLUMNS)})"
_LISTING, _COPY = 0.3, 0.9  # of the score that content would get
#: FTS5 scores every match, at some microseconds each. Of more than these, only the likeliest are scored.
_MOST_SCORED = 3000
_SAMPLE = 500  # matches, from whose spread a common word's count is estimated
_LIVE_MATCHES = (
    "words CROSS JOIN documents ON id = words.rowid WHERE words MATCH ? AND coalesce(expires_at > unixepoch(), 1)"
)


class Match(NamedTuple):
    id: int
    source: int
    page: int
    original: int
    is_copy: bool
    is_listing: bool
    title_length: int
    score: float


class Ranking(NamedTuple):
    total: int
    matches: list[Match]  # best first, and at least as many as were wanted
    related: list[Match]


def _distinct(expressions: Iterable[str]) -> Iterable[str]:
    """A word may be typed many times, with other punctuation or accents. BM25 takes quadratic time in those."""
    return {folded(expression): expression for expression in expressions}.values()


def _all(expressions: Iterable[str]) -> str:
    return "(" + " AND ".join(_distinct(expressions)) + ")"


def _any(expressions: Iterable[str]) -> str:
    return "(" + " OR ".join(_distinct(expressions)) + ")"


class Ranker:
    def __init__(self, index: Index, query: Query, host: str | None, hidden: list[str], wanted: int) -> None:
        """`hidden` are the marks of the documents to leave out."""
        self._index, self._query, self._wanted = index, query, wanted
        self._filter = f"marks: {host_mark(host)} AND " if host else ""
        self._hidden = f" NOT marks: {_any(hidden)}" if hidden else ""
        self._most = max(_MOST_SCORED, 2 * wanted)

    def rank(self) -> Ranking:
        query = self._query
        spellings = {
            word: [one for one in others if self._sample(phrase(one), 1)] for word, others in query.words.items()
        }
        groups = [[text] for text in query.phrases] + [[word, *others] for word, others in spellings.items()]
        expression = _all(_any(map(phrase, group)) for group in groups)
        count = self._count(expression)
        narrowings = [""] if count else []
        if count > self._most:
            any_word = _any(phrase(text) for group in groups for text in group)
            narrowings = [f" AND title: {any_word}", f" AND {{headings anchors}}: {any_word}", ""]
        found: dict[int, Match] = {}
        matches: list[Match] = []
        for narrower in narrowings:  # each only adds to the end, so that a later offset goes on where the last ended
            if len(matches) < self._wanted:
                more = [match for match in self._scored(expression + narrower) if match.id not in found]
                found |= {match.id: match for match in more}
                shown = {match.original for match in matches}
                more = [match for match in more if match.original not in shown]
                matches += _one_of_each(self._typed_first(self._by_title(more, expression), spellings))
        total = len(matches) if count <= self._most else count - (len(found) - len(matches))
        related = self._related({match.original for match in matches}) if total < self._wanted else []
        return Ranking(total, matches, related)

    def _shown(self, expression: str) -> str:
        return f"({self._filter}{expression}){self._hidden}"

    def _count(self, expression: str) -> int:
        return int(rows(self._index, "SELECT count(*) FROM words WHERE words MATCH ?", self._shown(expression))[0][0])

    def _sample(self, expression: str, limit: int) -> list[int]:
        return [
            id for (id,) in rows(self._index, "SELECT rowid FROM words WHERE words MATCH ? LIMIT ?", expression, limit)
        ]

    def _scored(self, expression: str, best: int = -1) -> list[Match]:
        found = rows(
            self._index,
            f"SELECT * FROM (SELECT id, source, page, original, is_copy, is_listing, title_length,"
            f" {_SCORE} * iif(is_listing, {_LISTING}, iif(is_copy, {_COPY}, 1)) AS score"
            f" FROM {_LIVE_MATCHES} LIMIT ?) ORDER BY score DESC, id LIMIT ?",
            *(self._shown(expression), self._most, best),
        )
        return list(map(Match._make, found))

    def _among(self, found: list[Match], expression: str) -> set[int]:
        sql = "SELECT rowid FROM words WHERE words MATCH ? AND rowid <= ?"
        return {id for (id,) in rows(self._index, sql, expression, max((match.id for match in found), default=0))}

    def _by_title(self, found: list[Match], expression: str) -> list[Match]:
        """BM25 saturates, so it hardly tells a page about a thing from one that names it often. A title does."""
        titled, length = self._among(found, f"title: {expression}"), sum(len(term.text) for term in self._query.terms)
        for place, match in enumerate(found):
            if match.id in titled:
                found[place] = match._replace(score=match.score * (1 + length / max(match.title_length, length)))
        return sorted(found, key=lambda match: -match.score)

    def _typed_first(self, found: list[Match], spellings: dict[str, list[str]]) -> list[Match]:
        typed = _all(phrase(term.text) for term in self._query.terms)
        # サーバ is found inside サーバー too.
        if longer := [other for word, others in spellings.items() for other in others if word in other]:
            typed += f" NOT {_any(map(phrase, longer))}"
        is_as_typed = not any(spellings.values()) and {term.text for term in self._query.terms} >= spellings.keys()
        if is_as_typed or not found:
            return found
        exact = self._among(found, typed)
        return sorted(found, key=lambda match: match.is_listing or match.id not in exact)

    def _related(self, shown: set[int]) -> list[Match]:
        phrases, parts = list(map(phrase, self._query.phrases)), self._telling(map(phrase, self._query.parts()))
        if not (phrases or parts):
            return []
        for best in (10 * self._wanted, -1):  # all of them, if the best are nearly all copies
            found = self._scored(_all([*phrases, _any(parts + phrases[:1])]), best)
            related = _one_of_each([match for match in found if match.original not in shown])
            if len(found) != best or len(shown) + len(related) >= self._wanted:
                break
        return related

    def _telling(self, parts: Iterable[str]) -> list[str]:
        """The rarest, for as long as all the pages that hold one can be scored. The others weigh little anyway."""
        ((last,),) = rows(self._index, "SELECT coalesce(max(id), 0) FROM documents")
        counts = {}
        for part in dict.fromkeys(parts):
            if ids := self._sample(self._shown(part), _SAMPLE):
                counts[part] = len(ids) if len(ids) < _SAMPLE else _SAMPLE * (last - ids[0]) // (ids[-1] - ids[0])
        chosen: list[str] = []
        matches = 0
        for part in sorted(counts, key=lambda part: counts[part]):
            matches += counts[part]
            if not chosen or min(matches, last) <= self._most:
                chosen.append(part)
        return chosen


def _one_of_each(matches: list[Match]) -> list[Match]:
    """Copies are one result, in the place of the best of them. It is the original, if that matches too."""
    chosen: dict[int, Match] = {}
    for match in matches:
        earlier = chosen.setdefault(match.original, match)
        if earlier.is_copy and not match.is_copy:
            chosen[match.original] = match._replace(score=earlier.score)
    return list(chosen.values())
