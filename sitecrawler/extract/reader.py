"""Reads any body into a Document or a Sitemap, at a bounded cost."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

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

T = TypeVar("T")

# Below both, even the worst markup parses in about a second, so the worker is not worth its cost.
_SMALL_BYTES, _SMALL_TAGS = 128 * KB, 4000
_FILE_SECONDS = 30  # more CPU than a page gets, since a small file can hold a long text


def _cpu_allowance(body: bytes) -> float:
    return 5 + 2 * len(body) / MB


class Reader:
    def __init__(self, cap: int = GOOGLEBOT_CAP) -> None:
        self._weigh_from = 0.75 * min(cap, GOOGLEBOT_CAP)
        self._worker = Worker()

    async def document(
        self,
        body: bytes,
        content_type: str | None,
        url: str,
        options: ReadOptions,
        cut: bool = False,
        disposition: str | None = None,
    ) -> Document | None:
        """None for a kind of body that we don't read."""
        media = actual_media(content_type, url, body, disposition)
        if media is not Media.HTML:
            return await self._file(media, body, content_type, url)
        arguments = body, content_type, url, options
        if len(body) > _SMALL_BYTES or body.count(b"<") > _SMALL_TAGS:
            document = await self._in_worker(_cpu_allowance(body), child.read_large_html, *arguments)
        else:
            document = _guarded(read_html, *arguments)
        return document._replace(weight=weigh(body)) if cut or len(body) >= self._weigh_from else document

    async def _file(self, media: Media, body: bytes, content_type: str | None, url: str) -> Document | None:
        seconds = _FILE_SECONDS + _cpu_allowance(body)
        if media is Media.PDF:
            return await self._in_worker(seconds, child.read_pdf, body, url)
        if media is Media.OFFICE:
            return await self._in_worker(seconds, child.read_office, body, url)
        if media is Media.MARKDOWN:
            return await self._in_worker(seconds, child.read_markdown, body, content_type, url)
        return _plain_text(body, content_type, url) if media is Media.TEXT else None

    async def sitemap(self, body: bytes, url: str, content_type: str | None = None) -> Sitemap | None:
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
            seconds = 10 * _cpu_allowance(body)
            entries = await self._worker.call(seconds, feed_entries, body, content_type, url, form == "json")
        except (WorkerDied, ParserFailed) as error:
            logger.debug("Could not read the feed %s: %r", url, error)
            return None
        return Sitemap(Kind.FEED, entries)

    async def _in_worker(self, seconds: float, read: Callable[..., T], *arguments: object) -> T | Document:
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


def _plain_text(body: bytes, content_type: str | None, url: str) -> Document | None:
    source = decode(body, content_type, url)[1]
    if "\0" in source:
        return None
    text = tidy_lines(source.splitlines())
    return Document(Page(text=text, main_text=text))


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
