"""A log that says what matters, and failures that reach stderr whatever the log settings."""

import logging
import sys
from typing import Any

from scrapy.logformatter import LogFormatter
from scrapy.settings import BaseSettings

logger = logging.getLogger("sitecrawler")

_CHATTY = ("addons", "core.engine", "crawler", "middleware", "statscollectors", "utils.log")


class QuietFormatter(LogFormatter):
    """The run logs each fetch itself. Scrapy's lines would hold a page's whole text."""

    def crawled(self, *args: Any, **kwargs: Any) -> Any:
        return None

    scraped = dropped = crawled


def level_of(settings: BaseSettings) -> int:
    level = settings["LOG_LEVEL"]
    return level if isinstance(level, int) else logging.getLevelNamesMapping().get(level, logging.INFO)


def hush_scrapy(settings: BaseSettings) -> None:
    """Drop Scrapy's start-up and closing notes, unless the user asks for DEBUG."""
    if level_of(settings) > logging.DEBUG:
        logger.setLevel(logging.INFO)
        for name in _CHATTY:
            logging.getLogger(f"scrapy.{name}").addFilter(lambda record: record.levelno > logging.INFO)


def reaches_stderr(settings: BaseSettings, level: int) -> bool:
    return settings.getbool("LOG_ENABLED") and not settings["LOG_FILE"] and level_of(settings) <= level


def alert(settings: BaseSettings, message: str) -> None:
    logger.error("%s", message)
    if not reaches_stderr(settings, logging.ERROR):
        print(f"sitecrawler: {message}", file=sys.stderr, flush=True)
