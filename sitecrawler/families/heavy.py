"""Pages that cost a site more than most."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from sitecrawler.families.shapes import shape_of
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


@lru_cache(maxsize=2048)  # asked when a URL is queued, handed out and rescheduled
def looks_heavy(url: str) -> bool:
    return bool(_SEARCH_OR_EXPORT.search(url, len(origin_of(url))))


def speed_family(url: str) -> str:
    """Name the family of URLs that the same piece of server code probably answers."""
    _, _, path, query = split(url)
    folder = path.rpartition("/")[0]
    return shape_of(path) + "?" if query else shape_of(folder + "/*" if folder else path)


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
