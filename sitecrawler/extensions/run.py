"""One run, from opening the database to writing its outcome."""

import logging
import math
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter
from scrapy.utils.defer import deferred_from_coro

import sitecrawler
from sitecrawler import logs, signals
from sitecrawler.codes import Outcome
from sitecrawler.download.options import is_set
from sitecrawler.download.paces import HostPaces
from sitecrawler.engine import is_closing
from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.extensions.seeding import add_seeds
from sitecrawler.frontier import Frontier
from sitecrawler.middlewares.robotstxt import ParsedRobots
from sitecrawler.policy.pace import HostPace
from sitecrawler.policy.robots import Robots, RobotsFile
from sitecrawler.policy.scope import is_private
from sitecrawler.scheduler import DatabaseScheduler
from sitecrawler.scheduler.dispatcher import Dispatcher
from sitecrawler.scheduler.monitor import Monitor
from sitecrawler.spiders.site import SiteSpider
from sitecrawler.store.database import explained, open_for_writing
from sitecrawler.store.pruning import give_space_back
from sitecrawler.store.runs import RunLog, choose_normalizer
from sitecrawler.urls import WEB_SCHEMES, name_of, resolve

logger = logging.getLogger(__name__)

T = TypeVar("T")

_FAILURES = ("start_error", "closespider_errorcount", "memusage_exceeded")  # among Scrapy's reasons to close
_USUAL_ENDS = ("finished", "shutdown", Outcome.BUDGET)


