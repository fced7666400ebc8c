"""Running our spider from a command. Scrapy exits with 0 on nearly every failure, and shows each as a traceback."""

import argparse
import asyncio
import gc
import logging
import sys
from pathlib import Path
from typing import Any

from scrapy.commands import BaseRunSpiderCommand
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.signals import spider_opened
from twisted.python.failure import Failure

from sitecrawler import logs
from sitecrawler.codes import Outcome
from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.extensions.run import Run
from sitecrawler.spiders import arguments
from sitecrawler.spiders.site import SiteSpider
from sitecrawler.stop_signals import delay_forced_stop, take_hangup_as_stop

logger = logging.getLogger(__name__)

_EXIT_STATUSES = {Outcome.FAILED: 1, Outcome.INTERRUPTED: 130}


class ChecksLogging(BaseRunSpiderCommand):
    """Refuses a bad log level or file, before Scrapy sets up its log."""

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        _check_logging(self.settings)


def _check_logging(settings: BaseSettings) -> None:
    level, file = settings["LOG_LEVEL"], settings["LOG_FILE"]
    if isinstance(level, str):
        if level.upper() not in logging.getLevelNamesMapping():
            _exit(f"bad log level {level!r}: expected DEBUG, INFO, WARNING, ERROR or CRITICAL")
        settings.set("LOG_LEVEL", level.upper(), settings.getpriority("LOG_LEVEL") or 0)
    if file:
        try:
            Path(file).open("a").close()
        except OSError as error:
            _exit(f"bad log file {str(file)!r}: {error.strerror}")
    logs.hush_scrapy(settings)


def _exit(message: str) -> None:
    print(f"sitecrawler: {message}", file=sys.stderr)
    sys.exit(BadArgument.exit_status)


def run_spider(command: BaseRunSpiderCommand, spider: type[SiteSpider], given: dict[str, str]) -> int:
    assert command.crawler_process
    crawler = command._create_crawler(spider)
    try:
        arguments.split(spider, SiteSpider, given)  # some names would collide with Scrapy's own parameters
    except BadArgument as error:
        return _status(crawler, error)
    take_hangup_as_stop()
    crawler.signals.connect(delay_forced_stop, spider_opened)
    errors: list[BaseException] = []
    _collect_error(command.crawler_process.crawl(crawler, **given), errors)
    gc.freeze()  # what start-up made stays, so the collector need not walk it again and again
    gc.set_threshold(20_000)
    command.crawler_process.start()
    status = _status(crawler, errors[0] if errors else None)
    gc.freeze()  # nor on the way out
    return status


def _status(crawler: Crawler, error: BaseException | None) -> int:
    try:
        run = crawler.get_extension(Run)
    except RuntimeError:  # it did not get as far as the extensions
        run = None
    if run:
        if error and run.outcome and not isinstance(error, CrawlError):
            logger.error("The crawl ended with an error", exc_info=error)
        elif error:
            run.fail(error)
        run.close("shutdown")  # still open after a second Ctrl-C
        assert run.outcome
        if error:
            return error.exit_status if isinstance(error, CrawlError) else 1
        return _EXIT_STATUSES.get(run.outcome, 0)
    if error is None:
        return _EXIT_STATUSES[Outcome.INTERRUPTED]
    if not isinstance(error, CrawlError):
        logger.error("The crawl could not start", exc_info=error)
    logs.alert(crawler.settings, str(error))
    return error.exit_status if isinstance(error, CrawlError) else 1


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
