"""The one clock: no request starts before its host's turn."""

import asyncio
from contextlib import suppress
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, DownloadTimeoutError
from scrapy.http import Response

from sitecrawler import clock
from sitecrawler.download.faults import OwnTrouble
from sitecrawler.download.names import Names
from sitecrawler.download.options import RequestOptions
from sitecrawler.download.paces import HostPaces
from sitecrawler.download.state import RequestState, web_host
from sitecrawler.engine import is_downloading
from sitecrawler.middlewares import Middleware
from sitecrawler.policy.pace import HostPace, ServerPace
from sitecrawler.urls import name_of

SENT_AT = "sitecrawler_sent_at"  # meta: when the handler wrote the request
_HELD_UP = 0.5  # seconds


class _Slot(NamedTuple):
    pace: HostPace
    line: asyncio.Lock
    places: asyncio.Semaphore


class PaceMiddleware(Middleware):
    """Holds each request until its host has a free place and its gap has passed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._paces = HostPaces.of(crawler)
        self._slots: dict[str, _Slot] = {}
        self._active: dict[Request, _Slot] = {}

    async def process_request(self, request: Request) -> Request | None:
        host = web_host(request)
        if host is None:
            return None
        if (slot := self._slots.get(host)) is None:
            pace = self._paces.get(host)
            slot = self._slots[host] = _Slot(pace, asyncio.Lock(), asyncio.Semaphore(pace.concurrency))
        pace, options = slot.pace, RequestOptions.of(request)
        async with slot.line:
            if pace.server is None and pace.delay and pace.heeds_crawl_delay and not request.meta.get("proxy"):
                pace.server = await self._server_of(host)
            await self._take_place(slot)
            self._active[request] = slot
            # Scrapy gives each download a task. Another middleware can end it without calling us again.
            if task := asyncio.current_task():
                task.add_done_callback(lambda _: self._leave(request, None))
            if returned := await self._paces.wait(
                request, host, lambda: pace.ready_at(options.min_gap, options.max_gap)
            ):
                return returned
            now = RequestState.of(request).started_at = clock.now()
            pace.start(now)
        return None

    async def _server_of(self, host: str) -> ServerPace | None:
        names, name = Names.of(self.crawler), name_of(host)
        if memory := self._paces.memory:
            with suppress(CannotResolveHostError, OwnTrouble):  # the handler will meet that too, and report it
                addresses = names.known(name) or await names.resolve(name)
                return memory.server_at(min(addresses.listed.split(",")))
        return None

    async def _take_place(self, slot: _Slot) -> None:
        """Wait for a place. A request that a later middleware holds up loses its own: it may be waiting for us."""
        while slot.places.locked():
            with suppress(TimeoutError):
                async with asyncio.timeout(_HELD_UP):
                    await slot.places.acquire()
                    return
            for holder in [request for request, its in self._active.items() if its is slot]:
                if not is_downloading(self.crawler, holder):
                    self._leave(holder, None)
        await slot.places.acquire()

    def process_response(self, request: Request, response: Response) -> Response:
        self._leave(request, request.meta.get("download_latency"))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        started_at, latency = RequestState.of(request).started_at, None
        if started_at and isinstance(exception, DownloadTimeoutError):
            latency = request.meta.get("download_latency", clock.now() - started_at)
        self._leave(request, latency)

    def _leave(self, request: Request, latency: float | None) -> None:
        slot = self._active.pop(request, None)
        if slot is None:
            return
        slot.places.release()
        RequestState.of(request).ended_at = clock.now()
        pace = slot.pace
        pace.sent(request.meta.pop(SENT_AT, 0.0))
        if latency is not None:
            pace.answered(latency)
        # AutoThrottle sets this delay. A request that also waited for it could start too close to the next one.
        if scrapys := self.crawler.engine.downloader.slots.get(request.meta.get("download_slot", "")):
            pace.set_throttle(scrapys.delay * (1 + scrapys.jitter))
