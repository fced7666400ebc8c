"""What the middlewares of one crawler share, and how they speak to the outside."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response

from sitecrawler.extract.reader import Reader
from sitecrawler.items import Document
from sitecrawler.middlewares.manners import Manners
from sitecrawler.policy.codes import Reason
from sitecrawler.policy.directives import Directives
from sitecrawler.policy.pace import HostPace
from sitecrawler.policy.robots import RobotsFile
from sitecrawler.policy.urls import WEB_SCHEMES, host_of, name_of

robots_loaded = object()  # signal: file, robots
host_paused = object()  # signal: host
aborting = object()  # signal: whatever is in flight must end now

SENT_AT = "sitecrawler_sent_at"  # meta: when the handler wrote the request
PUBLIC_ONLY = "sitecrawler_public_only"  # meta: the handler must not connect to a private address


class Refused(IgnoreRequest):
    """The manners forbid this request."""

    def __init__(self, reason: Reason, detail: str | None = None, cause: Reason | None = None) -> None:
        super().__init__(f"{reason}: {detail or reason.meaning}")
        self.reason, self.detail, self.cause = reason, detail, cause


class NotNow(IgnoreRequest):
    """Its turn is too far off, or the crawl is stopping."""


@dataclass
class Trip:
    """What the middlewares learn about one request."""

    asked_at: float | None = None
    ended_at: float | None = None
    directives: Directives = Directives()  # noqa: RUF009 (it is frozen)
    document: Document | None = None
    is_read: bool = False


class Commons:
    def __init__(self, crawler: Crawler, manners: Manners) -> None:
        self.manners = manners
        self.gates: dict[str, HostPace] = {}
        self.reader = Reader(manners.max_bytes, manners.with_assets)
        self._settings = crawler.settings
        self._trips: WeakKeyDictionary[Request, Trip] = WeakKeyDictionary()
        # What earlier runs knew reaches the middlewares through these.
        self.restore_gate: Callable[[str, HostPace], None] = lambda host, gate: None
        self.saved_robots: Callable[[str], RobotsFile | None] = lambda origin: None
        _BY_CRAWLER[crawler] = self
        for signal in (signals.spider_closed, aborting):
            crawler.signals.connect(self.reader.close, signal)

    @staticmethod
    def of(crawler: Crawler) -> "Commons":
        return _BY_CRAWLER.get(crawler) or Commons(crawler, Manners.from_settings(crawler.settings))

    def gate(self, host: str) -> HostPace:
        if (gate := self.gates.get(host)) is None:
            own = self._settings.getdict("DOWNLOAD_SLOTS").get(name_of(host), {})
            gate = HostPace(own.get("delay", self.manners.delay), own.get("concurrency", self.manners.concurrency))
            self.gates[host] = gate
            self.restore_gate(host, gate)
        return gate

    def trip(self, request: Request) -> Trip:
        if (trip := self._trips.get(request)) is None:
            trip = self._trips[request] = Trip()
        return trip

    async def document(self, request: Request, response: Response) -> Document | None:
        """Parsed once, however many ask."""
        trip = self.trip(request)
        if not trip.is_read and "unread" not in response.flags:
            content_type, cut = header(response.headers, b"Content-Type"), "truncated" in response.flags
            trip.document = await self.reader.document(response.body, content_type, response.url, cut)
            trip.is_read = True
        return trip.document


_BY_CRAWLER: WeakKeyDictionary[Crawler, Commons] = WeakKeyDictionary()


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.commons = Commons.of(crawler)
        self.manners = self.commons.manners

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def count(self, name: str) -> None:
        self.crawler.stats.inc_value(f"sitecrawler/{name}")


def web_host(request: Request) -> str | None:
    """None for the other schemes that a host project may use."""
    return host_of(request.url) if request.url.startswith(WEB_SCHEMES) else None


def header(headers: Headers, name: bytes) -> str | None:
    values = headers.getlist(name)
    return values[-1].decode("latin-1") or None if values else None


def location_of(value: bytes | None) -> str | None:
    """Browsers read an address in a header as UTF-8, and pass other bytes on as they are."""
    if not value:
        return None
    try:
        return value.decode()
    except UnicodeDecodeError:
        return "".join(chr(byte) if byte < 0x80 else f"%{byte:02X}" for byte in value)


def is_closing(crawler: Crawler) -> bool:
    """Scrapy sends no signal when it starts to close, but it then backs out without being full."""
    engine = crawler.engine
    if not engine.running:
        return True
    is_full = engine.downloader.needs_backout() or bool(engine.scraper.slot and engine.scraper.slot.needs_backout())
    return engine.needs_backout() and not is_full
