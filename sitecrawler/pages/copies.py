"""What each page contributes to the choice of originals and copies. The view `pages` makes the choice.

A careless template names one canonical on every page. So the view ignores a canonical with another title if it is a
seed, or if five pages name it.
"""

import re

from sitecrawler.extract.values import Page
from sitecrawler.pages.changes import digest_of
from sitecrawler.pages.ticks import without_ticks
from sitecrawler.urls import host_of, split

_HOME = re.compile(r"/?(?:(?:index|default|home|top)(?:\.\w+)?)?", re.IGNORECASE)


def text_digest(url: str, page: Page) -> bytes:
    """Return a digest that is the same for two pages of one site with the same title and main text."""
    return digest_of(f"{host_of(url).removeprefix('www.')}\n{page.title}\n{without_ticks(page.judged_text)}")


def claimed_original(url: str, canonical: str | None) -> str | None:
    """Return the canonical, unless it is the page itself, or the home page that a careless template always names."""
    if canonical is None or canonical == url:
        return None
    is_careless = _HOME.fullmatch(split(canonical)[2]) and not _HOME.fullmatch(split(url)[2])
    return None if is_careless else canonical


def preference(url: str, canonical: str | None) -> bytes:
    """Return a key that sorts the original of equal pages first: its own canonical, then the shortest URL."""
    claim = 0 if canonical == url else 2 if claimed_original(url, canonical) else 1
    return bytes([claim]) + len(url).to_bytes(2) + url.encode()[-8:]
