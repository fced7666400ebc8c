"""Finding texts that are nearly the same, without comparing every pair."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from zlib import crc32

THRESHOLD = 0.8  # the share of three-word sequences that two texts have in common
_FEWEST = 20
# Japanese has no spaces, but these come about as often.
_WORD_ENDS = [mark.encode() for mark in "、。のはをにが"]
_BANDS = [-(2**63) + band * 2**61 for band in range(8)]
_BAND_KEY, _BAND_SKETCH = 3, 6


def boilerplate_of(sample: list[str]) -> frozenset[str]:
    """The lines of menus and footers, which would make all short pages alike."""
    counts = Counter(line for text in sample for line in set(text.split("\n")))
    return frozenset(line for line, count in counts.items() if count >= max(5, 0.3 * len(sample)))


def shingles(text: str, boilerplate: frozenset[str]) -> set[int]:
    data = " ".join([line for line in text.split("\n") if line not in boilerplate]).encode()
    for mark in () if data.isascii() else _WORD_ENDS:
        data = data.replace(mark, b" ")
    words = list(map(crc32, data.split()))  # unlike hash(), the same in every process
    return set(map(hash, zip(words, words[1:], words[2:], strict=False)))


def near_copies(ids: Iterable[int], shingles_of: Callable[[int], set[int]]) -> Iterator[tuple[int, int, float]]:
    """Each text that resembles an earlier one, that one, and how closely. Candidates come from min-hashes."""
    first_with: dict[int, int] = {}
    sketches: dict[int, array[int]] = {}
    earlier = lru_cache(maxsize=200)(shingles_of)
    for id in ids:
        own = shingles_of(id)
        if len(own) < _FEWEST:
            continue
        ordered = sorted(own)
        bands = [ordered[(start := bisect_left(ordered, low)) : start + _BAND_SKETCH] for low in _BANDS]
        keys = [hash(tuple(band[:_BAND_KEY])) for band in bands if band]
        for other in dict.fromkeys(first_with[key] for key in keys if key in first_with):
            if len(own.intersection(sketches[other])) >= 0.7 * len(sketches[other]):
                theirs = earlier(other)
                if (similarity := len(own & theirs) / len(own | theirs)) >= THRESHOLD:
                    yield id, other, similarity
                    break
        else:
            sketches[id] = array("q", [value for band in bands for value in band])
            for key in keys:
                first_with.setdefault(key, id)
