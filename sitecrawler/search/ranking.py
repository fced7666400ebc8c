"""Which documents match a query, and in what order.

FTS5 orders all the matches by their whole text. The best of them are then scored by their sections.
"""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from apsw import FTS5ExtensionApi

from sitecrawler.search.index import COLUMNS, Index, rows
from sitecrawler.search.indexing import document_mark, host_mark, language_mark, name_hash
from sitecrawler.search.query import Part, Query
from sitecrawler.search.scoring import Found, Places, rarities, score
from sitecrawler.search.snippets import folded
from sitecrawler.search.words import BODY, SECTION, phrase

_WEIGHTS = {"text": 1, "title": 8, "headings": 2, "anchors": 2, "description": 1, "marks": 0}
_SCORE = f"-bm25(words, {', '.join(str(_WEIGHTS[column]) for column in COLUMNS)})"
# Shares of the score that another page would get.
_LISTING, _COPY, _SUB_VIEW, _OTHER_LANGUAGE, _NOT_ENGLISH = 0.3, 0.9, 0.9, 0.5, 0.85
_NAMED = 1.5  # its title is the query
_SERIALS = count()
_POOL = 60  # matches that are scored by their sections
#: The most matches that are listed, and the most that a question's commoner words may add.
_MOST_LISTED = 3000
_MOST_RELATED = 500
_MOST_SCORED = 12_000  # of more matches than this, those that name the words are enough to choose from
_SAMPLE = 500  # matches, from whose spread a common word's count is estimated
_ANSWERS = 0.6  # the share of a question's subject that an answer has


class Narrowing(NamedTuple):
    host: str | None = None
    language: str | None = None
    by_date: bool = False
    visitors_language: str | None = None  # which only ranks


@dataclass(slots=True, eq=False)
class Match:
    id: int
    source: int
    page: int
    original: int
    is_copy: bool
    is_listing: bool
    host: str
    language: str
    published_at: str | None
    names: str  # JSON: see indexing.py
    score: float
    section: int | None = None
    coverage: float = 0.0


class Ranking(NamedTuple):
    total: int
    matches: list[Match]  # best first
    related: list[Match]


def _distinct(expressions: Iterable[str]) -> Iterable[str]:
    """A word may be typed many times, with other punctuation or accents. BM25 takes quadratic time in those."""
    return {folded(expression): expression for expression in expressions}.values()


def _all(expressions: Iterable[str]) -> str:
    return "(" + " AND ".join(_distinct(expressions)) + ")"


def _any(expressions: Iterable[str]) -> str:
    first, *others = _distinct(expressions)
    return f"({' OR '.join([first, *others])})" if others else first


