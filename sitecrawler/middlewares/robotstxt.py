"""robots.txt (RFC 9309): no request leaves before its origin's rules are known."""

import asyncio
import logging
from collections import defaultdict
from typing import NamedTuple, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import RobotParser
from scrapy.signals import robots_parsed
from scrapy.utils.python import to_unicode

from sitecrawler import clock
from sitecrawler.codes import GONE_STATUSES, TRANSIENT_ERRORS, TRIES, Reason, is_overloaded
from sitecrawler.download.faults import Fault, OwnTrouble, Postponed, Refused, describe
from sitecrawler.download.headers import header, is_challenge
from sitecrawler.download.options import PolitenessSettings, Purpose, RequestOptions
from sitecrawler.download.paces import HostPaces
from sitecrawler.download.redirects import download_following
from sitecrawler.download.state import RequestState, web_host
from sitecrawler.engine import is_closing
from sitecrawler.middlewares import Middleware
from sitecrawler.middlewares.proxies import FROM_ENVIRONMENT
from sitecrawler.policy.directives import Directives
from sitecrawler.policy.robots import (
    MAX_ROBOTS_AGE,
    MAX_ROBOTS_REDIRECTS,
    Robots,
    RobotsFile,
    has_lines,
    is_something_else,
)
from sitecrawler.units import HOUR, MINUTE, format_duration
from sitecrawler.urls import host_of, origin_of

logger = logging.getLogger(__name__)

_MAX_WAIT = 8.0  # between its tries and hops, so that a dead site fails soon
_NOT_THE_FILE = (202, 206)  # a bot challenge, and a part that we did not ask for


class ParsedRobots(RobotParser):
    """A file with our rules, in the form that listeners to Scrapy's `robots_parsed` expect."""

    def __init__(self, file: RobotsFile, agent: str) -> None:
        self.file = file
        self.rules = Robots(file.body, agent)

    @classmethod
    def from_crawler(cls, crawler: Crawler, robotstxt_body: bytes) -> Self:
        return cls(RobotsFile("", robotstxt_body, clock.now()), PolitenessSettings.of(crawler.settings).agent)

    def allowed(self, url: str | bytes, user_agent: str | bytes) -> bool:
        return self._rules_for(user_agent).allows(to_unicode(url))

    def crawl_delay(self, user_agent: str | bytes) -> float | None:
        return self._rules_for(user_agent).crawl_delay or None

    def _rules_for(self, user_agent: str | bytes) -> Robots:
        return Robots(self.file.body, to_unicode(user_agent).partition("/")[0])


class _Known(NamedTuple):
    expires_at: float
    parsed: ParsedRobots | None = None
    fault: tuple[Reason, str] = (Reason.ROBOTS_UNAVAILABLE, "")


class RobotsTxtMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.politeness.obey_robots:
            raise NotConfigured
        self._paces = HostPaces.of(crawler)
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
        if known.parsed is None:
            cause, detail = known.fault
            if cause == Reason.PRIVATE_ADDRESS:
                raise Refused(cause, detail)
            raise Refused(Reason.ROBOTS_UNAVAILABLE, f"could not read {origin}/robots.txt: {detail}", cause)
        if not known.parsed.rules.allows(request.url):
            self.count("refused/robots_txt")
            self.crawler.stats.inc_value("robotstxt/forbidden")
            if RequestOptions.of(request).purpose is Purpose.FOREIGN:
                logger.debug("Forbidden by robots.txt: %s", request)
            raise Refused(Reason.ROBOTS_TXT)
        RequestState.of(request).refused_by_robots = known.parsed.rules.refusals(request.url)
        if known.parsed.rules.noindex_line(request.url):
            RequestState.of(request).directives = Directives(noindex=True)

    def _fresh(self, origin: str) -> _Known | None:
        known = self._known.get(origin)
        return known if known and known.expires_at > clock.now() else None

    async def _load(self, origin: str, request: Request) -> _Known:
        host = host_of(origin)
        pace = self._paces.get(host)
        last_start = pace.last_start
        try:
            file = RobotsFile(origin, await self._download_patiently(origin, request), clock.now())
            lifetime = MAX_ROBOTS_AGE
        except (Fault, Refused) as fault:
            if (saved := self._last_good_copy(origin)) is None:
                if RequestOptions.of(request).purpose is Purpose.FOREIGN:  # our own crawl reports this itself
                    logger.warning("Not crawling %s for now: its robots.txt gave %s", origin, fault)
                return _Known(clock.now() + 5 * MINUTE, fault=describe(fault))
            logger.warning("Using the last good copy of %s/robots.txt: %s", origin, fault)
            file, lifetime = saved, HOUR
        parsed = ParsedRobots(file, self.politeness.agent)
        rules = parsed.rules
        twin = self._known.get(("https://" if origin.startswith("http:") else "http://") + host)
        pace.set_crawl_delay(max(rules.crawl_delay, twin.parsed.rules.crawl_delay if twin and twin.parsed else 0))
        if rules.asked_delay > rules.crawl_delay:
            logger.warning("%s asks for an absurd Crawl-delay; using %s", host, format_duration(rules.crawl_delay))
        if pace.crawl_delay > self.politeness.max_wait:
            pace.give_turns_back(last_start)  # or every run would spend its only turn on robots.txt
        await self.crawler.signals.send_catch_log_async(robots_parsed, robotparser=parsed, request=request)
        return _Known(clock.now() + lifetime, parsed)

    def _last_good_copy(self, origin: str) -> RobotsFile | None:
        if (known := self._known.get(origin)) and known.parsed:
            return known.parsed.file
        return self._paces.memory.last_robots(origin) if self._paces.memory else None

    async def _download_patiently(self, origin: str, request: Request) -> bytes:
        fault: Fault | None = None
        for _ in range(TRIES):
            if fault:
                await asyncio.sleep(1)
            try:
                return await self._download(origin, request)
            except (Refused, OwnTrouble):
                raise
            except Postponed as error:
                if is_closing(self.crawler):
                    raise
                raise fault or Fault(Reason.ROBOTS_UNAVAILABLE, str(error)) from None
            except Exception as error:
                reason, detail = describe(error)
                fault = Fault(reason, detail if reason == Reason.HTTP_ERROR else f"{reason}: {detail}")
                if reason != Reason.HTTP_ERROR and reason not in TRANSIENT_ERRORS:
                    break
        assert fault
        raise fault

    async def _download(self, origin: str, request: Request) -> bytes:
        options = RequestOptions(
            Purpose.ROBOTS,
            max_wait=_MAX_WAIT + 2 * self._paces.get(host_of(origin)).delay,
            max_gap=_MAX_WAIT / 2,
            named_by=RequestOptions.of(request).named_by or host_of(origin),
        )
        meta = {**options.meta(), "dont_obey_robotstxt": True, "dont_merge_cookies": True}
        if "proxy" in request.meta and not request.meta.get(FROM_ENVIRONMENT):
            meta["proxy"] = request.meta["proxy"]

        def request_for(url: str) -> Request:
            self.count("robotstxt/requests")
            self.crawler.stats.inc_value("robotstxt/request_count")
            return Request(url, NO_CALLBACK, meta=meta, dont_filter=True)

        response = await download_following(self.crawler, origin + "/robots.txt", request_for, MAX_ROBOTS_REDIRECTS)
        has_known_rules = (known := self._last_good_copy(origin)) is not None and has_lines(known.body)
        if response is None and has_known_rules:
            raise Fault(Reason.ROBOTS_UNAVAILABLE, "too many redirects")
        if response is None:
            return b""  # section 2.3.1.2: as if there were no file
        self.crawler.stats.inc_value("robotstxt/response_count")
        self.crawler.stats.inc_value(f"robotstxt/response_status_count/{response.status}")
        if _is_from_the_proxy(response):
            raise Fault(Reason.HTTP_ERROR, f"HTTP {response.status} from the proxy")
        if is_overloaded(response.status) or response.status in _NOT_THE_FILE:
            raise Fault(Reason.HTTP_ERROR, f"HTTP {response.status}")
        if has_known_rules and (wall := _wall(response)):
            raise Fault(Reason.ROBOTS_UNAVAILABLE, wall)
        return response.body if 200 <= response.status < 300 else b""


def _wall(response: Response) -> str | None:
    """Name what stands in the file's place, if it does not show that the rules are gone."""
    if is_challenge(response.headers):
        return "a bot challenge"
    if response.status >= 300:
        return None if response.status in GONE_STATUSES else f"HTTP {response.status}"
    return "another text" if is_something_else(response.body) else None


def _is_from_the_proxy(response: Response) -> bool:
    """Whether a proxy has refused (RFC 9209), which does not say that the site has no rules."""
    is_proxied = bool(response.request and response.request.meta.get("proxy"))
    says_so = b"X-Squid-Error" in response.headers or "error=" in (header(response.headers, b"Proxy-Status") or "")
    return response.status == 407 or (response.status >= 400 and is_proxied and says_so)
