"""Pages that cost a site more than most: searches, exports, and kinds of URL that are far slower than its others.

They go last, one at a time, and with a longer delay.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache

from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row
from sitecrawler.urls import origin_of, split

HEAVY_DELAY_FACTOR = 5

_SEARCH_OR_EXPORT = re.compile(
    r"[?&](?:q|s|query|search|search_?(?:term|word|query)|keywords?|kw)=[^&]"
    r"|[?&](?:export|(?:format|output|type|action)=(?:csv|tsv|xlsx?|export))(?![a-z])"
    r"|/(?:search|kensaku)(?:\.\w+)?/?\?|/search/."
    r"|/export(?:\.(?:php|cgi|aspx?|jsp|do|xml|json))?(?:/?\?|$)|\.(?:csv|tsv|xlsx?)(?:\?|$)",
    re.IGNORECASE,
)
_SAMPLES, _SLOW_SECONDS, _SLOW_RATIO = 3, 0.5, 3
_MAX_FAMILIES = 1000
_NUMBERED_SEGMENT = re.compile(r"(?<![^/])[^/\d]*+\d[^/]*")
_ESCAPES = re.compile(r"(?:%[0-9A-F]{2})+")


@lru_cache(maxsize=2048)  # asked when a URL is queued, handed out and rescheduled
def looks_heavy(url: str) -> bool:
    return bool(_SEARCH_OR_EXPORT.search(url, len(origin_of(url))))


def speed_family(url: str) -> str:
    """Name the family of URLs that the same piece of server code probably answers."""
    _, _, path, query = split(url)
    folder = path.rpartition("/")[0]
    return _shape_of(path) + "?" if query else _shape_of(folder + "/*" if folder else path)


def _shape_of(path: str) -> str:
    """Return the path with a star for each segment that holds a number."""
    return _NUMBERED_SEGMENT.sub("*", _ESCAPES.sub("~", path))


@dataclass
class Speeds:
    """One host's answer times, by family."""

    _families: dict[str, tuple[int, float]] = field(default_factory=dict)

    def is_slow_after(self, family: str, seconds: float) -> bool | None:
        """Count an answer, and return whether its family is slow, or None while there are too few to judge by."""
        count, mean = self._families.pop(family, (0, 0.0))
        count += 1
        mean += (seconds - mean) / min(count, 5)
        if len(self._families) >= _MAX_FAMILIES:
            del self._families[next(iter(self._families))]
        slow = mean > _SLOW_SECONDS and any(mean > _SLOW_RATIO * other for _, other in self._families.values())
        self._families[family] = count, mean
        return slow if count >= _SAMPLES else None


class Costs:
    """Remembers which kinds of page each site is slow to make."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._speeds: dict[int, Speeds] = defaultdict(Speeds)
        self._slow: dict[int, set[str]] = defaultdict(set)
        for site, family in db.execute("SELECT site, pattern FROM patterns WHERE topic = 'slow' AND score"):
            self._slow[site].add(family)

    def is_heavy(self, row: Row) -> bool:
        slow = self._slow[row.site]
        return looks_heavy(row.url) or (bool(slow) and speed_family(row.url) in slow)

    def note_speed(self, row: Row, seconds: float) -> bool:
        """Return whether this answer has changed the verdict on its kind."""
        family, slow = speed_family(row.url), self._slow[row.site]
        is_slow = self._speeds[row.site].is_slow_after(family, seconds)
        if is_slow in (None, family in slow):
            return False
        slow ^= {family}
        self._db.execute("INSERT OR REPLACE INTO patterns VALUES (?, 'slow', ?, ?)", (row.site, family, is_slow))
        return True
