"""The one clock: no request starts before its host's gate opens."""

import asyncio
import logging
import random
import time
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from sitecrawler.middlewares.commons import SENT_AT, Middleware, NotNow, is_closing, web_host
from sitecrawler.middlewares.manners import Wanted, Wishes
from sitecrawler.policy.pace import HostPace
from sitecrawler.policy.units import format_duration

logger = logging.getLogger(__name__)

_JITTER = (0.005, 0.02)
_NAP = 0.25  # how soon a sleeper notices that the crawl is closing


class _Turnstile:
    def __init__(self, gate: HostPace) -> None:
        self.gate = gate
        self.own_delay = gate.delay
        self.line = asyncio.Lock()
        self.seats = asyncio.Semaphore(gate.concurrency)
        self.has_warned = False


class PaceMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._turnstiles: dict[str, _Turnstile] = {}
        self._seated: WeakKeyDictionary[Request, _Turnstile] = WeakKeyDictionary()

    async def process_request(self, request: Request) -> Request | None:
        host = web_host(request)
        if host is None:
            return None
        if (turnstile := self._turnstiles.get(host)) is None:
            turnstile = self._turnstiles[host] = _Turnstile(self.commons.gate(host))
        gate, wishes = turnstile.gate, Wishes.of(request)
        async with turnstile.line:
            await turnstile.seats.acquire()
            try:
                await self._wait(host, turnstile, wishes)
            except BaseException as error:
                turnstile.seats.release()
                is_theirs = wishes.wanted is Wanted.ANYTHING and request.callback is not NO_CALLBACK
                if isinstance(error, NotNow) and is_theirs and is_closing(self.crawler):
                    return request.replace(dont_filter=True)  # back to the scheduler, for JOBDIR to keep
                raise
            gate.last_start = self.commons.trip(request).asked_at = time.time()
            gate.jitter = random.uniform(*_JITTER)
        self._seated[request] = turnstile
        return None

    async def _wait(self, host: str, turnstile: _Turnstile, wishes: Wishes) -> None:
        gate = turnstile.gate
        patience = self.manners.max_wait + 2 * gate.delay if wishes.patience is None else wishes.patience
        while not is_closing(self.crawler):
            now = time.time()
            gate.last_start = min(gate.last_start, now)  # the clock may have been set back
            wait = gate.ready_at(wishes.least_gap, wishes.most_gap) - now
            if wait <= 0:
                return
            if wait > patience:
                message = f"{host} must rest for {format_duration(wait)} ({gate.why_waiting(now)})"
                if wishes.wanted is Wanted.ANYTHING:
                    self.count("refused/max_wait")
                    if not turnstile.has_warned:
                        turnstile.has_warned = True
                        logger.warning("Dropping requests: %s, beyond SITECRAWLER_MAX_WAIT", message)
                raise NotNow(message)
            await asyncio.sleep(min(wait, _NAP))
        raise NotNow("the crawl is stopping")

    def process_response(self, request: Request, response: Response) -> Response:
        self._leave(request, request.meta.get("download_latency"))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        asked_at = self.commons.trip(request).asked_at
        timed_out = asked_at and isinstance(exception, DownloadTimeoutError)
        self._leave(request, request.meta.get("download_latency", time.time() - (asked_at or 0)) if timed_out else None)

    def _leave(self, request: Request, latency: float | None) -> None:
        turnstile = self._seated.pop(request, None)
        if turnstile is None:
            return
        turnstile.seats.release()
        self.commons.trip(request).ended_at = time.time()
        gate = turnstile.gate
        # Connecting takes time, and the server sees the gap between arrivals.
        gate.last_start = max(gate.last_start, request.meta.pop(SENT_AT, 0.0))
        if latency is not None:
            gate.answered(latency)
        # A request that also waited in Scrapy's own slot could start too close to the next one.
        if slot := self.crawler.engine.downloader.slots.get(request.meta.get("download_slot", "")):
            gate.delay = max(turnstile.own_delay, slot.delay * (1 + slot.jitter))
