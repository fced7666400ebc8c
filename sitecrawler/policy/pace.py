"""When a host may next be asked."""

import math
import random
import re
from collections import deque
from dataclasses import dataclass, field
from statistics import median_low
from typing import NamedTuple

from sitecrawler.units import DAY, HOUR, parse_date

SLOW_ANSWER = 0.5  # seconds. While the median answer is slower, the gap grows with it
MAX_BACKOFF = HOUR
MAX_RETRY_AFTER = 7 * DAY
RETRY_AFTER, RATE_LIMIT = "Retry-After", "RateLimit"
_NOTHING_LEFT = re.compile(r"(?:^|[;,])\s*(?:r|remaining)=0+\s*(?:[;,]|$)")
_RESET = re.compile(r"(?:^|[;,])\s*(?:t|reset)=(\d{1,13})")
_UNIX_TIME = 1e9  # a reset that is larger is a moment, and not a wait
_LONG_BACKOFF = 60
_JITTER = (0.005, 0.02)
_SECONDS = re.compile(r"\+?([0-9]+(?:\.[0-9]*)?|\.[0-9]+) ?(?:s|secs?|seconds?)?(?:;.*)?", re.IGNORECASE)


class SavedPace(NamedTuple):
    """As much of a host's pace as binds the next run."""

    not_before: float | None
    pause_reason: str | None
    backoff: float
    last_start: float


@dataclass
class ServerPace:
    """The turns that all the sites on one IP address share."""

    sites_at_once: int
    longest_delay: float  # the run's, so that one slow site does not hold up its neighbours
    ready_at: float = 0.0
    promised_until: float = 0.0  # to the requests that have been handed out

    def step(self, delay: float) -> float:
        return min(delay, self.longest_delay) / self.sites_at_once


@dataclass
class HostPace:
    """The one owner of a host's pace. Others read its fields, and tell it what happens through its methods."""

    delay: float
    concurrency: int
    heeds_crawl_delay: bool = True
    server: ServerPace | None = None  # once its address is known
    crawl_delay: float = 0.0
    throttle: float = 0.0  # the delay of Scrapy's own slot
    last_start: float = 0.0
    jitter: float = 0.0  # the share of the gap that is added to the next one
    not_before: float = 0.0
    pause_reason: str | None = None
    backoff: float = 0.0
    _backoff_began: float = 0.0
    _slowdown: float = 0.0
    _latencies: deque[float] = field(default_factory=lambda: deque(maxlen=5))

    @property
    def gap(self) -> float:
        return max(self.delay, self.throttle, self.crawl_delay, self._slowdown)

    def ready_at(self, min_gap: float = 0.0, max_gap: float = math.inf) -> float:
        gap = max(min(self.gap, max_gap), self.delay, self.throttle, min_gap)
        return max(
            self.not_before, self.last_start + gap * (1 + self.jitter), self.server.ready_at if self.server else 0
        )

    def why_waiting(self, now: float) -> str:
        if self.not_before > now:
            return self.pause_reason or "a pause"
        if self.gap in (self.delay, self.throttle):
            return "delay"
        return "Crawl-delay" if self.gap == self.crawl_delay else "a slow server"

    def has_asked_to_wait(self, now: float) -> bool:
        """Whether it is paused at its own wish, or only briefly, and not for having failed again and again."""
        is_wish = (self.pause_reason or "").startswith((RETRY_AFTER, RATE_LIMIT)) or self.backoff < _LONG_BACKOFF
        return self.not_before > now and is_wish

    def set_crawl_delay(self, seconds: float) -> None:
        self.crawl_delay = seconds if self.heeds_crawl_delay else 0.0

    def set_throttle(self, seconds: float) -> None:
        self.throttle = seconds

    def start(self, now: float) -> None:
        """Take the turn for a request."""
        self.last_start, self.jitter = now, random.uniform(*_JITTER)
        if self.server:
            self.server.ready_at = now + self.server.step(self.delay)

    def promise(self, now: float) -> None:
        """Keep the server's next turn for a request that is about to be made."""
        if self.server:
            self.server.promised_until = max(self.server.promised_until, now) + self.server.step(self.delay)

    def sent(self, at: float) -> None:
        """Count the gap from when the request was written, since connecting takes time."""
        self.last_start = max(self.last_start, at)

    def give_turns_back(self, last_start: float) -> None:
        """Leave the requests since then out of the count."""
        self.last_start = last_start

    def saved(self, now: float) -> SavedPace:
        if self.not_before > now:
            return SavedPace(self.not_before, self.pause_reason, self.backoff, self.last_start)
        return SavedPace(None, None, self.backoff, self.last_start)

    def restore(self, saved: SavedPace) -> None:
        self.not_before, self.pause_reason = saved.not_before or 0.0, saved.pause_reason
        self.backoff, self.last_start = saved.backoff, saved.last_start

    def answered(self, latency: float) -> None:
        self._latencies.append(latency)
        typical = median_low(self._latencies)
        self._slowdown = 2 * typical / self.concurrency if typical > SLOW_ANSWER else 0.0

    def pause(self, until: float, reason: str) -> None:
        if until > self.not_before:
            self.not_before, self.pause_reason = until, reason

    def back_off(self, now: float, started_at: float, reason: str) -> None:
        # Requests that were already in flight tell us nothing new.
        if started_at >= self._backoff_began:
            self.backoff = min(max(1.0, 2 * self.backoff), MAX_BACKOFF)
            self._backoff_began = now
        self.pause(now + self.backoff, reason)

    def succeeded(self, started_at: float) -> None:
        if started_at >= self._backoff_began:
            self.backoff = 0.0


def retry_after(value: str, server_date: str, now: float) -> float | None:
    """Return the seconds that a Retry-After header asks for (RFC 9110 section 10.2.3), if it asks for any."""
    # Gateways join repeated headers with commas, and people add a unit.
    if numbers := [float(match[1]) for part in value.split(",") if (match := _SECONDS.fullmatch(part.strip()))]:
        return max(numbers) or None
    moment = parse_date(value)
    if moment is None:
        return None
    # The server's clock may be wrong; wait as long as either clock says.
    seconds = moment - min(now, parse_date(server_date) or now)
    return seconds if seconds > 0 else None


def rate_limit_rest(field: str, remaining: str, reset: str, now: float) -> float:
    """Return the seconds until a quota that is used up is renewed, or 0.

    `field` is the header RateLimit, in either form of the IETF draft. The others are the older pair of headers.
    """
    quotas = re.split(r",(?=\s*[\w\"-]+;)", field) if field else []
    quotas += [f"r={remaining.strip()};t={reset.strip()}"] if remaining else []
    waits = [float(found[1]) for one in quotas if _NOTHING_LEFT.search(one) and (found := _RESET.search(one))]
    wait = max(waits, default=0.0)
    if wait > _UNIX_TIME:
        wait = (wait / 1000 if wait > 1000 * _UNIX_TIME else wait) - now
    return max(wait, 0.0)
