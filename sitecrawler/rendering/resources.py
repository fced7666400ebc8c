"""What pages load, fetched by our own downloader and shared through a bounded cache."""

import asyncio
from collections.abc import Mapping
from operator import itemgetter
from typing import NamedTuple

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers
from scrapy.http.request import NO_CALLBACK

from sitecrawler.codes import MAX_REDIRECTS, Reason, is_overloaded
from sitecrawler.download.faults import Postponed, describe
from sitecrawler.download.options import Purpose, RequestOptions
from sitecrawler.download.redirects import download_following
from sitecrawler.download.state import RequestState
from sitecrawler.units import KB, MB
from sitecrawler.urls import host_of, origin_of, split

CACHE_BYTES = 64 * MB
_ENTRY_BYTES = 2 * KB
_OURS_TO_SAY = (
    "cookie",
    "user-agent",
    "host",
    "accept-encoding",
    "accept-language",
    "referer",
    "sec-",
    "proxy-",
    "if-",
)
_HELD_BACK = ("set-cookie", "content-length", "content-encoding", "transfer-encoding", "connection", "www-authenticate")


class Resource(NamedTuple):
    status: int | None = None  # None if there is no answer
    headers: Mapping[str, str] = {}
    body: bytes = b""
    is_cut: bool = False
    refusal: Reason | None = None

    @property
    def has_failed(self) -> bool:
        """Whether it has failed in a way that a later try may mend."""
        return is_overloaded(self.status) if self.status else self.refusal not in (Reason.ROBOTS_TXT, Reason.IGNORED)


class Key(NamedTuple):
    site: str  # what one site may reach, another may not
    url: str
    headers: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, site: str, url: str, headers: Mapping[str, str]) -> "Key":
        kept = (pair for pair in headers.items() if not pair[0].startswith(_OURS_TO_SAY))
        return cls(site, "".join(split(url)), tuple(sorted(kept)))


class Resources:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._cache: LRUCache[Key, tuple[Resource, int]] = LRUCache(CACHE_BYTES, getsizeof=itemgetter(1))
        self._downloads: dict[Key, asyncio.Task[Resource]] = {}
        self._requests: dict[Key, Request] = {}

    def cached(self, key: Key) -> Resource | None:
        return self._cache[key][0] if key in self._cache else None

    async def get(self, key: Key) -> Resource:
        if found := self.cached(key):
            return found
        if key not in self._downloads:
            self._downloads[key] = asyncio.create_task(self._fetch(key))
        return await asyncio.shield(self._downloads[key])

    def is_on_the_wire(self, key: Key) -> bool:
        """Whether its request has started, and no longer waits for its turn."""
        return key in self._requests and RequestState.of(self._requests[key]).started_at is not None

    async def _fetch(self, key: Key) -> Resource:
        try:
            resource = await self._download(key)
        except Postponed:
            resource = Resource()
        except Exception as error:
            resource = Resource(refusal=describe(error)[0])
        finally:
            del self._downloads[key]
            self._requests.pop(key, None)
        if resource.status and not resource.has_failed and (size := _size(key, resource)) <= CACHE_BYTES:
            self._cache[key] = resource, size
        return resource

    async def _download(self, key: Key) -> Resource:
        meta = {**RequestOptions(Purpose.RESOURCE, named_by=key.site).meta(), "dont_merge_cookies": True}

        def request_for(url: str) -> Request:
            # A script's credentials don't follow a redirect to another origin.
            is_same_origin = origin_of(url) == origin_of(key.url)
            headers = [pair for pair in key.headers if pair[0] != "authorization" or is_same_origin]
            self._requests[key] = Request(
                url, NO_CALLBACK, headers=headers, meta={**meta, "download_slot": host_of(url)}
            )
            self._crawler.stats.inc_value("sitecrawler/render/requests")
            return self._requests[key]

        response = await download_following(self._crawler, key.url, request_for, MAX_REDIRECTS)
        if response is None:
            return Resource(502)
        passed = _passed_on(response.headers)
        passed.setdefault("access-control-allow-origin", origin_of(response.url))  # or Playwright would allow anyone
        return Resource(response.status, passed, response.body, "truncated" in response.flags)


def _passed_on(headers: Headers) -> dict[str, str]:
    pairs = ((name.decode("latin-1").lower(), b", ".join(values).decode("latin-1")) for name, values in headers.items())
    return {name: value for name, value in pairs if name not in _HELD_BACK and value.isascii() and value.isprintable()}


def _size(key: Key, resource: Resource) -> int:
    return len(resource.body) + len(str((key, resource.headers))) + _ENTRY_BYTES
