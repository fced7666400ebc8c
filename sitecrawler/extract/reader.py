"""Reads any body into a Document or a Sitemap, at a bounded cost."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from itertools import islice

from sitecrawler.extract import child, sitemaps
from sitecrawler.extract.encoding import decode
from sitecrawler.extract.feeds import feed_entries
from sitecrawler.extract.html import read_html
from sitecrawler.extract.media import Media, actual_media
from sitecrawler.extract.text import tidy_lines
from sitecrawler.extract.values import Document, Entry, Page, ReadOptions, Sitemap
from sitecrawler.extract.weight import GOOGLEBOT_CAP, weigh
from sitecrawler.extract.worker import ParserFailed, Worker, WorkerDied
from sitecrawler.policy.codes import Kind, Reason
from sitecrawler.policy.units import KB, MB

logger = logging.getLogger(__name__)


# Below both, even the worst markup parses in about a second, so the worker is not worth its cost.
_SMALL_BYTES, _SMALL_TAGS = 128 * KB, 4000


def _cpu_allowance(body: bytes) -> float:
    return 5 + 2 * len(body) / MB


class Reader:
    def __init__(self, cap: int = GOOGLEBOT_CAP) -> None:
        self._weigh_from = 0.75 * min(cap, GOOGLEBOT_CAP)
        self._worker = Worker()

    async def document(
        self, body: bytes, content_type: str | None, url: str, options: ReadOptions, cut: bool = False
    ) -> Document | None:
        """None for a kind of body that we don't read."""
        media = actual_media(content_type, url, body)
        if media is Media.PDF:
            return await self._in_worker(30 + _cpu_allowance(body), child.read_pdf, body, url)
        if media is Media.TEXT:
            text = decode(body, content_type, url)[1]
            return None if "\0" in text else Document(Page(text=tidy_lines(text.splitlines())))
        if media is not Media.HTML:
            return None
        arguments = body, content_type, url, options
        if len(body) > _SMALL_BYTES or body.count(b"<") > _SMALL_TAGS:
            document = await self._in_worker(_cpu_allowance(body), child.read_large_html, *arguments)
        else:
            document = _guarded(read_html, *arguments)
        return document._replace(weight=weigh(body)) if cut or len(body) >= self._weigh_from else document

    async def sitemap(self, body: bytes, url: str) -> Sitemap | None:
        """None unless the body is a sitemap or a feed."""
        form = sitemaps.format_of(body)
        if form == "text":
            return Sitemap(Kind.SITEMAP, await _gathered(sitemaps.text_entries(body)))
        if form in ("urlset", "sitemapindex"):
            return Sitemap(
                Kind.SITEMAP, await _gathered(sitemaps.xml_entries(body, url, is_index=form == "sitemapindex"))
            )
        if form in (None, "html"):
            return None
        try:
            entries = await self._worker.call(10 * _cpu_allowance(body), feed_entries, body, url, form == "json")
        except (WorkerDied, ParserFailed) as error:
            logger.debug("Could not read the feed %s: %r", url, error)
            return None
        return Sitemap(Kind.FEED, entries)

    async def _in_worker(self, seconds: float, read: Callable[..., Document], *arguments: object) -> Document:
        try:
            return await self._worker.call(seconds, read, *arguments)
        except WorkerDied:
            return Document.unreadable(Reason.TOO_COMPLEX)
        except ParserFailed as error:
            logger.debug("The parser failed: %s", error)
            return Document.unreadable()

    def abort(self) -> None:
        self._worker.abort()

    async def close(self) -> None:
        await self._worker.close()


async def _gathered(entries: Iterator[Entry]) -> list[Entry]:
    """A large sitemap takes seconds, so other downloads get turns meanwhile."""
    found: list[Entry] = []
    while batch := list(islice(entries, 2000)):
        found += batch
        await asyncio.sleep(0)
    return found


def _guarded(read: Callable[..., Document], *arguments: object) -> Document:
    try:
        return read(*arguments)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a Rust panic is no Exception, and would hang the crawl
        logger.debug("The parser failed", exc_info=True)
        return Document.unreadable()
