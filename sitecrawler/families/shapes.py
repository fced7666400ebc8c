"""The shapes of endless URL spaces. A family is judged by what it gives, never by its size."""

import re
from collections import Counter
from collections.abc import Iterable, Set
from itertools import islice
from typing import NamedTuple

from sitecrawler.codes import Provenance
from sitecrawler.urls import split

#: Fetches in a row without new content that close a family.
REPETITION_LIMIT = 50
#: The family of everything that is found only on a copy of the page above it.
ECHOES = "echoes"

_REAL_REPEATS = 5
_MANY_PARAMETERS, _MANY_FILTERS = 4, 4
_NUMBERED_SEGMENT = re.compile(r"(?<![^/])[^/\d]*+\d[^/]*")
_NUMBER = re.compile(r"\d+")
_ESCAPES = re.compile(r"(?:%[0-9A-F]{2})+")
_DATE = re.compile(r"(?<!\d)[12]\d{3}[-/]?[01]?\d(?:[-/]?[0-3]?\d)?(?!\d)|[?&](?:date|day|month|year|ymd?)=")
_REPEATED_BLOCK = re.compile(r"((?:/[^/]+){1,6}?)\1\1(?:/|$)")
_REPEATED_NUMBER = re.compile(r"(/\d+)\1{6}")


def shape_of(path: str) -> str:
    """Return the path with a star for each segment that holds a number."""
    return _NUMBERED_SEGMENT.sub("*", _ESCAPES.sub("~", path))


def param_names(url: str) -> list[str]:
    query = url.partition("?")[2]
    return [pair.partition("=")[0] for pair in query.split("&")] if query else []


def families_of(url: str) -> list[str]:
    """Return the patterns that a URL belongs to, narrowest first."""
    _, _, path, query = split(url)
    shape = shape_of(path)
    names = sorted({_NUMBER.sub("#", name) for name in param_names(url)})
    families = [f"{shape or '/'}?{'&'.join(names)}" if names else shape or "/"]
    if _combines_filters(query):
        families.append(f"{shape or '/'}?…")
    if _has_a_folder_family(path):
        families.append(f"/{shape.split('/')[1]}/…")
    return families


def _has_a_folder_family(path: str) -> bool:
    return path.count("/") >= 3 and "." not in path.rpartition("/")[2]


def _combines_filters(query: str) -> bool:
    return "&" in query or "," in query or "%2C" in query


def is_filtered(url: str, links: Iterable[str]) -> bool:
    """Whether it is one of the countless ways to reshuffle a list: it has, or offers to add, many parameters."""
    path, mark, query = url.partition("?")
    if not mark:
        return False
    longer = (
        link for link in links if link.count("&") > query.count("&") and link.partition("?")[0].rstrip("/") == path
    )
    return len(param_names(url)) >= _MANY_PARAMETERS or len(list(islice(longer, _MANY_FILTERS))) == _MANY_FILTERS


def stands_alone(url: str) -> bool:
    """Whether it is the only URL of its families, which then can't be endless."""
    _, _, path, query = split(url)
    return not (query or _has_a_folder_family(path) or "%" in path or _NUMBER.search(path)) and most_repeats(url) <= 1


def grows_from(url: str, parent_url: str) -> bool:
    """Whether its path is longer than its parent's and keeps all of the parent's folders."""
    path, parent_path = split(url)[2], split(parent_url)[2]
    return len(path) > len(parent_path) and set(parent_path.split("/")[:-1]) <= set(path.split("/"))


def families_charged(url: str, parent_url: str) -> list[str]:
    """List the families that a page without new content counts against. A folder pays only for growing paths."""
    grows = grows_from(url, parent_url) and url.count("/") > parent_url.count("/")
    return [family for family in families_of(url) if grows or not family.endswith("/…")]


def is_suspect(url: str, provenance: int) -> bool:
    """Whether its family's record may decide for this URL. A thin catalogue under thin lists is safe."""
    if provenance != Provenance.REPETITIVE:
        return provenance > Provenance.REPETITIVE
    _, _, path, query = split(url)
    return _combines_filters(query) or bool(_DATE.search(path + query))


def most_repeats(url: str) -> int:
    """Count how often the commonest word occurs among a path's segments."""
    words = [segment for segment in split(url)[2].split("/") if segment and not segment.isdigit()]
    return min(len(words), 1) if len(set(words)) == len(words) else max(Counter(words).values())


def repeats_itself(url: str, provenance: int) -> bool:
    """Whether the path is like /help/faq/help/faq/help/faq, which a relative link on a catch-all page makes.

    Real folders repeat too, as in /django/django/django, so a few repeats count only below a copy of the page above.
    """
    if url.count("/") < 5:
        return False
    repeats, path = most_repeats(url), split(url)[2]
    if provenance != Provenance.ECHO:
        return repeats > _REAL_REPEATS or bool(_REPEATED_NUMBER.search(path))
    return repeats >= 4 or bool((_REPEATED_BLOCK if repeats == 3 else _REPEATED_NUMBER).search(path))


def is_trap(url: str, provenance: int, closed: Set[str]) -> bool:
    """Whether to skip an unfetched URL. `closed` are its site's families that have stopped giving anything new."""
    if provenance != Provenance.LISTED and repeats_itself(url, provenance):
        return True
    if not closed:
        return False
    if provenance == Provenance.ECHO and ECHOES in closed:
        return True
    return is_suspect(url, provenance) and not closed.isdisjoint(families_of(url))


class Repetition(NamedTuple):
    link_provenance: Provenance  # what the page's links inherit
    points: dict[str, int]  # against each family


def after_repetition(url: str, provenance: int, parent_url: str, is_copy_of_parent: bool) -> Repetition:
    """Decide what a page that said nothing new passes on to its links, and costs its families."""
    points = dict.fromkeys(families_charged(url, parent_url), 1) if is_suspect(url, provenance) else {}
    if is_copy_of_parent and grows_from(url, parent_url):
        if provenance == Provenance.ECHO and most_repeats(url) > 1:
            points[ECHOES] = REPETITION_LIMIT  # one such page is proof
        return Repetition(Provenance.ECHO, points)
    is_first = provenance <= Provenance.NOVEL
    return Repetition(Provenance.REPETITIVE if is_first else Provenance.TWICE_REPETITIVE, points)


def describe_trap(url: str) -> str:
    if most_repeats(url) > 1:
        return f"/{split(url)[2].split('/')[1]}/… (repeating path)"
    families = families_of(url)
    return next((family for family in families if family.endswith("?…")), families[0])
