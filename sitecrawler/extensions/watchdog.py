"""Shows that the run is alive, and ends what is in flight when it must stop."""

import math

from scrapy.crawler import Crawler
from scrapy.signals import spider_opened
from scrapy.utils.asyncio import create_looping_call

from sitecrawler import clock, signals
from sitecrawler.codes import Outcome
from sitecrawler.engine import is_closing
from sitecrawler.extensions.run import RunExtension

_TICK, _HEARTBEAT = 0.2, 5.0
_GRACE_AFTER_SIGNAL, _GRACE_AFTER_MAX_TIME = 1.0, 3.0  # for answers that are on their way


class Watchdog(RunExtension):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._abort_at = math.inf
        self._heartbeat = create_looping_call(self._beat)
        self._watch = create_looping_call(self._check)
        crawler.signals.connect(self._start, spider_opened)
        crawler.signals.connect(self._stop, signals.run_ended)

    def _start(self) -> None:
        self._abort_at = self.run.frontier.deadline + _GRACE_AFTER_MAX_TIME
        self._heartbeat.start(_HEARTBEAT, now=False)
        self._watch.start(_TICK, now=False)

    def _beat(self) -> None:
        self.run.commit(self.run.frontier.save_hosts)

    def _check(self) -> None:
        now = clock.now()
        if is_closing(self.crawler):
            self._abort_at = min(self._abort_at, now + _GRACE_AFTER_SIGNAL)
        if now >= self._abort_at:
            self._watch.stop()
            self.run.stop(Outcome.BUDGET)
            self.crawler.signals.send_catch_log(signals.aborting)

    def _stop(self) -> None:
        for call in (self._heartbeat, self._watch):
            if call.running:
                call.stop()