def _make_folder(name: str, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadArgument(f"bad {name}={str(folder)!r}: {error.strerror}") from None


class Run:
    def __init__(self, crawler: Crawler, spider: SiteSpider) -> None:
        self._crawler, self._settings = crawler, crawler.settings
        self.params = params = spider.params
        self.outcome: Outcome | None = None
        self.cause: str | None = None
        self._reason: str | None = None  # Scrapy's, for closing
        self._has_opened = self._is_serving = self._has_failed = self._has_open_feeds = False
        self._saved_starts: dict[str, float] = {}
        self._paces = HostPaces.of(crawler)
        self._monitor = Monitor((seed.url for seed in params.all_seeds), partial(logs.alert, self._settings))
        folder = self._settings["SITECRAWLER_DATA_DIR"] or os.environ.get("SITECRAWLER_DATA_DIR", "")
        if params.warc:
            _make_folder("warc", params.warc)
        self.db = db = open_for_writing(params.database_path(Path(folder).expanduser()))
        with ExitStack() as on_error:
            on_error.callback(db.close)
            with db.transaction():
                self.normalizer = choose_normalizer(db, params)
                self.log = RunLog(db, params)
                self.frontier = Frontier(
                    db, self.log, params, self.normalizer, spider.reading, spider.headers_by_origin, crawler.stats
                )
            spider.forgotten = self.frontier.forgotten
            deadline = self.log.started_at + (params.max_time or math.inf)
            self.dispatcher = Dispatcher(self.frontier, params, self._paces.get, self._monitor, deadline)
            self._connect()
            self._spared_seeds = add_seeds(self.frontier, self.dispatcher, params, self.normalizer, self._settings)
            on_error.pop_all()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, SiteSpider):
            raise NotConfigured
        return cls(crawler, crawler.spider)

    @staticmethod
    def of(crawler: Crawler) -> "Run":
        """For the components that are of no use without one."""
        if (run := crawler.get_extension(Run)) is None:
            raise NotConfigured
        return run

    def _connect(self) -> None:
        for receiver, signal in (
            (self._open, scrapy_signals.spider_opened),
            (self._apply_robots, scrapy_signals.robots_parsed),
            (self._saved_robots, signals.robots_unavailable),
            (self._restore_pace, signals.host_seen),
            (self._save_pause, signals.host_paused),
            (self._add_url, signals.url_requested),
            (self.fail, signals.crawl_failed),
            (self._spider_closed, scrapy_signals.spider_closed),
            (self._feeds_closed, scrapy_signals.feed_exporter_closed),
            (self._engine_stopped, scrapy_signals.engine_stopped),
        ):
            self._crawler.signals.connect(receiver, signal)

    def _open(self) -> None:
        self._has_opened, params = True, self.params
        version, path = sitecrawler.__version__, sitecrawler.__path__[0]
        logger.info("sitecrawler %s (from %s), run %d, database %s", version, path, self.log.id, self.db.path)
        if params.robots == "ignore":
            logger.info("robots=ignore: robots.txt is not read or obeyed in this run")
        if params.directives == "ignore":
            logger.info("directives=ignore: nofollow, noindex and noarchive are recorded but not obeyed in this run")
        if self.log.clock_warning:
            logger.warning("%s", self.log.clock_warning)
        is_public = any(not is_private(name_of(site.host)) for site in self.frontier.hosts.sites.values())
        is_public = is_public and (not params.source or "external" in params.check)
        if is_public and not params.contact and not is_set(self._settings, "USER_AGENT"):
            logger.warning(
                "Site owners have no way to reach you: set contact to your URL or address, "
                "and agent to your crawler's own name."
            )
        scheduler, exporter = DatabaseScheduler.of(self._crawler), self._crawler.get_extension(FeedExporter)
        feeds, self._has_open_feeds = self._settings.getdict("FEEDS"), exporter is not None
        if scheduler is None:
            self.fail(BadArgument("the database is the queue, so SCHEDULER must be sitecrawler's DatabaseScheduler"))
        elif len(feeds) > len(exporter.slots if exporter else ()):  # Scrapy has logged why
            self.fail(CrawlError(f"can't export to {', '.join(map(str, feeds))}"))
        elif not self._has_failed:
            scheduler.serve(self.dispatcher)
            self._is_serving = True

    def commit(self, work: Callable[[], T]) -> T | None:
        """Run it in a transaction. None if the run has failed, before or because of it."""
        if not self._has_failed:
            with self.failing_on_error():
                result, woken = self.frontier.commit(work)
                self.dispatcher.wake(woken)
                return result
        return None

    @contextmanager
    def failing_on_error(self) -> Iterator[None]:
        """What can't be stored would be lost, so the run ends instead."""
        try:
            yield
        except Exception as error:
            self.fail(error)

    def fail(self, error: BaseException) -> None:
        if self._has_failed:
            return
        self._has_failed = True
        try:
            with explained(self.db.path):
                raise error
        except CrawlError as expected:
            self.cause = str(expected)
        except BaseException:
            logger.exception("Unexpected error")
            self.cause = f"unexpected error: {type(error).__name__}; the log has the traceback"
        logs.alert(self._settings, self.cause)
        self.stop(Outcome.FAILED)

    def stop(self, reason: str) -> None:
        self.dispatcher.deadline = 0.0  # no more jobs go out
        if self._is_serving and self._crawler.engine.running and not is_closing(self._crawler):
            deferred_from_coro(self._crawler.engine.close_spider_async(reason=reason))

    def _add_url(self, url: str, depth: int) -> None:
        self.commit(partial(self.frontier.add_url, self.normalizer.address(resolve(url) or url), depth))

    def _apply_robots(self, robotparser: object) -> None:
        if isinstance(robotparser, ParsedRobots):
            self.commit(partial(self.frontier.review.by_robots, robotparser.file, robotparser.rules))

    def _saved_robots(self, origin: str) -> RobotsFile | None:
        return self.frontier.robots.saved(origin)

    def _restore_pace(self, host: str, pace: HostPace) -> None:
        after_crash = self.log.follows_crash or self._settings.getbool("SITECRAWLER_AFTER_CRASH")
        with self.failing_on_error():
            self.frontier.hosts.restore_pace(host, pace, after_crash)
            if (site := self.frontier.hosts.by_host.get(host)) and "delay" in self.params.sites[site.seed_host].own:
                pace.delay = self.params.of_site(site.seed_host).delay
            if self.params.robots == "obey":  # the last Crawl-delay binds until robots.txt is read again
                files = filter(None, (self._saved_robots(scheme + host) for scheme in WEB_SCHEMES))
                pace.crawl_delay = max((Robots(file.body, self.params.agent).crawl_delay for file in files), default=0)

    def _save_pause(self, host: str, pace: HostPace) -> None:
        self.commit(partial(self.frontier.hosts.save_pace, host, pace))

    def save_hosts(self) -> None:
        """Call inside a transaction."""
        for host, pace in list(self._paces.by_host.items()):
            if self._saved_starts.get(host) != pace.last_start or self.outcome:
                self._saved_starts[host] = pace.last_start
                self.frontier.hosts.save_pace(host, pace)
        for queue in self.dispatcher.queues.values():
            if queue.trouble:
                self.frontier.hosts.save_trouble(queue.host, queue.trouble)

    def _spider_closed(self, reason: str) -> None:
        self._reason = reason
        if not self._has_open_feeds:
            self.close(reason)

    def _feeds_closed(self) -> None:
        """A feed can fail until now, so the outcome has waited."""
        self._has_open_feeds = False
        if any(name.startswith("feedexport/failed_count") for name in self._crawler.stats.get_stats()):
            self.fail(CrawlError("a feed could not be stored; `sitecrawler export` has its pages"))
        if self._reason:
            self.close(self._reason)

    def _engine_stopped(self) -> None:
        if self.outcome is None:
            self.fail(CrawlError("a feed could not be closed; `sitecrawler export` has its pages"))
            self.close(self._reason or "shutdown")

    def close(self, reason: str) -> None:
        if self.outcome is not None:
            return
        if reason != "shutdown":
            self._monitor.close(self.db.now, self._spared_seeds)
        self.outcome = self._outcome(reason)
        with self.failing_on_error():
            self.frontier.commit(self._end)
        self.outcome = Outcome.FAILED if self._has_failed else self.outcome
        self._crawler.stats.set_value("sitecrawler/fetched", self.log.fetched)
        self._crawler.stats.set_value("sitecrawler/new_urls", self.log.new_urls)
        self._crawler.signals.send_catch_log(signals.run_ended, is_sound=not self._has_failed)
        if self.outcome in (Outcome.FINISHED, Outcome.BUDGET, Outcome.DEFERRED):
            give_space_back(self.db)
        if not self._has_failed and not self.db.fold_log():
            logger.warning(
                "A reader holds %s, so this run is still in %s-wal: copy both files, or use .backup",
                *[self.db.path] * 2,
            )
        self.db.close()

    def _outcome(self, reason: str) -> Outcome:
        if reason in _FAILURES:
            self.fail(CrawlError(f"Scrapy closed the spider: {reason}"))
        elif not self._has_opened:  # Scrapy calls this a shutdown
            self.fail(CrawlError("a pipeline or other component failed to open; the log has the traceback"))
        elif reason not in _USUAL_ENDS and not reason.startswith("closespider_") and not self.log.fetched:
            self.fail(CrawlError(f"the spider was closed before its first page: {reason}"))
        if self._has_failed:
            return Outcome.FAILED
        if reason == "shutdown":
            return Outcome.INTERRUPTED
        if self._monitor.failure:
            self.cause = self._monitor.failure
            return Outcome.FAILED
        if reason not in ("finished", Outcome.BUDGET):  # a CLOSESPIDER limit, or other code raised CloseSpider
            self.cause = f"Scrapy closed the spider: {reason}"
        if self.dispatcher.ending == Outcome.FINISHED and self._monitor.left_work_behind:
            return Outcome.DEFERRED
        return self.dispatcher.ending or Outcome.BUDGET

    def _end(self) -> None:
        assert self.outcome
        for queue in self.dispatcher.queues.values():
            if queue.health.worked and not queue.is_stopped:
                self.frontier.outcomes.count_denials(queue.site)
        self.frontier.sitewide.end_run()
        self.save_hosts()
        self.frontier.seedings.end(self._monitor.seed_failures)
        self.log.end(self.outcome, self.cause)
