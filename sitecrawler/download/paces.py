"""Each host's pace, and waiting for it."""

import asyncio
import logging
from collections.abc import Callable
from typing import Protocol

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from sitecrawler import clock
from sitecrawler.download.faults import STOPPING, Postponed
from sitecrawler.download.options import PolitenessSettings, Purpose, RequestOptions
from sitecrawler.download.state import PerCrawler
from sitecrawler.engine import is_closing
from sitecrawler.policy.pace import HostPace, ServerPace
from sitecrawler.policy.robots import RobotsFile
from sitecrawler.units import format_duration
from sitecrawler.urls import name_of

logger = logging.getLogger(__name__)

_NAP = 0.25  # how soon a sleeper notices that the crawl is closing


class HostMemory(Protocol):
    """What our own crawl knows of hosts, from run to run. The frontier is one."""

    def pace_of(self, host: str) -> HostPace: ...

    def server_at(self, address: str) -> ServerPace: ...

    def last_robots(self, origin: str) -> RobotsFile | None: ...


class HostPaces(PerCrawler):
    """Gives the middlewares each host's pace, and lets a request wait for its turn."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # A run sets these two. For other spiders a pace comes from Scrapy's settings, and ends with the process.
        self.memory: HostMemory | None = None
        self.save_pauses: Callable[[], object] = lambda: None
        self._paces: dict[str, HostPace] = {}
        self._max_wait = PolitenessSettings.of(crawler.settings).max_wait
        self._warned: set[str] = set()

    def get(self, host: str) -> HostPace:
        if self.memory:
            return self.memory.pace_of(host)
        if host not in self._paces:
            settings = self.crawler.settings
            slot = settings.getdict("DOWNLOAD_SLOTS").get(name_of(host), {})
            self._paces[host] = HostPace(
                delay=slot.get("delay", settings.getfloat("DOWNLOAD_DELAY")),
                concurrency=slot.get("concurrency", settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")),
            )
        return self._paces[host]

    async def wait(self, request: Request, host: str, ready_at: Callable[[], float]) -> Request | None:
        """Sleep until that moment, which may move meanwhile. A request that is returned goes back to the scheduler."""
        pace, options = self.get(host), RequestOptions.of(request)
        max_wait = self._max_wait + 2 * pace.delay if options.max_wait is None else options.max_wait
        while not is_closing(self.crawler):
            now = clock.now()
            wait = ready_at() - now
            if wait <= 0:
                return None
            if wait > max_wait:
                message = f"{host} must rest for {format_duration(wait)} ({pace.why_waiting(now)})"
                if options.purpose is Purpose.FOREIGN:
                    self._report_drop(host, message)
                raise Postponed(message)
            await asyncio.sleep(min(wait, _NAP))
        if options.purpose is Purpose.FOREIGN and request.callback is not NO_CALLBACK:
            return request.replace(dont_filter=True)  # for JOBDIR to keep
        raise Postponed(STOPPING)

    def _report_drop(self, host: str, message: str) -> None:
        self.crawler.stats.inc_value("sitecrawler/refused/max_wait")
        if host not in self._warned:
            self._warned.add(host)
            logger.warning("Dropping requests: %s, beyond SITECRAWLER_MAX_WAIT", message)
