"""Reads any body into a Document or a Sitemap, at a bounded cost."""

import logging
from collections.abc import Callable
from itertools import accumulate
from typing import TypeVar

from sitecrawler.codes import Reason
from sitecrawler.extract import child, sitemaps
from sitecrawler.extract.encoding import decode, without_cut_character
from sitecrawler.extract.entries import SITEMAP_FORMS, read_entries
from sitecrawler.extract.html import read_html
from sitecrawler.extract.limits import cpu_timer
from sitecrawler.extract.media import Media, actual_media
from sitecrawler.extract.plain import plain_markdown
from sitecrawler.extract.text import tidy_lines
from sitecrawler.extract.values import Document, Page, ReadOptions, Sitemap
from sitecrawler.extract.weight import GOOGLEBOT_CAP, weigh
from sitecrawler.extract.worker import ParserFailed, Worker, WorkerDied
from sitecrawler.units import KB, MB

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Below both, the parser takes a second or two at worst, so the worker is not worth its cost.
_SMALL_BYTES, _SMALL_TAGS = 128 * KB, 4000
_SMALL_SECONDS = 0.5  # a small page that takes longer goes to the worker after all
_SMALL_SITEMAP = MB  # unpacked
_SITEMAP_SECONDS = 100
_FILE_SECONDS = 30  # more CPU than a page gets, since a small file can hold a long text


def _cpu_allowance(body: bytes) -> float:
    return 5 + 2 * len(body) / MB


class Reader:
    """Reads small pages and sitemaps in this process, and whatever could hang or crash it in the worker."""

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
        """Read a page or a file, or return None for a kind of body that we don't read."""
        media = actual_media(content_type, url, body, disposition)
        if media is not Media.HTML:
            return await self._file(media, body, content_type, url)
        arguments = without_cut_character(body) if cut else body, content_type, url, options
        document = (_is_small(body) and _read_here(*arguments)) or await self._large_html(*arguments)
        return document._replace(weight=weigh(body)) if cut or len(body) >= self._weigh_from else document

    async def _large_html(self, body: bytes, *arguments: object) -> Document:
        document = await self._in_worker(_cpu_allowance(body), child.read_large_html, body, *arguments)
        if document.is_readable:
            return document
        return await self._in_worker(2 * _cpu_allowance(body), child.read_flattened_html, body, *arguments)

    async def _file(self, media: Media, body: bytes, content_type: str | None, url: str) -> Document | None:
        seconds = _FILE_SECONDS + _cpu_allowance(body)
        if media is Media.PDF:
            return await self._in_worker(seconds, child.read_pdf, body, url)
        if media is Media.OFFICE:
            return await self._in_worker(seconds, child.read_office, body, url)
        if media is Media.CSV:
            return await self._in_worker(seconds, child.read_csv, body, content_type, url)
        if media is Media.MARKDOWN:
            return await self._in_worker(seconds, child.read_markdown, body, content_type, url)
        return _plain_text(body, content_type) if media is Media.TEXT else None

    async def sitemap(self, body: bytes, url: str, content_type: str | None = None) -> Sitemap | None:
        """Read a sitemap or a feed, or return None if the body is neither."""
        form = sitemaps.format_of(body)
        if form is None or form == "html":
            return None
        arguments = body, content_type, url, form
        try:
            if form not in SITEMAP_FORMS:
                listing = await self._worker.call(10 * _cpu_allowance(body), read_entries, *arguments)
            elif any(size > _SMALL_SITEMAP for size in accumulate(map(len, sitemaps.unpacked(body)))):
                listing = await self._worker.call(_SITEMAP_SECONDS, read_entries, *arguments)
            else:
                listing = read_entries(*arguments)
        except WorkerDied:
            logger.warning("Could not read %s: it takes too much time or memory", url)
            return None
        except ParserFailed as error:
            logger.debug("Could not read %s: %r", url, error)
            return None
        if listing.is_cut:
            logger.warning("Took only the first %s entries of %s", f"{len(listing.entries):,}", url)
        return listing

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


def _plain_text(body: bytes, content_type: str | None) -> Document | None:
    source = decode(body, content_type)
    if "\0" in source:
        return None
    text = tidy_lines(source.splitlines())
    return Document(Page(text=text, main_text=text, markdown=plain_markdown(source)))


def _is_small(body: bytes) -> bool:
    return len(body) <= _SMALL_BYTES and body.count(b"<") <= _SMALL_TAGS


def _read_here(*arguments: object) -> Document | None:
    try:
        return cpu_timer.call(_SMALL_SECONDS, read_html, *arguments)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a Rust panic is no Exception, and would hang the crawl
        logger.debug("The parser failed", exc_info=True)
        return None
