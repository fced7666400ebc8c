"""`scrapy crawl`, with exit statuses that cron can rely on."""

import argparse
import asyncio
import gc
import logging
import sys
from pathlib import Path
from typing import Any

from scrapy.commands import crawl
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from sitecrawler import logs
from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.params import check_names
from sitecrawler.policy.codes import Outcome
from sitecrawler.policy.urls import without_passwords

_EXIT_STATUSES = {Outcome.FAILED: 1, Outcome.INTERRUPTED: 130}


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        try:
            _check_logging(self.settings)
            if len(args) > 1:
                raise BadArgument(f"unexpected {without_passwords(args[-1])!r}: arguments go as -a NAME=VALUE")
            if args == ["site"]:
                check_names(opts.spargs)  # some would collide with Scrapy's own parameters
        except BadArgument as error:
            print(f"sitecrawler: {error}", file=sys.stderr)
            sys.exit(error.exit_status)
        logs.hush_scrapy(self.settings)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args != ["site"]:
            super().run(args, opts)
            return
        assert self.crawler_process and self.settings is not None
        crawler = self._create_crawler("site")
        errors: list[BaseException] = []
        _collect_error(self.crawler_process.crawl(crawler, **opts.spargs), errors)
        gc.freeze()  # what start-up made stays, so the collector need not walk it again and again
        gc.set_threshold(20_000)
        self.crawler_process.start()
        self.exitcode = self._status(crawler, errors[0] if errors else None)
        gc.freeze()  # nor on the way out

    def _status(self, crawler: Crawler, error: BaseException | None) -> int:
        run = getattr(crawler.spider, "run", None)
        if error and not isinstance(error, CrawlError):
            logging.getLogger(__name__).error("The crawl could not start", exc_info=error)
        if error and run:
            run.fail(str(error))
        elif error:
            logs.alert(crawler.settings, str(error))
        if run is None:
            return getattr(error, "exit_status", 1) if error else 130
        run.close("shutdown")  # still open after a second Ctrl-C
        return _EXIT_STATUSES.get(run.outcome, 0)


def _collect_error(crawling: Any, errors: list[BaseException]) -> None:
    def on_done(task: asyncio.Future[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            errors.append(error)

    def on_failure(failure: Failure) -> None:
        errors.append(failure.value or RuntimeError())

    if isinstance(crawling, asyncio.Future):
        crawling.add_done_callback(on_done)
    else:
        crawling.addErrback(on_failure)


def _check_logging(settings: Any) -> None:
    level = settings["LOG_LEVEL"]
    if isinstance(level, str):
        if level.upper() not in logging.getLevelNamesMapping():
            raise BadArgument(f"bad log level {level!r}: expected DEBUG, INFO, WARNING, ERROR or CRITICAL")
        settings.set("LOG_LEVEL", level.upper(), "cmdline")
    if settings["LOG_FILE"]:
        try:
            Path(settings["LOG_FILE"]).open("a").close()
        except OSError as error:
            raise BadArgument(f"bad log file {str(settings['LOG_FILE'])!r}: {error.strerror}") from None
