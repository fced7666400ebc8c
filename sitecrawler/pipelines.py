"""Each visit's URLs are normalized, its response is archived, and it is deduplicated into SQLite."""

import json
import logging
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.serialize import ScrapyJSONEncoder

from sitecrawler import clock
from sitecrawler.codes import Reason
from sitecrawler.engine import is_closing
from sitecrawler.exceptions import CrawlError
from sitecrawler.extensions.run import Run
from sitecrawler.extract.values import PAGE_FIELDS, Page, Sitemap
from sitecrawler.items import Job, Visit, VisitItem
from sitecrawler.logs import NotExported
from sitecrawler.middlewares.directives import obey_directives
from sitecrawler.scheduler import DatabaseScheduler
from sitecrawler.signals import crawl_failed, job_abandoned
from sitecrawler.spiders.pending import is_copy
from sitecrawler.store.commits import GroupCommit
from sitecrawler.urls import Address, Normalizer

logger = logging.getLogger(__name__)

_ENTRIES_PER_COMMIT = 2000
_MANY_LINKS = 1000  # such a page does not wait for others, which would hold all their links in memory
_NOT_PASSED_ON = (
    "The item for %s did not reach sitecrawler's pipelines, so it is not stored. Return the item, "
    "or a dict with its url and text; to remove a page, raise DropItem"
)
_encode = ScrapyJSONEncoder(ensure_ascii=False, allow_nan=False).encode


class PipelineManager(ItemPipelineManager):
    """Scrapy only logs an error in `close_spider`, where a pipeline may have lost its last batch."""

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

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def ours(self, item: Any) -> VisitItem | None:
        """None for another kind of item. A copy that other code made of ours leads back to it, with the edits."""
        if isinstance(item, VisitItem) and hasattr(item, "visit"):
            return item
        scheduler = DatabaseScheduler.of(self.crawler)
        for job in () if scheduler is None else scheduler.jobs:
            if job.item and not job.result and is_copy(item, job.item):
                copy = ItemAdapter(item)
                job.item.keep_only()
                ItemAdapter(job.item).update({name: copy[name] for name in PAGE_FIELDS if name in copy})
                obey_directives(job.item)
                return job.item
        return None


class NormalizePipeline(_Pipeline):
    def process_item(self, item: Any) -> Any:
        if ours := self.ours(item):
            normalize(ours, self.run.normalizer)
        return ours or item


def normalize(item: VisitItem, normalizer: Normalizer) -> None:
    """Find the identity of each URL that the visit names."""
    visit, address = item.visit, _cached(normalizer)
    if visit.addresses is not None:
        return
    urls = [visit.redirect.target] if visit.redirect and visit.redirect.target else []
    if document := visit.document:
        urls += [link.target for link in document.links + document.feeds if link.usable]
        urls += document.assets + document.other_assets + document.related
        urls += (document.markup and document.markup.alternates) or ()
    urls += visit.stylesheet_assets or ()
    item.canonical = item.canonical and address(item.canonical).url
    visit.addresses = dict(zip(urls, map(address, urls), strict=True))


@lru_cache(maxsize=4)
def _cached(normalizer: Normalizer) -> Callable[[str], Address]:
    return lru_cache(maxsize=8192)(normalizer.address)


class WarcPipeline(_Pipeline):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (folder := self.run.params.warc):
            raise NotConfigured
        from sitecrawler.warc import Archive

        self._archive = Archive(folder, self.run.db.path.stem, self.run.log.id)

    def process_item(self, item: Any) -> Any:
        if ours := self.ours(item):
            with self.run.failing_on_error():
                self._archive.keep(ours.visit)
        return ours or item

    def close_spider(self) -> None:
        self._archive.close()


class DatabasePipeline(_Pipeline):
    """Stores a visit, and passes on the flat item that `-o` writes."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._commits = GroupCommit(self.run.commit)
        self._has_warned = False
        crawler.signals.connect(self._store_abandoned, job_abandoned)

    async def process_item(self, item: Any) -> Any:
        if (ours := self.ours(item)) is None:
            return item
        visit = ours.visit
        normalize(ours, self.run.normalizer)  # in case this pipeline was moved ahead of that one
        visit.page = visit.page and _storable(ours)
        await self._store(visit)
        if not (visit.job.result and visit.job.result.exported):
            raise NotExported("no final answer for an indexable page")
        return visit.job.result.exported

    async def _store_abandoned(self, job: Job) -> None:
        """Other code has kept its item from us. The page is not stored, but its links are still followed."""
        if job.item is None:
            reason = Reason.COMPONENT_ERROR if job.error else Reason.IGNORED
            job.item = VisitItem.of(Visit(job, clock.now(), requested=job.was_sent, error=reason, detail=job.error))
        obey_directives(job.item)
        visit = job.item.visit
        if visit.page and job.error:
            visit.error, visit.detail = Reason.COMPONENT_ERROR, job.error
        elif visit.page and job.is_dropped:
            visit.error = Reason.DROPPED
        elif visit.page:  # a forgotten `return item` must not empty the database
            visit.error = Reason.IGNORED
            if not self._has_warned:
                self._has_warned = True
                logger.warning(_NOT_PASSED_ON, job.fetch_url)
        visit.page = None
        job.item.keep_only()
        normalize(job.item, self.run.normalizer)
        await self._store(visit)

    async def _store(self, visit: Visit) -> None:
        job = visit.job
        if job.result or (visit.sitemap and not await self._store_entries(job, visit.sitemap)):
            return
        is_large = visit.document is not None and len(visit.document.links) > _MANY_LINKS
        group_size = 1 if is_large else self.run.dispatcher.in_flight / 2
        job.result = await self._commits.submit(partial(self.run.frontier.outcomes.record, visit), group_size)
        logger.debug("%s %s", visit.cause, job.fetch_url)

    async def _store_entries(self, job: Job, sitemap: Sitemap) -> bool:
        """False if the crawl stops first. The sitemap's own row stays due until the last, so that only repeats work."""
        address, take = self.run.normalizer.address, self.run.frontier.sitemaps.take_entries
        for start in range(0, len(sitemap.entries), _ENTRIES_PER_COMMIT):
            if start and is_closing(self.crawler):
                return False
            batch = [(address(entry.target), entry) for entry in sitemap.entries[start : start + _ENTRIES_PER_COMMIT]]
            await self._commits.submit(partial(take, job.id, sitemap.kind, batch), group_size=1)
        return True


def _storable(item: VisitItem) -> Page:
    """What other code has left in the item. A bad value fails this page, and not the commit that it would share."""
    values = item.page_values()
    fields = values.pop("fields") or {}
    for name, value in values.items():
        if not isinstance(value, str | None):
            raise TypeError(f"{name} must be a string or None, not {type(value).__name__}")
        if value and not value.isascii():
            value.encode()  # SQLite refuses a lone surrogate
    return Page(**values, fields=json.loads(_encode(dict(fields)).encode()) if fields else {})
