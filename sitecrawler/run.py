"""One run, from taking the lock to writing its outcome."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from scrapy import signals
from scrapy.crawler import Crawler

import sitecrawler
from sitecrawler import logs
from sitecrawler.dispatch import Dispatch
from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.items import Job, Visit
from sitecrawler.middlewares.commons import Commons, aborting, host_paused, is_closing, robots_loaded
from sitecrawler.middlewares.manners import is_set
from sitecrawler.params import Params
from sitecrawler.policy.codes import Kind, Outcome
from sitecrawler.policy.pace import HostPace
from sitecrawler.policy.robots import Robots, RobotsFile
from sitecrawler.policy.scope import is_private
from sitecrawler.policy.urls import WEB_SCHEMES, Address, host_of, name_of
from sitecrawler.store import runs
from sitecrawler.store.database import explained
from sitecrawler.store.results import Result
from sitecrawler.store.writer import Store
from sitecrawler.summary import summarize
from sitecrawler.verdicts import Verdicts

logger = logging.getLogger(__name__)

_TICK, _HEARTBEAT = 0.2, 5.0
_GRACE_AFTER_SIGNAL, _GRACE_AFTER_MAX_TIME = 1.0, 3.0  # for answers that are on their way


def _make_folder(name: str, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadArgument(f"bad {name}={str(folder)!r}: {error.strerror}") from None


class Run:
    def __init__(self, crawler: Crawler, params: Params, commons: Commons) -> None:
        self._crawler, self._settings = crawler, crawler.settings
        self.params, self._commons = params, commons
        folder = self._settings["SITECRAWLER_DATA_DIR"] or os.environ.get("SITECRAWLER_DATA_DIR", "")
        if params.warc:
            _make_folder("warc", params.warc)
        path = params.database_path(Path(folder).expanduser())
        self.store = Store(path, params, is_continuing=self._settings.getbool("SITECRAWLER_CONTINUING"))
        self.outcome: Outcome | None = None
        self.is_aborted = False
        self.before_summary: list[Callable[[], None]] = []
        self._ending: Outcome | None = None
        self._failure: str | None = None
        self._watcher: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None
        self._saved_starts: dict[str, float] = {}
        self._verdicts = Verdicts(self.store, partial(logs.alert, self._settings))
        commons.restore_gate, commons.saved_robots = self._restore_gate, self.store.admission.saved_robots
        self.dispatch = Dispatch(self.store, commons)
        crawler.signals.connect(self._on_start, signals.engine_started)
        crawler.signals.connect(self._on_robots, robots_loaded)
        crawler.signals.connect(self._on_pause, host_paused)
        crawler.signals.connect(self.close, signals.spider_closed)

    def _restore_gate(self, host: str, gate: HostPace) -> None:
        after_crash = self.store.follows_crash or self._settings.getbool("SITECRAWLER_AFTER_CRASH")
        self.store.hosts.restore_gate(host, gate, after_crash)
        if self.params.robots == "obey":  # the last Crawl-delay binds until robots.txt is read again
            files = filter(None, (self._commons.saved_robots(scheme + host) for scheme in WEB_SCHEMES))
            gate.crawl_delay = max((Robots(file.body, self.params.agent).crawl_delay for file in files), default=0)

    def _on_start(self) -> None:
        params, context = self.params, self.store.context
        logger.info(
            "sitecrawler %s (from %s), run %d, database %s",
            *(sitecrawler.__version__, sitecrawler.__path__[0], context.run, self.store.db.path),
        )
        if params.robots == "ignore":
            logger.info("robots=ignore: robots.txt is not read or obeyed in this run")
        is_public = any(not is_private(name_of(site.host)) for site in context.sites.values())
        if is_public and not params.contact and not is_set(self._settings, "USER_AGENT"):
            logger.warning(
                "Site owners have no way to reach you: set contact to your URL or address, "
                "and agent to your crawler's own name."
            )
        self._watcher = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        """Keeps the heartbeat, and ends what is in flight when the run must stop."""
        beat_at, abort_at = time.time(), self.dispatch.deadline + _GRACE_AFTER_MAX_TIME
        while (now := time.time()) < abort_at:
            await asyncio.sleep(_TICK)
            if is_closing(self._crawler):
                abort_at = min(abort_at, now + _GRACE_AFTER_SIGNAL)
            elif now - beat_at > _HEARTBEAT:
                beat_at = now
                with self.failing_on_error(), self.store.transaction():
                    self._save_gates()
        self.is_aborted = True
        self._ending = self._ending or Outcome.BUDGET
        self._stop_engine(self._ending)
        await self._crawler.signals.send_catch_log_async(aborting)

    def _stop_engine(self, reason: str) -> None:
        if self.outcome is None and self._watcher and not is_closing(self._crawler):
            self._closing = asyncio.create_task(self._crawler.engine.close_spider_async(reason=reason))

    @contextmanager
    def failing_on_error(self) -> Iterator[None]:
        """What can't be stored would be lost, so the run ends instead."""
        try:
            with explained(self.store.db.path):
                yield
        except CrawlError as error:
            self.fail(str(error))
        except Exception as error:
            logger.exception("Unexpected error")
            self.fail(f"unexpected error: {error!r}")

    def fail(self, cause: str) -> None:
        if self._failure is None:
            self._failure = cause
            logs.alert(self._settings, cause)
            self._stop_engine(Outcome.FAILED)

    @property
    def has_failed(self) -> bool:
        return self._failure is not None

    def next_job(self) -> Job | None:
        if not self.has_failed:
            try:
                return self.dispatch.next_job()
            except Exception:
                with self.failing_on_error():
                    raise
        return None

    def has_work(self) -> bool:
        with self.failing_on_error():
            self._ending = self.dispatch.ending()
        return self._ending is None and not self.has_failed

    def record(self, visit: Visit, addresses: Mapping[str, Address]) -> Result:
        """Call inside a transaction, and `dispatch.settle` once it is committed."""
        result = self.store.results.record(visit, addresses)
        if visit.requested and visit.job.kind == Kind.PAGE:
            self.store.context.tally[f"status/{visit.status or 'error'}"] += 1
            self.store.context.tally["cut"] += visit.truncated
            self.store.context.tally["noindex"] += visit.directives.noindex and visit.document is not None
        logger.debug("%s %s", visit.cause, visit.job.fetch_url)
        self._verdicts.note(self.dispatch.lanes[visit.job.host], visit, result)
        return result

    def _on_robots(self, file: RobotsFile, robots: Robots) -> None:
        with self.failing_on_error():
            with self.store.transaction():
                self.store.admission.apply_robots(file, robots, self.store.hosts.id_of(host_of(file.origin)))
            self.dispatch.take_news()

    def _on_pause(self, host: str) -> None:
        with self.failing_on_error(), self.store.transaction():
            self.store.hosts.save_gate(host, self._commons.gate(host))

    def _save_gates(self) -> None:
        for host, gate in list(self._commons.gates.items()):
            if self._saved_starts.get(host) != gate.last_start or self.outcome:
                self._saved_starts[host] = gate.last_start
                self.store.hosts.save_gate(host, gate)

    def close(self, reason: str) -> None:
        if self.outcome is not None:
            return
        if self._watcher:
            self._watcher.cancel()
        for callback in self.before_summary:
            callback()
        if reason != "shutdown":
            self._verdicts.close()
        self.outcome = self._outcome(reason)
        with self.failing_on_error():
            with self.store.transaction():
                for lane in self.dispatch.lanes.values():
                    if lane.health.worked and not lane.is_stopped:
                        self.store.results.count_refusals(lane.site)
                self._save_gates()
                runs.end(self.store.context, self.outcome, self._failure or self._verdicts.failure)
            if not self.has_failed and logs.level_of(self._settings) <= logging.INFO:
                summarize(self._settings, self.store, self.dispatch, self.outcome)
        self.outcome = Outcome.FAILED if self.has_failed else self.outcome
        if self._watcher:  # the engine has started, so there are stats
            for name, count in self.store.context.tally.items():
                self._crawler.stats.set_value(f"sitecrawler/{name}", count)
        self.store.db.close()

    def _outcome(self, reason: str) -> Outcome:
        if reason == "shutdown" and not self.has_failed:
            return Outcome.INTERRUPTED
        if self.has_failed or self._verdicts.failure:
            return Outcome.FAILED
        if self._ending == Outcome.FINISHED and self._verdicts.left_work_behind:
            return Outcome.DEFERRED
        return self._ending or Outcome.BUDGET  # or one of Scrapy's CLOSESPIDER limits
