"""One run, from opening the database to writing its outcome."""

import glob
import logging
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
from scrapy.utils.misc import load_object

import sitecrawler
from sitecrawler import logs, signals
from sitecrawler.codes import Outcome
from sitecrawler.download.options import is_set
from sitecrawler.download.paces import HostPaces
from sitecrawler.engine import is_closing
from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.exporters import check_csv_files
from sitecrawler.frontier import Frontier
from sitecrawler.middlewares.robotstxt import ParsedRobots
from sitecrawler.policy.scope import is_private
from sitecrawler.settings import SCHEDULER
from sitecrawler.spiders.site import SiteSpider
from sitecrawler.store.database import explained, open_for_writing
from sitecrawler.store.pruning import give_space_back
from sitecrawler.store.rights import make_private
from sitecrawler.urls import name_of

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
    """Opens the database and the frontier for the other components, and decides how the run has ended."""

    def __init__(self, crawler: Crawler, spider: SiteSpider) -> None:
        self._crawler, self._settings = crawler, crawler.settings
        self.spider, self.params = spider, spider.params
        self.outcome: Outcome | None = None
        self.cause: str | None = None
        self._reason: str | None = None  # Scrapy's, for closing
        self._has_opened = self._is_serving = self._has_failed = self._has_open_feeds = False
        folder = self._settings["SITECRAWLER_DATA_DIR"] or os.environ.get("SITECRAWLER_DATA_DIR", "")
        # The mask is for the database, WARC files, feeds and caches.
        self._old_umask = os.umask(0o077) if spider.orders.has_secret else None
        if self.params.warc:
            _make_folder("warc", self.params.warc)
        self.db = open_for_writing(self.params.database_path(Path(folder).expanduser()))
        with ExitStack() as on_error:
            on_error.callback(self.db.close)
            self.frontier = Frontier(self.db, spider.orders, crawler.stats, partial(logs.alert, self._settings))
            self.frontier.commit(self.frontier.add_seeds)
            on_error.pop_all()
        spider.frontier = self.frontier
        paces = HostPaces.of(crawler)
        paces.memory, paces.save_pauses = self.frontier, partial(self.commit, self.frontier.save_hosts)
        self._connect()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, SiteSpider):
            raise NotConfigured
        return cls(crawler, crawler.spider)

    @staticmethod
    def of(crawler: Crawler) -> "Run":
        """Return the crawler's run, for a component that is of no use without one."""
        if (run := crawler.get_extension(Run)) is None:
            raise NotConfigured
        return run

    def _connect(self) -> None:
        for receiver, signal in (
            (self._open, scrapy_signals.spider_opened),
            (self._apply_robots, scrapy_signals.robots_parsed),
            (self.fail, signals.crawl_failed),
            (self._spider_closed, scrapy_signals.spider_closed),
            (self._feeds_closed, scrapy_signals.feed_exporter_closed),
            (self._engine_stopped, scrapy_signals.engine_stopped),
        ):
            self._crawler.signals.connect(receiver, signal)

    def _open(self) -> None:
        self._has_opened, params, log = True, self.params, self.frontier.run
        version, path = sitecrawler.__version__, sitecrawler.__path__[0]
        logger.info("sitecrawler %s (from %s), run %d, database %s", version, path, log.id, self.db.path)
        if params.robots == "ignore":
            logger.info("robots=ignore: robots.txt is not read or obeyed in this run")
        if params.directives == "ignore":
            logger.info("directives=ignore: nofollow, noindex and noarchive are recorded but not obeyed in this run")
        if log.clock_warning:
            logger.warning("%s", log.clock_warning)
        is_public = any(not is_private(name_of(host)) for host in params.sites)
        is_public = is_public and (not params.source or "external" in params.check)
        if is_public and not params.contact and not is_set(self._settings, "USER_AGENT"):
            logger.warning(
                "Site owners have no way to reach you: set contact to your URL or address, "
                "and agent to your crawler's own name."
            )
        self._check_components()
        if self._old_umask is not None:
            self._close_older_files()

    def _close_older_files(self) -> None:
        """Make private the feeds and WARC files that were there before, which the umask does not reach."""
        exporter, warc = self._crawler.get_extension(FeedExporter), self.params.warc
        feeds = (
            [Path(slot.storage.path) for slot in exporter.slots if hasattr(slot.storage, "path")] if exporter else []
        )
        for file in (*feeds, *(warc.glob(f"{glob.escape(self.db.path.stem)}-*.warc.gz") if warc else ())):
            if file.is_file():
                make_private(file)

    def _check_components(self) -> None:
        exporter = self._crawler.get_extension(FeedExporter)
        feeds, self._has_open_feeds = self._settings.getdict("FEEDS"), exporter is not None
        if load_object(SCHEDULER) not in type(self._crawler.engine.scheduler).__mro__:  # isinstance() is true for any
            self.fail(BadArgument("the database is the queue, so SCHEDULER must be sitecrawler's DatabaseScheduler"))
        elif len(feeds) > len(exporter.slots if exporter else ()):  # Scrapy has logged why
            self.fail(CrawlError(f"can't export to {', '.join(map(str, feeds))}"))
        elif exporter and not self.spider.orders.reading.components:  # which may export other fields
            with self.failing_on_error():
                check_csv_files(exporter)
        self._is_serving = not self._has_failed

    def commit(self, work: Callable[[], T]) -> T | None:
        """Do some work on the frontier as one transaction. None if the run has failed, before or because of it."""
        if not self._has_failed:
            with self.failing_on_error():
                return self.frontier.commit(work)
        return None

    @contextmanager
    def failing_on_error(self) -> Iterator[None]:
        """End the run on any error, since what can't be stored would be lost."""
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
        self.frontier.stop()
        if self._is_serving and self._crawler.engine.running and not is_closing(self._crawler):
            deferred_from_coro(self._crawler.engine.close_spider_async(reason=reason))

    def _apply_robots(self, robotparser: object) -> None:
        if isinstance(robotparser, ParsedRobots):
            self.commit(partial(self.frontier.apply_robots, robotparser.file, robotparser.rules))

    def _spider_closed(self, reason: str) -> None:
        self._reason = reason
        if not self._has_open_feeds:
            self.close(reason)

    def _feeds_closed(self) -> None:
        """Close the run, which has waited for the feeds because they can fail until now."""
        self._has_open_feeds = False
        if any(name.startswith("feedexport/failed_count") for name in self._crawler.stats.get_stats()):
            self.fail(CrawlError("a feed could not be stored; `sitecrawler export` has its pages"))
        if self._reason:
            self.close(self._reason)

    def _engine_stopped(self) -> None:
        if self.outcome is None:
            self.fail(CrawlError("a feed could not be closed; `sitecrawler export` has its pages"))
            self.close(self._reason or "shutdown")
        if self._old_umask is not None:
            os.umask(self._old_umask)

    def close(self, reason: str) -> None:
        if self.outcome is not None:
            return
        self.outcome = self._outcome(reason)
        with self.failing_on_error():
            self.frontier.commit(partial(self.frontier.end, self.outcome, self.cause))
        self.outcome = Outcome.FAILED if self._has_failed else self.outcome
        self._crawler.stats.set_value("sitecrawler/fetched", self.frontier.run.fetched)
        self._crawler.stats.set_value("sitecrawler/new_urls", self.frontier.run.new_urls)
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
        elif reason not in _USUAL_ENDS and not reason.startswith("closespider_") and not self.frontier.run.fetched:
            self.fail(CrawlError(f"the spider was closed before its first page: {reason}"))
        if self._has_failed:
            return Outcome.FAILED
        if reason == "shutdown":
            return Outcome.INTERRUPTED
        outcome, self.cause = self.frontier.conclude()
        if self.cause is None and reason not in ("finished", Outcome.BUDGET):  # a CLOSESPIDER limit, or CloseSpider
            self.cause = f"Scrapy closed the spider: {reason}"
        return outcome


class RunExtension:
    """An extension that watches the run."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, SiteSpider):
            raise NotConfigured
        return cls(crawler)

    @property
    def run(self) -> Run:
        """The run is looked up at each use, since Scrapy can't name an extension until all are made."""
        return Run.of(self.crawler)
