"""Each visit's URLs are normalized, its response is archived, and it is deduplicated into SQLite."""

import json
import logging
from functools import lru_cache, partial
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.serialize import ScrapyJSONEncoder

from sitecrawler import clock
from sitecrawler.codes import Reason
from sitecrawler.engine import is_closing
from sitecrawler.exceptions import CrawlError
from sitecrawler.extensions.run import Run
from sitecrawler.extract.plain import plain_markdown
from sitecrawler.extract.values import Page, Sitemap
from sitecrawler.items import ExportedItem, VisitItem
from sitecrawler.logs import NotExported
from sitecrawler.signals import crawl_failed
from sitecrawler.store.commits import GroupCommit
from sitecrawler.visits import Job, Visit

logger = logging.getLogger(__name__)

_ENTRIES_PER_COMMIT = 2000
_MANY_LINKS = 1000  # such a page does not wait for others, which would hold all their links in memory
_NOT_PASSED_ON = (
    "The item for %s did not reach sitecrawler's pipelines, so it is not stored. Return the item, "
    "or a dict with its url and text; to remove a page, raise DropItem"
)
_encode = ScrapyJSONEncoder(ensure_ascii=False, allow_nan=False).encode


class PipelineManager(ItemPipelineManager):
    """Fails the run on an error in `close_spider`, where a pipeline may lose its last batch. Scrapy only logs it."""

    _has_opened = False  # if not, that is the error to report

    async def open_spider_async(self) -> None:
        await super().open_spider_async()
        self._has_opened = True

    async def close_spider_async(self) -> None:
        try:
            await super().close_spider_async()
        except Exception:
            if self.crawler and self._has_opened:
                failure = CrawlError("a pipeline failed to close; the log has the traceback")
                self.crawler.signals.send_catch_log(crawl_failed, error=failure)
            raise


class _Pipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.run = crawler, Run.of(crawler)
        self.pending = self.run.spider.pending
        self.address_of = lru_cache(maxsize=8192)(self.run.frontier.normalizer.address)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def normalize(self, item: VisitItem) -> None:
        if item.visit.addresses is None:
            item.visit = item.visit.normalized(self.address_of)
            item.canonical = item.canonical and self.address_of(item.canonical).url


class NormalizePipeline(_Pipeline):
    """Finds the identity of each URL that a visit names."""

    def process_item(self, item: Any) -> Any:
        if ours := self.pending.restore(item):
            self.normalize(ours)
        return ours or item


class WarcPipeline(_Pipeline):
    """Writes each response to a WARC file, if the argument `warc` asks for that."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (folder := self.run.params.warc):
            raise NotConfigured
        from sitecrawler.warc import Archive

        self._archive = Archive(folder, self.run.db.path.stem, self.run.frontier.run.id)

    def process_item(self, item: Any) -> Any:
        if ours := self.pending.restore(item):
            with self.run.failing_on_error():
                self._archive.keep(ours.visit)
        return ours or item

    def close_spider(self) -> None:
        self._archive.close()


class DatabasePipeline(_Pipeline):
    """Gives each visit to the frontier to be recorded, and passes on the flat item that `-o` writes."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._frontier, self._commits = self.run.frontier, GroupCommit(self.run.commit)
        self._has_warned = False

    async def process_item(self, item: Any) -> Any:
        if (ours := self.pending.restore(item)) is None:
            return item
        self.normalize(ours)  # in case this pipeline was moved ahead of that one
        if exported := await self._store(ours.visit._replace(page=ours.visit.page and _storable(ours))):
            return exported
        raise NotExported("no final answer for an indexable page")

    async def store_withheld(self, job: Job, was_sent: bool, reason: Reason, detail: str | None) -> None:
        """Record a job whose item other code has kept from us. Its page is not stored, but its links are followed."""
        if item := self.pending.take(job):
            visit = item.visit.obeying_directives()
        else:
            visit = Visit(job, clock.now(), requested=was_sent, error=reason, detail=detail)
        if visit.page:
            visit = visit._replace(page=None, error=reason, detail=detail)
            if reason == Reason.IGNORED and not self._has_warned:  # most likely a forgotten `return item`
                self._has_warned = True
                logger.warning(_NOT_PASSED_ON, job.fetch_url)
        await self._store(visit.normalized(self.address_of))

    async def _store(self, visit: Visit) -> ExportedItem | None:
        self.pending.take(visit.job)
        if visit.sitemap:
            if (has_news := await self._store_entries(visit, visit.sitemap)) is None:
                return None
            visit = visit._replace(has_new_entries=has_news)
        is_large = visit.document is not None and len(visit.document.links) > _MANY_LINKS
        group_size = 1 if is_large else self._frontier.in_flight / 2
        exported = await self._commits.submit(partial(self._frontier.record, visit), group_size)
        logger.debug("%s %s", visit.cause, visit.job.fetch_url)
        return exported

    async def _store_entries(self, visit: Visit, sitemap: Sitemap) -> bool | None:
        """Store a sitemap's entries, a part in each commit. Return whether any is news, or None if the crawl stops.

        The sitemap's own row stays due until the last, so a stop only repeats work.
        """
        address_of, has_news = self._frontier.normalizer.address, False
        for start in range(0, len(sitemap.entries), _ENTRIES_PER_COMMIT):
            if start and is_closing(self.crawler):
                return None
            part = [(address_of(one.target), one) for one in sitemap.entries[start : start + _ENTRIES_PER_COMMIT]]
            has_news |= bool(await self._commits.submit(partial(self._frontier.add_entries, visit, part), group_size=1))
        return has_news


def _storable(item: VisitItem) -> Page:
    """Return the page as other code has left it. A bad value fails this page here, and not a whole commit."""
    values = item.page_values()
    fields = values.pop("fields") or {}
    for name, value in values.items():
        if not isinstance(value, str | None):
            raise TypeError(f"{name} must be a string or None, not {type(value).__name__}")
        if value and not value.isascii():
            value.encode()  # SQLite refuses a lone surrogate
    read = item.visit.page or Page()
    if item.main_text == read.main_text:
        values["markdown"] = item.markdown or read.markdown
    elif item.markdown in (None, read.markdown):  # what other code took out of the main text must not live on here
        values["markdown"] = item.main_text and plain_markdown(item.main_text)
    return Page(**values, fields=json.loads(_encode(dict(fields)).encode()) if fields else {})
