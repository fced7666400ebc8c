"""What each page contributes to the choice of originals and copies. The view `pages` makes the choice."""

import re

from sitecrawler.pages.changes import digest_of
from sitecrawler.urls import host_of, split

_HOME = re.compile(r"/?(?:(?:index|default|home|top)(?:\.\w+)?)?", re.IGNORECASE)


def text_digest(url: str, title: str | None, main_text: str | None) -> bytes:
    """The same for two pages of one site with the same title and main text."""
    return digest_of(f"{host_of(url).removeprefix('www.')}\n{title}\n{main_text or ''}")


def claimed_original(url: str, canonical: str | None) -> str | None:
    """Its canonical, unless that is itself, or the home page as a careless template names it on every page."""
    if canonical is None or canonical == url:
        return None
    is_careless = _HOME.fullmatch(split(canonical)[2]) and not _HOME.fullmatch(split(url)[2])
    return None if is_careless else canonical


def preference(url: str, canonical: str | None) -> bytes:
    """Of pages with the same text, the least is the original: its own canonical, then the shortest URL."""
    claim = 0 if canonical == url else 2 if claimed_original(url, canonical) else 1
    return bytes([claim]) + len(url).to_bytes(2) + url.encode()[-8:]
