"""Live progress on a terminal, and a log line now and then elsewhere."""

import asyncio
import logging
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitecrawler import logs
from sitecrawler.policy.units import format_duration
from sitecrawler.run import Run

logger = logging.getLogger(__name__)


class Progress:
    def __init__(self, crawler: Crawler, run: Run) -> None:
        self._run = run
        self._is_live = sys.stderr.isatty() and logs.reaches_stderr(crawler.settings, logging.INFO)
        self._interval = 0.5 if self._is_live else crawler.settings.getfloat("LOGSTATS_INTERVAL")
        self._samples: deque[tuple[float, int]] = deque([(time.time(), 0)], maxlen=60 if self._is_live else 2)
        self._display = ExitStack()
        self._task: asyncio.Task[None] | None = None
        if self._interval and logs.level_of(crawler.settings) <= logging.INFO:
            crawler.signals.connect(self._start, signals.engine_started)
            run.before_summary.append(self._stop)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = getattr(crawler.spider, "run", None)
        if not isinstance(run, Run):
            raise NotConfigured
        return cls(crawler, run)

    def _start(self) -> None:
        show = self._display.enter_context(_live_line()) if self._is_live else lambda line: logger.info("%s", line)
        self._task = asyncio.create_task(self._report(show))

    def _stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._display.close()

    async def _report(self, show: Callable[[str], None]) -> None:
        cost = 0.0
        while True:
            await asyncio.sleep(max(self._interval, 50 * cost))  # counting a huge queue takes a moment
            began = time.process_time()
            with self._run.failing_on_error():
                show(self._line(time.time()))
            cost = time.process_time() - began

    def _line(self, now: float) -> str:
        dispatch, tally = self._run.dispatch, self._run.store.context.tally
        self._samples.append((now, tally["fetched"]))
        since, fetched_then = self._samples[0]
        rate, queued = (tally["fetched"] - fetched_then) / max(now - since, 1e-3), dispatch.queued()
        errors = sum(count for name, count in tally.items() if name.startswith(("status/4", "status/5", "status/e")))
        parts = [f"{tally['fetched']:,} fetched", f"{queued:,} queued", f"{rate:.1f}/s", f"{errors:,} errors"]
        if rate:
            left = min(min(queued, dispatch.pages_left) / rate, max(dispatch.deadline - now, 0))
            parts.append(f"about {format_duration(left)} left")
        lane = dispatch.next_lane()
        if lane and not dispatch.in_flight and dispatch.wake_at() > now:
            wait = format_duration(dispatch.wake_at() - now)
            parts.append(f"waiting {wait} for {lane.host} ({lane.gate.why_waiting(now)})")
        return " · ".join(parts)


@contextmanager
def _live_line() -> Iterator[Callable[[str], None]]:
    from rich.console import Console  # only a terminal pays for the import
    from rich.live import Live
    from rich.text import Text

    terminal = sys.stderr
    handlers = [h for h in logging.root.handlers if isinstance(h, logging.StreamHandler) and h.stream is terminal]
    console = Console(file=terminal, highlight=False, markup=False)
    with Live(Text("Starting"), console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        for handler in handlers:
            handler.setStream(sys.stderr)  # now rich's, which prints above the live line
        try:
            yield lambda line: live.update(Text(line, style="bold"), refresh=True)
        finally:
            for handler in handlers:
                handler.setStream(terminal)
