"""What pages load, fetched by our own downloader and shared through a bounded cache."""

import asyncio
from collections import OrderedDict
from collections.abc import Mapping
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers
from scrapy.http.request import NO_CALLBACK

from sitecrawler.extract.links import Resolver
from sitecrawler.middlewares.commons import Commons, Refused, location_of
from sitecrawler.middlewares.manners import Wanted, Wishes
from sitecrawler.policy.codes import REDIRECT_STATUSES, Reason, is_overloaded
from sitecrawler.policy.scope import MAX_REDIRECTS
from sitecrawler.policy.units import KB, MB
from sitecrawler.policy.urls import host_of, origin_of, split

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
        """For now; a later try may go better."""
        return is_overloaded(self.status) if self.status else self.refusal != Reason.ROBOTS_TXT


class Key(NamedTuple):
    site: str  # what one site may reach, another may not
    url: str
    headers: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, site: str, url: str, headers: Mapping[str, str]) -> "Key":
        kept = (pair for pair in headers.items() if not pair[0].startswith(_OURS_TO_SAY))
        return cls(site, "".join(split(url)), tuple(sorted(kept)))


class Resources:
    def __init__(self, crawler: Crawler, commons: Commons) -> None:
        self._crawler, self._commons = crawler, commons
        self._cache: OrderedDict[Key, Resource] = OrderedDict()
        self._cached_bytes = 0
        self._downloads: dict[Key, asyncio.Task[Resource]] = {}
        self._requests: dict[Key, Request] = {}

    def cached(self, key: Key) -> Resource | None:
        if key in self._cache:
            self._cache.move_to_end(key)
        return self._cache.get(key)

    async def get(self, key: Key) -> Resource:
        if found := self.cached(key):
            return found
        if key not in self._downloads:
            self._downloads[key] = asyncio.create_task(self._fetch(key))
        return await asyncio.shield(self._downloads[key])

    def is_on_the_wire(self, key: Key) -> bool:
        """Rather than waiting for its turn."""
        return key in self._requests and self._commons.trip(self._requests[key]).asked_at is not None

    async def _fetch(self, key: Key) -> Resource:
        try:
            resource = await self._download(key)
        except Refused as refused:
            resource = Resource(refusal=refused.reason)
        except Exception:
            resource = Resource()
        finally:
            del self._downloads[key]
            self._requests.pop(key, None)
        if resource.status and not resource.has_failed:
            self._keep(key, resource)
        return resource

    async def _download(self, key: Key) -> Resource:
        url: str | None = key.url
        meta = Wishes(Wanted.RESOURCE, named_by=key.site).meta()
        for _ in range(MAX_REDIRECTS + 1):
            if url is None:
                break
            # A script's credentials don't follow a redirect to another origin.
            headers = [
                pair for pair in key.headers if pair[0] != "authorization" or origin_of(url) == origin_of(key.url)
            ]
            request = Request(
                "".join(split(url)), NO_CALLBACK, headers=headers, meta={**meta, "download_slot": host_of(url)}
            )
            self._requests[key] = request
            response = await self._crawler.engine.download_async(request)
            self._crawler.stats.inc_value("sitecrawler/render/requests")
            if response.status not in REDIRECT_STATUSES:
                passed = _passed_on(response.headers)
                passed.setdefault("access-control-allow-origin", origin_of(url))  # or Playwright would allow anyone
                return Resource(response.status, passed, response.body, "truncated" in response.flags)
            url = Resolver(url).web_url(location_of(response.headers.get(b"Location")))
        return Resource(502)

    def _keep(self, key: Key, resource: Resource) -> None:
        self._cache[key] = resource
        self._cached_bytes += _size(key, resource)
        while self._cached_bytes > CACHE_BYTES:
            self._cached_bytes -= _size(*self._cache.popitem(last=False))


def _passed_on(headers: Headers) -> dict[str, str]:
    pairs = ((name.decode("latin-1").lower(), b", ".join(values).decode("latin-1")) for name, values in headers.items())
    return {name: value for name, value in pairs if name not in _HELD_BACK and value.isascii() and value.isprintable()}


def _size(key: Key, resource: Resource) -> int:
    return len(resource.body) + len(str((key, resource.headers))) + _ENTRY_BYTES
