"""Reads any body into a Document or a Listing, at a bounded cost."""

import logging
from collections.abc import Callable

from sitecrawler.extract import child, sitemaps
from sitecrawler.extract.encoding import decode
from sitecrawler.extract.feeds import feed_entries
from sitecrawler.extract.html import read_html
from sitecrawler.extract.media import Media, actual_media
from sitecrawler.extract.text import tidy_lines
from sitecrawler.extract.weight import GOOGLEBOT_CAP, weigh
from sitecrawler.extract.worker import ParserFailed, Worker, WorkerDied
from sitecrawler.items import Document, Listing
from sitecrawler.policy.codes import Kind, Reason
from sitecrawler.policy.units import KB, MB

logger = logging.getLogger(__name__)


# Below both, even the worst markup parses in about a second, so the worker is not worth its cost.
_SMALL_BYTES, _SMALL_TAGS = 128 * KB, 4000


def _cpu_allowance(body: bytes) -> float:
    return 5 + 2 * len(body) / MB


class Reader:
    def __init__(self, cap: int = GOOGLEBOT_CAP, with_assets: bool = False) -> None:
        self._weigh_from = 0.75 * min(cap, GOOGLEBOT_CAP)
        self._with_assets = with_assets
        self._worker = Worker()

    async def document(self, body: bytes, content_type: str | None, url: str, cut: bool = False) -> Document | None:
        """None for a kind of body that we don't read."""
        media = actual_media(content_type, url, body)
        if media is Media.PDF:
            return await self._in_worker(30 + _cpu_allowance(body), child.read_pdf, body, url)
        if media is Media.TEXT:
            text = decode(body, content_type, url)[1]
            return None if "\0" in text else Document(text=tidy_lines(text.splitlines()))
        if media is not Media.HTML:
            return None
        arguments = body, content_type, url, self._with_assets
        if len(body) > _SMALL_BYTES or body.count(b"<") > _SMALL_TAGS:
            document = await self._in_worker(_cpu_allowance(body), child.read_large_html, *arguments)
        else:
            document = _guarded(read_html, *arguments)
        return document._replace(weight=weigh(body)) if cut or len(body) >= self._weigh_from else document

    async def listing(self, body: bytes, url: str) -> Listing | None:
        """None unless the body is a sitemap or a feed."""
        form = sitemaps.format_of(body)
        if form == "text":
            return Listing(Kind.SITEMAP, sitemaps.text_entries(body))
        if form in ("urlset", "sitemapindex"):
            return Listing(Kind.SITEMAP, sitemaps.xml_entries(body, url, is_index=form == "sitemapindex"))
        if form in (None, "html"):
            return None
        try:
            entries = await self._worker.call(10 * _cpu_allowance(body), feed_entries, body, url, form == "json")
        except (WorkerDied, ParserFailed) as error:
            logger.debug("Could not read the feed %s: %r", url, error)
            return None
        return Listing(Kind.FEED, iter(entries))

    async def _in_worker(self, seconds: float, read: Callable[..., Document], *arguments: object) -> Document:
        try:
            return await self._worker.call(seconds, read, *arguments)
        except WorkerDied:
            return Document(problem=Reason.TOO_COMPLEX)
        except ParserFailed as error:
            logger.debug("The parser failed: %s", error)
            return Document(problem=Reason.UNREADABLE)

    async def close(self) -> None:
        await self._worker.close()


def _guarded(read: Callable[..., Document], *arguments: object) -> Document:
    try:
        return read(*arguments)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a Rust panic is no Exception, and would hang the crawl
        logger.debug("The parser failed", exc_info=True)
        return Document(problem=Reason.UNREADABLE)
