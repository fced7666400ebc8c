"""Live progress on a terminal, and a log line now and then elsewhere."""

import logging
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from scrapy.crawler import Crawler
from scrapy.signals import engine_started
from scrapy.utils.asyncio import create_looping_call

from sitecrawler import clock, logs
from sitecrawler.extensions.run import RunExtension
from sitecrawler.extensions.summary import counts_under
from sitecrawler.signals import run_ended
from sitecrawler.units import format_duration

logger = logging.getLogger(__name__)

_MOST_CPU_SHARE = 0.02  # counting a huge queue takes a moment
_ERASE, _BOLD_AND_UNWRAPPED = "\r\x1b[2K", "\x1b[?7l\x1b[1m{}\x1b[0m\x1b[?7h"


class Progress(RunExtension):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._is_live = logs.reaches_terminal(crawler.settings)
        self._interval = 0.5 if self._is_live else crawler.settings.getfloat("LOGSTATS_INTERVAL")
        self._samples: deque[tuple[float, int]] = deque([(clock.now(), 0)], maxlen=60 if self._is_live else 2)
        self._display = ExitStack()
        self._not_before = 0.0
        if self._interval and logs.level_of(crawler.settings) <= logging.INFO:
            crawler.signals.connect(self._start, engine_started)
            crawler.signals.connect(self._stop, run_ended)

    def _start(self) -> None:
        show = self._display.enter_context(_live_line()) if self._is_live else lambda line: logger.info("%s", line)
        reports = create_looping_call(self._report, show)
        reports.start(self._interval, now=False)
        self._display.callback(reports.stop)

    def _stop(self) -> None:
        self._display.close()

    def _report(self, show: Callable[[str], None]) -> None:
        if (now := clock.now()) >= self._not_before:
            began = time.process_time()
            with self.run.failing_on_error():
                show(self._line(now))
            self._not_before = now + (time.process_time() - began) / _MOST_CPU_SHARE

    def _line(self, now: float) -> str:
        frontier = self.run.frontier
        fetched, (queued, pages_left, host) = frontier.run.fetched, frontier.backlog()
        self._samples.append((now, fetched))
        since, fetched_then = self._samples[0]
        rate = (fetched - fetched_then) / max(now - since, 1e-3)
        statuses = counts_under(self.crawler.stats, "status")
        errors = sum(count for status, count in statuses.items() if status.startswith(("4", "5", "error")))
        parts = [f"{fetched:,} fetched", f"{queued:,} queued", f"{rate:.1f}/s", f"{errors:,} errors"]
        if rate:
            left = min(min(queued, pages_left) / rate, max(frontier.deadline - now, 0))
            parts.append(f"about {format_duration(left)} left")
        if host and not frontier.in_flight and frontier.wake_at() > now:
            wait = format_duration(frontier.wake_at() - now)
            parts.append(f"waiting {wait} for {host} ({frontier.pace_of(host).why_waiting(now)})")
        return " · ".join(parts)


@contextmanager
def _live_line() -> Iterator[Callable[[str], None]]:
    """Give a way to draw the terminal's last line. A log message erases it, until it is drawn again."""
    terminal = sys.stderr
    handlers = [h for h in logging.root.handlers if isinstance(h, logging.StreamHandler) and h.stream is terminal]

    def draw(text: str) -> None:
        with suppress(OSError):  # the terminal may have gone
            print(text, end="", file=terminal, flush=True)

    def erase(_: object = None) -> bool:
        draw(_ERASE)
        return True

    for handler in handlers:
        handler.addFilter(erase)
    try:
        yield lambda line: draw(_ERASE + _BOLD_AND_UNWRAPPED.format(line))
    finally:
        erase()
        for handler in handlers:
            handler.removeFilter(erase)
