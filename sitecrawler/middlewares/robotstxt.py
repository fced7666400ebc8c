"""robots.txt (RFC 9309): no request leaves before its origin's rules are known."""

import asyncio
import logging
import time
from collections import defaultdict
from dataclasses import dataclass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http.request import NO_CALLBACK

from sitecrawler.middlewares.commons import (
    Middleware,
    NotNow,
    Refused,
    is_closing,
    location_of,
    robots_loaded,
    web_host,
)
from sitecrawler.middlewares.faults import Fault, describe
from sitecrawler.middlewares.manners import Wanted, Wishes
from sitecrawler.policy.codes import REDIRECT_STATUSES, Reason, is_overloaded
from sitecrawler.policy.directives import Directives
from sitecrawler.policy.robots import MAX_ROBOTS_AGE, MAX_ROBOTS_REDIRECTS, Robots, RobotsFile
from sitecrawler.policy.units import HOUR, MINUTE, format_duration
from sitecrawler.policy.urls import WEB_SCHEMES, host_of, origin_of, resolve, split

logger = logging.getLogger(__name__)

_TRIES = 3
_LONGEST_WAIT = 8.0  # between its tries and hops, so that a dead site fails soon


@dataclass(frozen=True)
class _Known:
    expires_at: float
    robots: Robots | None = None
    file: RobotsFile | None = None
    fault: tuple[Reason, str] = (Reason.ROBOTS_UNAVAILABLE, "")


class RobotsTxtMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.manners.obey_robots:
            raise NotConfigured
        self._known: dict[str, _Known] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt") or not web_host(request):
            return
        origin = origin_of(request.url)
        known = self._fresh(origin)
        if known is None:
            async with self._locks[origin]:
                known = self._known[origin] = self._fresh(origin) or await self._load(origin, request)
        if known.robots is None:
            cause, detail = known.fault
            if cause == Reason.PRIVATE_ADDRESS:
                raise Refused(cause, detail)
            raise Refused(Reason.ROBOTS_UNAVAILABLE, f"could not read {origin}/robots.txt: {detail}", cause)
        if not known.robots.allows(request.url):
            self.count("refused/robots_txt")
            raise Refused(Reason.ROBOTS_TXT)
        if known.robots.noindex_line(request.url):
            self.commons.trip(request).directives = Directives(noindex=True)

    def _fresh(self, origin: str) -> _Known | None:
        known = self._known.get(origin)
        return known if known and known.expires_at > time.time() else None

    async def _load(self, origin: str, request: Request) -> _Known:
        host = host_of(origin)
        gate = self.commons.gate(host)
        last_start = gate.last_start
        try:
            file = RobotsFile(origin, await self._download_patiently(origin, request), time.time())
            lifetime = MAX_ROBOTS_AGE
        except (Fault, Refused) as fault:
            saved = (origin in self._known and self._known[origin].file) or self.commons.saved_robots(origin)
            if not saved:
                if Wishes.of(request).wanted is Wanted.ANYTHING:  # our own crawl reports this itself
                    logger.warning("Not crawling %s for now: its robots.txt gave %s", origin, fault)
                return _Known(time.time() + 5 * MINUTE, fault=describe(fault))
            logger.warning("Using the last good copy of %s/robots.txt: %s", origin, fault)
            file, lifetime = saved, HOUR
        robots = Robots(file.body, self.manners.agent)
        twin = self._known.get(("https://" if origin.startswith("http:") else "http://") + host)
        gate.crawl_delay = max(robots.crawl_delay, twin.robots.crawl_delay if twin and twin.robots else 0)
        if robots.asked_delay > robots.crawl_delay:
            logger.warning("%s asks for an absurd Crawl-delay; using %s", host, format_duration(robots.crawl_delay))
        if gate.crawl_delay > self.manners.max_wait:
            gate.last_start = last_start  # or every run would spend its only turn on robots.txt
        self.crawler.signals.send_catch_log(robots_loaded, file=file, robots=robots)
        return _Known(time.time() + lifetime, robots, file)

    async def _download_patiently(self, origin: str, request: Request) -> bytes:
        fault: Fault | None = None
        for _ in range(_TRIES):
            if fault:
                await asyncio.sleep(1)
            try:
                return await self._download(origin, request)
            except Refused:
                raise
            except NotNow as error:
                if is_closing(self.crawler):
                    raise
                raise fault or Fault(Reason.ROBOTS_UNAVAILABLE, str(error)) from None
            except Exception as error:
                reason, detail = describe(error)
                fault = Fault(reason, detail if reason == Reason.HTTP_ERROR else f"{reason}: {detail}")
        assert fault
        raise fault

    async def _download(self, origin: str, request: Request) -> bytes:
        wishes = Wishes(
            Wanted.ROBOTS,
            patience=_LONGEST_WAIT + 2 * self.commons.gate(host_of(origin)).delay,
            most_gap=_LONGEST_WAIT / 2,
            named_by=Wishes.of(request).named_by or host_of(origin),
        )
        meta = {**wishes.meta(), "dont_obey_robotstxt": True}
        if "proxy" in request.meta:
            meta["proxy"] = request.meta["proxy"]
        url: str | None = origin + "/robots.txt"
        for _ in range(MAX_ROBOTS_REDIRECTS + 1):
            if not url or not url.startswith(WEB_SCHEMES):
                break
            self.count("robotstxt/requests")
            response = await self.crawler.engine.download_async(
                Request("".join(split(url)), NO_CALLBACK, meta=meta, dont_filter=True)
            )
            if is_overloaded(response.status):
                raise Fault(Reason.HTTP_ERROR, f"HTTP {response.status}")
            if response.status not in REDIRECT_STATUSES:
                return response.body if 200 <= response.status < 300 else b""
            location = location_of(response.headers.get(b"Location"))
            url = location and resolve(location, url)
        return b""  # section 2.3.1.2: as if there were no file
