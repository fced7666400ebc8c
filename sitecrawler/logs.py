"""A log that says what matters, and failures that reach stderr whatever the log settings."""

import logging
import os
import re
import sys
from typing import Any

from scrapy import Request
from scrapy.exceptions import DropItem
from scrapy.logformatter import LogFormatter
from scrapy.settings import BaseSettings

from sitecrawler.download.options import OPTIONS, is_set
from sitecrawler.items import ExportedItem, VisitItem

logger = logging.getLogger("sitecrawler")

_CHATTY = ("addons", "core.engine", "crawler", "extensions.logstats", "extensions.memusage", "middleware", "utils.log")
_SECRET_SETTING = re.compile(r"('\w*(?:PASS|PASSWORD|SECRET_ACCESS_KEY|TOKEN)': ).*")


class NotExported(DropItem):
    """The visit is stored, but it is no final answer for an indexable page."""


class QuietFormatter(LogFormatter):
    """The pipeline logs each of our fetches itself, and the summary counts the pages that were dropped."""

    def crawled(self, request: Request, *args: Any) -> Any:
        return None if OPTIONS in request.meta else super().crawled(request, *args)

    def scraped(self, item: Any, *args: Any) -> Any:
        return None if isinstance(item, ExportedItem) else super().scraped(item, *args)

    def dropped(self, item: Any, exception: BaseException, *args: Any) -> Any:
        if isinstance(exception, NotExported):
            return None
        line = super().dropped(item, exception, *args)
        return {**line, "level": logging.DEBUG} if isinstance(item, VisitItem | ExportedItem) else line


def level_of(settings: BaseSettings) -> int:
    level = settings["LOG_LEVEL"]
    return level if isinstance(level, int) else logging.getLevelNamesMapping().get(level, logging.INFO)


def hush_scrapy(settings: BaseSettings) -> None:
    """Drop Scrapy's start-up and closing notes, unless the user asks for DEBUG."""
    logging.getLogger("scrapy.crawler").addFilter(_hide_secret_settings)
    if level_of(settings) > logging.DEBUG:
        logger.setLevel(logging.INFO)
        buries_the_summary = reaches_terminal(settings) and not is_set(settings, "STATS_DUMP")
        for name in (*_CHATTY, "statscollectors") if buries_the_summary else _CHATTY:
            logging.getLogger(f"scrapy.{name}").addFilter(lambda record: record.levelno > logging.INFO)


def _hide_secret_settings(record: logging.LogRecord) -> bool:
    if isinstance(record.args, dict) and isinstance(listed := record.args.get("settings"), str):
        record.args = {"settings": _SECRET_SETTING.sub(r"\1'***',", listed)}
    return True


def reaches_stderr(settings: BaseSettings, level: int) -> bool:
    return settings.getbool("LOG_ENABLED") and not settings["LOG_FILE"] and level_of(settings) <= level


def reaches_terminal(settings: BaseSettings) -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb" and reaches_stderr(settings, logging.INFO)


def alert(settings: BaseSettings, message: str) -> None:
    logger.error("%s", message)
    if not reaches_stderr(settings, logging.ERROR):
        print(f"sitecrawler: {message}", file=sys.stderr, flush=True)
