"""Scores a page by its best section, from the places at which the index has found each part of a query."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sitecrawler.search.query import Part

_K, _B = 1.2, 0.6  # BM25's saturation, and how much length counts
_TITLE, _HEADING, _ANCHORS, _DESCRIPTION = 3.0, 3.0, 2.5, 0.5  # each against one mention in the text
_SECTION_LENGTH, _PAGE_LENGTH = 200, 1000  # tokens, of a usual one
_OF_THE_SECTION = 0.6  # its share in the page's score. The rest is the whole page's
_OTHER_SPELLING = 0.8


class Found(NamedTuple):
    """Where a page has one part of the query."""

    text: list[int]  # the places of its first token
    title: int  # how often
    anchors: int
    description: int
    tokens: int  # that it takes
    is_as_typed: bool


class Places(NamedTuple):
    parts: list[Found | None]
    starts: list[int]  # of each section
    bodies: list[int]  # where each one's heading ends
    length: int
    title_length: int


class Score(NamedTuple):
    value: float
    section: int | None  # the best, unless the title says it all
    coverage: float  # the share of the query's subject that the page has


def rarities(parts: Sequence[Part], counts: Sequence[int], pages: int, pool: Sequence[Places]) -> list[float]:
    """Weigh each part by how few sections have it, as the pool suggests. On a site of long pages, all pages do."""
    sections = pages * sum(len(one.starts) for one in pool) / max(len(pool), 1)
    weights = []
    for number, (part, count) in enumerate(zip(parts, counts, strict=True)):
        spread = [
            len({bisect_right(one.starts, place) for place in found.text}) or 1
            for one in pool
            if (found := one.parts[number])
        ]
        having = min(count * sum(spread) / len(spread) if spread else count, sections)
        weights.append(part.weight * math.log(1 + (sections - having + 0.5) / (having + 0.5)))
    return weights


def score(places: Places, parts: Sequence[Part], weights: Sequence[float], is_listing: bool) -> Score:
    ends = [*places.starts[1:], places.length]
    by_section: Counter[int] = Counter()
    named: Counter[int] = Counter()  # the tokens of each heading that the subject takes
    base = whole = covered = titled = title_tokens = 0.0
    for part, rarity, found in zip(parts, weights, places.parts, strict=True):
        if found is None:
            continue
        weight = rarity if found.is_as_typed else rarity * _OTHER_SPELLING
        everywhere = _TITLE * min(found.title, 1) + _ANCHORS * min(found.anchors, 3) + _DESCRIPTION * found.description
        mentions: dict[int, float] = {}
        for place in found.text:
            section = bisect_right(places.starts, place) - 1
            if place < places.bodies[section]:
                mentions[section] = mentions.get(section, 0) + _HEADING
                named[section] += found.tokens * part.is_subject
            else:
                length = ends[section] - places.starts[section]
                mentions[section] = mentions.get(section, 0) + 1 / (1 - _B + _B * length / _SECTION_LENGTH)
        shared = _saturated(everywhere)
        base += weight * shared
        for section, count in mentions.items():
            by_section[section] += weight * (_saturated(everywhere + count) - shared)  # type: ignore[assignment]
        whole += weight * _saturated(everywhere + len(found.text) / (1 - _B + _B * places.length / _PAGE_LENGTH))
        if part.is_subject:
            covered += rarity
            titled += bool(found.title)
            title_tokens += found.tokens * bool(found.title)

    subject = sum(weight for part, weight in zip(parts, weights, strict=True) if part.is_subject) or 1
    # BM25 saturates, so it hardly tells a page about a thing from one that names it often. A title or a heading does.
    for section, tokens in named.items():
        share = min(tokens / max(places.bodies[section] - places.starts[section] - 1, 1), 1)
        by_section[section] += 0.3 * share * (base + by_section[section])  # type: ignore[assignment]
    best, gain = max(by_section.items(), key=lambda item: item[1], default=(None, 0))
    value = _OF_THE_SECTION * (base + gain) + (1 - _OF_THE_SECTION) * whole
    titled /= sum(part.is_subject for part in parts) or 1
    value *= 1 + (not is_listing) * titled**2 * min(title_tokens / max(places.title_length, 1), 1)
    return Score(value, None if titled == 1 else best, covered / subject)


def _saturated(count: float) -> float:
    return count * (_K + 1) / (count + _K)
