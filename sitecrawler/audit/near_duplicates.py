"""Finding texts that are nearly the same, without comparing every pair."""

import re
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import filterfalse
from zlib import crc32

THRESHOLD = 0.8  # the share of three-word sequences that two texts have in common
_FEWEST = 20
# Japanese has no spaces, but these come about as often.
_WORD_ENDS = [mark.encode() for mark in "、。のはをにが"]
_BANDS = [-(2**63) + band * 2**61 for band in range(8)]
_BAND_KEY, _BAND_SKETCH = 3, 6
# Two letters, a digit and some of UTF-8's later bytes: in any script, one comes every few words.
_MARKS = bytes.maketrans(b"m7\x8b\x97\x9c\xab\xbb", b"l" * 7)
_PASSAGE = re.compile(rb"l.{32}")  # about five words. Shorter ones recur by chance
_SAMPLED, _FEWEST_SHARED = 12, 3


def boilerplate_of(sample: list[bytes]) -> frozenset[bytes]:
    """Return the lines of menus and footers, which would make all short pages alike."""
    counts = Counter(line for text in sample for line in set(text.split(b"\n")))
    return frozenset(line for line, count in counts.items() if count >= max(5, 0.3 * len(sample)))


def own_part(text: bytes, boilerplate: frozenset[bytes]) -> bytes:
    return b" ".join(filterfalse(boilerplate.__contains__, text.split(b"\n")))


def suspects(texts: Iterable[tuple[int, bytes]]) -> list[int]:
    """Return the ids of the texts that share passages with others. This costs far less than their shingles."""
    samples: dict[int, array[int]] = {}
    seen: set[int] = set()
    repeated: set[int] = set()
    for id, text in texts:
        sample = sorted(map(crc32, _PASSAGE.findall(text.translate(_MARKS))))[:_SAMPLED]
        repeated |= seen.intersection(sample)
        seen.update(sample)
        samples[id] = array("I", sample)
    # A text with few passages can't be cleared by them.
    return [
        id
        for id, sample in samples.items()
        if len(sample) < _SAMPLED or sum(map(repeated.__contains__, sample)) >= _FEWEST_SHARED
    ]


def shingles(data: bytes) -> set[int]:
    for mark in () if data.isascii() else _WORD_ENDS:
        data = data.replace(mark, b" ")
    words = list(map(crc32, data.split()))  # unlike hash(), the same in every process
    return set(map(hash, zip(words, words[1:], words[2:], strict=False)))


def near_copies(ids: Iterable[int], shingles_of: Callable[[int], set[int]]) -> Iterator[tuple[int, int, float]]:
    """Yield each text that resembles an earlier one, that one, and how closely. Candidates come from min-hashes."""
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
