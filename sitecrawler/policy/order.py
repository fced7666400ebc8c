"""Which new URLs go first."""

from zlib import crc32

from sitecrawler.urls import split

_LAST_RANK = 3
_MENU_DEPTH = 2


def rank_of(url: str, depth: int, is_listed: bool) -> int:
    """Lower goes first. Each parameter makes it likelier that a URL is one more view of some page."""
    if depth <= 1 or is_listed or "?" not in url:
        return 0
    return min(url.count("&") + 1, _LAST_RANK)


def furniture_rank(depth: int) -> float:
    """Near a seed, a menu is the way into the site. Further in, it mostly offers views of the page that it is on."""
    return 0.5 if depth > _MENU_DEPTH else 0.0


def spread_of(url: str) -> float:
    """From 0 to 1. It looks random, but is the same in every run."""
    _, _, path, query = split(url)
    return crc32(f"{path}{query}".encode()) * 2654435761 % 2**32 / 2**32  # the product scatters URLs that are alike
