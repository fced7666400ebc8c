"""Normalizes each visit's URLs, deduplicates them into SQLite, and returns the flat item that -o exports."""

import asyncio
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import islice
from typing import Any, Self, TypeVar, cast

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from sitecrawler.items import Exported, Listing, Visit
from sitecrawler.policy.codes import Kind, State
from sitecrawler.policy.units import format_time
from sitecrawler.policy.urls import Address
from sitecrawler.run import Run
from sitecrawler.spiders.site import SiteSpider
from sitecrawler.store.results import Result

T = TypeVar("T")

_Batch = list[tuple[Callable[[], Any], asyncio.Future[Any]]]
_ENTRIES_PER_COMMIT = 2000
_MANY_LINKS = 1000
_LONGEST_WAIT = 0.02


class DatabasePipeline:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._store = run.store
        self._normalize = run.store.context.normalizer.address
        self._normalize_link = lru_cache(maxsize=8192)(self._normalize)
        self._pending: _Batch = []
        self._archive = None
        if run.params.warc:
            from sitecrawler.warc import Archive

            self._archive = Archive(run.params.warc, run.store.db.path.stem, run.store.context.run)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(SiteSpider, crawler.spider).run)

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Visit):
            return item
        try:
            result = await self._store_visit(item)
        except DropItem:
            self._run.dispatch.settle(item.job, item.requested, recorded=False)
            raise
        self._run.dispatch.settle(item.job, item.requested, recorded=True)
        if not result.is_final or result.row.kind != Kind.PAGE or (result.row.noindex and result.row.state == State.OK):
            raise DropItem("not a final answer for an indexable page")
        return self._exported(item, result)

    async def _store_visit(self, visit: Visit) -> Result:
        if visit.listing:
            await self._store_entries(visit.job.id, visit.listing)

        def record() -> Result:
            if self._archive:
                self._archive.keep(visit)
            return self._run.record(visit, self._addresses(visit))

        return await self._commit(record, is_large=len(visit.document.links if visit.document else ()) > _MANY_LINKS)

    def _addresses(self, visit: Visit) -> dict[str, Address]:
        urls = [visit.redirect.target] if visit.redirect and visit.redirect.target else []
        if document := visit.document:
            urls += [link.target for link in document.links if link.usable]
            urls += document.feeds + document.assets
        return dict(zip(urls, map(self._normalize_link, urls), strict=True))

    async def _store_entries(self, source: int, listing: Listing) -> None:
        """In batches. The sitemap's own row stays due until the last, so a crash only repeats work."""
        while batch := list(islice(listing.entries, _ENTRIES_PER_COMMIT)):
            entries = [(self._normalize(entry.target), entry) for entry in batch]
            await self._commit(partial(self._store.listings.take_entries, source, listing.kind, entries), is_large=True)
            if self._run.is_aborted:
                raise DropItem("the run is over")

    async def _commit(self, work: Callable[[], T], is_large: bool) -> T:
        """A commit is costly, so it waits a moment if most of the jobs in flight have yet to share it."""
        loop = asyncio.get_running_loop()
        done: asyncio.Future[T] = loop.create_future()
        self._pending.append((work, done))
        if len(self._pending) == 1:
            loop.call_later(_LONGEST_WAIT, self._flush, self._pending)
        if is_large or 2 * len(self._pending) >= self._run.dispatch.in_flight:
            loop.call_soon(self._flush, self._pending)
        return await done

    def _flush(self, batch: _Batch) -> None:
        if batch is not self._pending:
            return
        self._pending = []
        results = []
        if not self._run.has_failed:
            with self._run.failing_on_error():
                with self._store.transaction():
                    results = [work() for work, _ in batch]
                self._run.dispatch.take_news()
        for position, (_, done) in enumerate(batch):
            if self._run.has_failed:
                done.set_exception(DropItem("the run has failed"))
            else:
                done.set_result(results[position])
        batch.clear()  # a timer still holds it

    def _exported(self, visit: Visit, result: Result) -> Exported:
        row, document = result.row, visit.document
        exported = Exported(
            *(row.url, row.fetch_url, visit.status, str(row.state), row.reason and str(row.reason)),
            *(row.redirect_to, row.content_type, bool(row.truncated), format_time(visit.at)),
        )
        if row.state == State.OK and document:
            exported.title, exported.description, exported.lang = document.title, document.description, document.lang
            exported.canonical = document.canonical and self._normalize_link(document.canonical).url
            exported.text = None if row.noarchive else document.text
        elif row.state == State.OK:  # a 304
            ItemAdapter(exported).update(self._store.contents.copy_of(row.id))
        return exported

    def close_spider(self) -> None:
        if self._archive:
            self._archive.close()
