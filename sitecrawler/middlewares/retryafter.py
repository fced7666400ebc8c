"""A host that asks for a rest gets it: by Retry-After or RateLimit, or else as a doubling wait after 429 and 503."""

import logging

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitecrawler import clock
from sitecrawler.download.headers import header, header_values
from sitecrawler.download.paces import HostPaces
from sitecrawler.download.state import RequestState, web_host
from sitecrawler.middlewares import Middleware
from sitecrawler.policy.pace import MAX_RETRY_AFTER, RATE_LIMIT, RETRY_AFTER, rate_limit_rest, retry_after
from sitecrawler.units import format_duration

logger = logging.getLogger(__name__)


def _asked_rest(response: Response, now: float) -> float:
    """Return the seconds that Retry-After asks for: the longest, if a server and its gateway each sent one."""
    date, values = header(response.headers, b"Date") or "", header_values(response.headers, b"Retry-After")
    return max((retry_after(value.decode("latin-1"), date, now) or 0 for value in values), default=0)


def _rest_for_quota(response: Response, now: float) -> float:
    def value(name: bytes) -> str:
        return header(response.headers, name) or header(response.headers, b"X-" + name) or ""

    field, remaining = b",".join(header_values(response.headers, b"Ratelimit")), value(b"Ratelimit-Remaining")
    if not (field or remaining):
        return 0
    return rate_limit_rest(field.decode("latin-1"), remaining, value(b"Ratelimit-Reset"), now)


class RetryAfterMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._paces = HostPaces.of(crawler)

    async def process_request(self, request: Request) -> Request | None:
        if host := web_host(request):
            pace = self._paces.get(host)
            if pace.not_before > clock.now():
                return await self._paces.wait(request, host, lambda: pace.not_before)
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        host = web_host(request)
        if host is None or "cached" in response.flags:  # that says nothing about the host now
            return response
        pace, now, status = self._paces.get(host), clock.now(), response.status
        started_at = RequestState.of(request).started_at or now - request.meta.get("download_latency", 0)
        seconds = _asked_rest(response, now) if status >= 300 else 0
        reason = f"{RETRY_AFTER} on HTTP {status}" if seconds else f"{RATE_LIMIT} with nothing left"
        if seconds := seconds or _rest_for_quota(response, now):
            if seconds > MAX_RETRY_AFTER:
                seconds, reason = MAX_RETRY_AFTER, f"{reason}, cut to {format_duration(MAX_RETRY_AFTER)}"
                logger.warning("%s sent an absurd %s", host, reason)
            pace.pause(now + seconds, reason)
        elif status in (429, 503):
            pace.back_off(now, started_at, f"backing off after HTTP {status}")
        else:
            if status < 500:
                pace.succeeded(started_at)
            return response
        self.count("pauses")
        logger.info("Pausing %s for %s (%s)", host, format_duration(pace.not_before - now), pace.pause_reason)
        self._paces.save_pauses()
        return response