class Ranker:
    def __init__(self, index: Index, narrowing: Narrowing, hidden: list[str]) -> None:
        """`hidden` are the marks of the documents to leave out."""
        self.index, self._narrowing = index, narrowing
        marks = [host_mark(narrowing.host)] if narrowing.host else []
        marks += [language_mark(narrowing.language)] if narrowing.language else []
        self._filter = "".join(f"marks: {mark} AND " for mark in marks)
        self._hidden = f" NOT marks: {_any(hidden)}" if hidden else ""
        ((self._pages, self._last),) = rows(index, "SELECT (SELECT count(*) FROM documents), max(id) FROM documents")
        self._counts: dict[str, int] = {}

    def rank(self, query: Query, wanted: int) -> Ranking:
        """Find the matches, and related pages if there are fewer than wanted."""
        parts = [self._as_the_site_spells_it(part) for part in query.parts()]
        if query.is_question:
            return self._answers(query, parts)
        spelt = {word: [word, *filter(self.has, others)] for word, others in query.words.items()}
        expression = _all(_any(map(phrase, group)) for group in (*zip(query.phrases), *spelt.values()))
        count = self._count(expression)
        found = self.best(self._worth_scoring(expression, count), _MOST_LISTED, self._narrowing.by_date)
        matches = _one_of_each(self._typed_first(self._rescored(found, query, parts), query, spelt))
        total = len(matches) + (count - len(found) if count > _MOST_LISTED else 0)
        shown = {match.original for match in matches}
        related = [one for one in self._related(query, parts) if one.original not in shown] if total < wanted else []
        return Ranking(total, self._in_order(matches), _one_of_each(related))

    def _answers(self, query: Query, parts: list[Part]) -> Ranking:
        """Find the pages that have most of a question's subject. Past the best, they must have all of it."""
        found = self._related(query, parts)
        subject = _all(_any(map(phrase, part.spellings)) for part in parts if part.is_subject)
        whole = self._ids(self._shown(subject)) if len(found) > _POOL else set()
        matches, related = list[Match](), list[Match]()
        for match in _one_of_each(found):
            (matches if match.coverage >= _ANSWERS or match.id in whole else related).append(match)
        unlisted = len(whole - {match.id for match in found}) if len(found) == _MOST_RELATED else 0
        return Ranking(len(matches) + unlisted, self._in_order(matches), related)

    def _ids(self, expression: str) -> set[int]:
        return {id for (id,) in rows(self.index, "SELECT rowid FROM words WHERE words MATCH ?", expression)}

    def _worth_scoring(self, expression: str, count: int) -> str:
        """Narrow very many matches to those with the words in a title, a heading or a link, which would win anyway."""
        if count <= _MOST_SCORED or self._narrowing.by_date:
            return expression
        naming = f"{{title headings anchors}}: {expression}"
        return f"{expression} AND {naming}" if self.about_how_many(naming) >= _SAMPLE else expression

    def _in_order(self, matches: list[Match]) -> list[Match]:
        if not self._narrowing.by_date:
            return matches
        return sorted(matches, key=lambda match: match.published_at or "", reverse=True)

    def _shown(self, expression: str) -> str:
        return f"({self._filter}{expression}){self._hidden}"

    def _count(self, expression: str) -> int:
        return int(rows(self.index, "SELECT count(*) FROM words WHERE words MATCH ?", self._shown(expression))[0][0])

    def has(self, text: str) -> bool:
        return self.about_how_many(phrase(text)) > 0

    def about_how_many(self, expression: str) -> int:
        if expression not in self._counts:
            sql = "SELECT count(*), min(rowid), max(rowid) FROM (SELECT rowid FROM words WHERE words MATCH ? LIMIT ?)"
            ((found, first, last),) = rows(self.index, sql, self._shown(expression), _SAMPLE)
            if found == _SAMPLE:
                found = min(_SAMPLE * (self._last - first) // (last - first), self._pages)
            self._counts[expression] = found
        return self._counts[expression]

    def _as_the_site_spells_it(self, part: Part) -> Part:
        return part._replace(spellings=(part.spellings[0], *filter(self.has, part.spellings[1:])))

    def best(self, expression: str, limit: int, by_date: bool = False) -> list[Match]:
        columns = "id, source, page, original, is_copy, is_listing, host, language, published_at, names"
        scored = f"SELECT rowid AS id, {_SCORE} AS score FROM words WHERE words MATCH ?1"
        found = rows(
            self.index,
            f"SELECT {columns}, score * iif(is_listing, {_LISTING}, iif(is_copy, {_COPY}, 1)) AS weighed"
            f" FROM ({scored}{'' if by_date else ' ORDER BY score DESC, id LIMIT ?2'}) CROSS JOIN documents USING (id)"
            f" WHERE coalesce(expires_at > unixepoch(), 1) ORDER BY {'published_at DESC,' * by_date} weighed DESC, id"
            " LIMIT ?2",
            *(self._shown(expression), limit),
        )
        return [Match(*row) for row in found]

    def _related(self, query: Query, parts: list[Part]) -> list[Match]:
        """Find the pages that have the rarest parts, for as long as all of those can be scored."""
        phrases = list(map(phrase, query.phrases))
        finding = {_any(map(phrase, part.spellings)) for part in parts if part.finds}
        chosen: list[str] = []
        matches = 0
        for pages, expression in sorted((self.about_how_many(one), one) for one in finding):
            matches += pages
            if pages and (not chosen or min(matches, self._pages) <= _MOST_LISTED):
                chosen.append(expression)
        if not chosen:
            return []
        return self._rescored(self.best(_all([*phrases, _any(chosen + phrases[:1])]), _MOST_RELATED), query, parts)

    def _rescored(self, found: list[Match], query: Query, parts: list[Part]) -> list[Match]:
        """Score the first by their sections. The others follow as they are."""
        language, other = query.language or self._narrowing.visitors_language, _OTHER_LANGUAGE
        if language is None:
            language, other = "en" if query.text.isascii() else "ja", _NOT_ENGLISH
        name = name_hash(query.text)
        for match in found:
            match.score *= 1 if match.language in ("", language) else other
        found.sort(key=lambda match: (name not in match.names, -match.score))
        pool, rest = found[:_POOL], found[_POOL:]
        places = self._places(parts, [match.id for match in pool])
        counts = list(map(self._pages_with, parts))
        weights = rarities(parts, counts, self._pages, list(places.values()))
        for match in pool:
            value, match.section, match.coverage = score(places[match.id], parts, weights, match.is_listing)
            if name in match.names:  # a listing too may be what is asked for, but a page with that title comes first
                value *= 1 if match.is_listing else _NAMED
            elif match.is_listing:
                value *= _LISTING
            match.score = value * (_COPY if match.is_copy else 1) * (1 if match.language in ("", language) else other)
        _put_below_their_pages(pool)
        pool.sort(key=lambda match: -match.score)
        scale = pool[-1].score / rest[0].score if rest else 1
        for match in rest:
            match.score *= scale
        return pool + rest

    def _pages_with(self, part: Part) -> int:
        """Estimate how many pages have a part. To count a rare pair of common words would take a pass through both."""
        if self._pages > _MOST_SCORED and not part.finds and " " in part.spellings[0]:
            return min(self.about_how_many(phrase(word)) for word in part.spellings[0].split())
        return self.about_how_many(_any(map(phrase, part.spellings)))

    def _places(self, parts: list[Part], ids: list[int]) -> dict[int, Places]:
        spellings = [(number, phrase(text)) for number, part in enumerate(parts) for text in part.spellings]
        typed = {phrase(part.spellings[0]) for part in parts}
        places: dict[int, Places] = {}

        def note(api: FTS5ExtensionApi, /, *_: object) -> None:
            found: list[Found | None] = [None] * len(parts)
            for position, (number, text) in enumerate(spellings, 2):
                body, title, _headings, anchors, description, _marks = api.phrase_locations(position)
                if found[number] is None and (body or title or anchors or description):
                    counts = len(title), len(anchors), len(description)
                    found[number] = Found(body, *counts, text.count(" ") + 1, text in typed)
            starts, bodies = api.phrase_locations(0)[0], api.phrase_locations(1)[0]
            places[api.rowid] = Places(found, starts, bodies, api.column_size(0), api.column_size(1))

        if ids:
            name = f"note{next(_SERIALS)}"  # a prepared statement keeps the function that a name once had
            self.index.register_fts5_function(name, note)
            expression = f'"{SECTION}" AND "{BODY}" AND ({" OR ".join(text for _, text in spellings)})'
            # By their marks the documents are found in one pass. A look-up by rowid opens each word's list anew.
            expression += f" AND marks: ({' OR '.join(map(document_mark, ids))})"
            rows(self.index, f"SELECT {name}(words) FROM words WHERE words MATCH ?", expression)
        return {id: places.get(id) or Places([None] * len(parts), [0], [0], 1, 0) for id in ids}

    def _typed_first(self, found: list[Match], query: Query, spelt: dict[str, list[str]]) -> list[Match]:
        typed = _all(phrase(term.text) for term in query.terms)
        # サーバ is found inside サーバー too.
        if longer := [other for word, others in spelt.items() for other in others[1:] if word in other]:
            typed += f" NOT {_any(map(phrase, longer))}"
        if not found or (
            all(len(one) == 1 for one in spelt.values()) and {one.text for one in query.terms} >= set(spelt)
        ):
            return found
        exact = self._ids(typed)
        return sorted(found, key=lambda match: match.is_listing or match.id not in exact)


def _put_below_their_pages(matches: list[Match]) -> None:
    """Put a page's sub-views, which lie under its address and bear its title, behind it."""
    names = {match.id: json.loads(match.names) for match in matches}
    scores = {(names[one.id]["address"], title): one.score for one in matches for title in names[one.id]["titles"][:1]}
    for match in matches:
        own = names[match.id]
        above = [scores[key] for url in own["above"] for title in own["titles"] if (key := (url, title)) in scores]
        match.score = min([match.score, *(_SUB_VIEW * one for one in above)])


def _one_of_each(matches: list[Match]) -> list[Match]:
    """Copies are one result, in the place of the best of them. It is the original, if that matches too."""
    chosen: dict[int, Match] = {}
    for match in matches:
        earlier = chosen.setdefault(match.original, match)
        if earlier.is_copy and not match.is_copy:
            chosen[match.original] = replace(match, score=earlier.score)
    return list(chosen.values())


class Choices(NamedTuple):
    """The ways to narrow or order the matches that would change something."""

    hosts: list[str]
    languages: list[str]
    has_dates: bool

    @classmethod
    def among(cls, matches: list[Match]) -> "Choices":
        hosts, languages = Counter(one.host for one in matches), Counter(one.language for one in matches)
        commonest = (
            [name for name, _ in counts.most_common(8) if name and len(counts) > 1] for counts in (hosts, languages)
        )
        return cls(next(commonest), next(commonest), len({one.published_at for one in matches}) > 1)
