"""A host that asks for a rest gets it: Retry-After, or else a doubling wait after 429 and 503."""

import logging
import time

from scrapy import Request
from scrapy.http import Response

from sitecrawler.middlewares.commons import Middleware, header, host_paused, web_host
from sitecrawler.policy.pace import MAX_RETRY_AFTER, RETRY_AFTER, retry_after
from sitecrawler.policy.units import format_duration

logger = logging.getLogger(__name__)


class RetryAfterMiddleware(Middleware):
    def process_response(self, request: Request, response: Response) -> Response:
        host, asked_at = web_host(request), self.commons.trip(request).asked_at
        if host is None or asked_at is None:  # a cached answer says nothing about the host now
            return response
        gate, now, status = self.commons.gate(host), time.time(), response.status
        value = header(response.headers, b"Retry-After") if status >= 300 else None
        seconds = value and retry_after(value, header(response.headers, b"Date") or "", now)
        if seconds:
            reason = f"{RETRY_AFTER} on HTTP {status}"
            if seconds > MAX_RETRY_AFTER:
                seconds, reason = MAX_RETRY_AFTER, f"{reason}, cut to {format_duration(MAX_RETRY_AFTER)}"
                logger.warning("%s sent an absurd %s", host, reason)
            gate.pause(now + seconds, reason)
        elif status in (429, 503):
            gate.back_off(now, asked_at, f"backing off after HTTP {status}")
        else:
            if status < 500:
                gate.succeeded(asked_at)
            return response
        self.count("pauses")
        logger.info("Pausing %s for %s (%s)", host, format_duration(gate.not_before - now), gate.pause_reason)
        self.crawler.signals.send_catch_log(host_paused, host=host)
        return response
