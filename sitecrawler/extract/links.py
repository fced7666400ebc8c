"""Turning a document's hrefs into links."""

import re
from functools import lru_cache

from sitecrawler.extract.values import Link
from sitecrawler.urls import MAX_URL_LENGTH, WEB_SCHEMES, resolve

MAX_LINKS = 50_000
MAX_ANCHOR = 200
MARKDOWN_SCHEMES = (*WEB_SCHEMES, "mailto:", "tel:")  # a link with another one is written as text

_NOT_A_PLACE = re.compile(r"(?:mailto|tel|fax|sms|javascript|data|about|blob):")
_NEEDS_WHOLE_BASE = re.compile(r"[\x00-\x20]*(?:https?:)?[\x00-\x20]*(?:[?#]|$)", re.IGNORECASE)
_MAX_KEPT_HREF = 65536
_MAX_CACHED = 400
# A base is copied into every relative link. Each may gain this many characters, and all together this many more.
_USUAL_BASE, _MAX_GAINED = 256, 2_000_000


@lru_cache(maxsize=8192)
def _resolve_in_folder(href: str, folder: str, encoding: str) -> str | None:
    return None if _NEEDS_WHOLE_BASE.match(href) else resolve(href, folder, encoding)


def is_followed(rels: list[str], hreflang: str | None) -> bool:
    """Whether a <link> or a Link header names a translation or a neighbour in a series."""
    if "nofollow" in rels:
        return False
    return "next" in rels or "prev" in rels or "previous" in rels or ("alternate" in rels and bool(hreflang))


def _shortened(base: str) -> str:
    """Cut an overlong base so that links which keep its long part stay too long, and the others do not change."""
    base = base.partition("#")[0]
    has_long_folder = base.partition("?")[0].rfind("/") > MAX_URL_LENGTH
    return base[: MAX_URL_LENGTH + 1] + ("/" if has_long_folder else "")


class Resolver:
    """Resolves one document's hrefs against its base, at a bounded cost."""

    def __init__(self, base: str, encoding: str = "utf-8") -> None:
        self.has_dropped = False  # some links, because the base made them too long
        self._base = base = _shortened(base) if len(base) > MAX_URL_LENGTH else base
        self._has_long_base = len(base) > _USUAL_BASE
        self._left_to_gain = _MAX_GAINED
        self._resolved: dict[str, str | None] = {}
        self._encoding = encoding
        # Most hrefs depend only on the folder, so a site's pages share the cache.
        plain = base.partition("#")[0].partition("?")[0]
        self._folder = plain[: plain.rfind("/") + 1] if plain.count("/") > 2 else base
        self._room = _MAX_CACHED - len(self._folder)

    def resolve(self, href: str) -> str | None:
        """Return the URL, None if the href makes none, or "" if it is dropped because the base is too long."""
        if self._has_long_base:
            if href not in self._resolved:
                self._resolved[href] = self._resolve_sparingly(href)
            return self._resolved[href]
        url = _resolve_in_folder(href, self._folder, self._encoding) if len(href) < self._room else None
        return url or resolve(href[:_MAX_KEPT_HREF], self._base, self._encoding)

    def _resolve_sparingly(self, href: str) -> str | None:
        url = resolve(href[:_MAX_KEPT_HREF], self._base, self._encoding)
        if url and (gain := len(url) - len(href) - _USUAL_BASE) > 0:
            if gain > self._left_to_gain:
                self.has_dropped = True
                return ""
            self._left_to_gain -= gain
        return url

    def web_url(self, href: str | None) -> str | None:
        url = self.resolve(href) if href and href.strip() else None
        return url if url and url.startswith(WEB_SCHEMES) else None

    def web_urls(self, hrefs: list[str]) -> tuple[str, ...]:
        return tuple(filter(None, map(self.web_url, list(dict.fromkeys(hrefs))[:MAX_LINKS]))) if hrefs else ()

    def pages(self, hrefs: list[str]) -> tuple[str, ...]:
        """Return the URLs less their fragments, each once."""
        urls = [self.web_url(href.partition("#")[0]) for href in hrefs[:MAX_LINKS]]
        return tuple(filter(None, dict.fromkeys(urls)))

    def link(self, href: str, anchor: str | None, nofollow: bool = False) -> Link | None:
        """Make a Link, or return None for mailto: and its like, which lead to no page."""
        url = self.resolve(href)
        anchor = " ".join(anchor.split())[:MAX_ANCHOR] if anchor else None
        if url and url.startswith(WEB_SCHEMES):
            return Link(url, anchor or None, nofollow)
        if url == "" or (url and _NOT_A_PLACE.match(url)):
            return None
        return Link(href[:_MAX_KEPT_HREF], anchor or None, nofollow, usable=False)
