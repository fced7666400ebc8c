"""Paths that grow without end, as a relative link on a catch-all page makes them."""

import re
from collections import Counter

from sitecrawler.codes import Provenance
from sitecrawler.urls import split

_REAL_REPEATS = 5
_REPEATED_BLOCK = re.compile(r"((?:/[^/]+){1,6}?)\1\1(?:/|$)")
_REPEATED_NUMBER = re.compile(r"(/\d+)\1{6}")


def grows_from(url: str, parent_url: str) -> bool:
    """Whether its path is longer than its parent's and keeps all of the parent's folders."""
    path, parent_path = split(url)[2], split(parent_url)[2]
    return len(path) > len(parent_path) and set(parent_path.split("/")[:-1]) <= set(path.split("/"))


def most_repeats(url: str) -> int:
    """Count how often the commonest word occurs among a path's segments."""
    words = [segment for segment in split(url)[2].split("/") if segment and not segment.isdigit()]
    return min(len(words), 1) if len(set(words)) == len(words) else max(Counter(words).values())


def repeats_itself(url: str, provenance: int) -> bool:
    """Whether the path is like /help/faq/help/faq/help/faq.

    Real folders repeat too, as in /django/django/django, so a few repeats count only below a copy of the page above.
    """
    if url.count("/") < 5 or provenance == Provenance.LISTED:
        return False
    repeats, path = most_repeats(url), split(url)[2]
    if provenance != Provenance.ECHO:
        return repeats > _REAL_REPEATS or bool(_REPEATED_NUMBER.search(path))
    return repeats >= 4 or bool((_REPEATED_BLOCK if repeats == 3 else _REPEATED_NUMBER).search(path))
