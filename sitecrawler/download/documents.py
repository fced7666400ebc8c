"""A response is parsed once, whether a middleware or the spider asks first."""

from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response

from sitecrawler.download.faults import STOPPING, Postponed
from sitecrawler.download.headers import header
from sitecrawler.download.options import PolitenessSettings, Purpose
from sitecrawler.download.state import PerCrawler
from sitecrawler.exceptions import CrawlError
from sitecrawler.extract.media import Media, actual_media
from sitecrawler.extract.reader import Reader
from sitecrawler.extract.sitemaps import format_of
from sitecrawler.extract.values import Document, ReadOptions, Sitemap
from sitecrawler.extract.worker import WorkerClosed
from sitecrawler.signals import aborting, crawl_failed

MAY_BE_A_SITEMAP = (Purpose.SITEMAP, Purpose.SEED)


def is_html(response: Response) -> bool:
    content_type, disposition = type_headers(response.headers)
    return actual_media(content_type, response.url, response.body, disposition) is Media.HTML


def is_read_as_sitemap(purpose: Purpose, body: bytes) -> bool:
    """Whether a body is taken for a sitemap or feed, whatever it is called. Its first bytes will do.

    A seed must begin as one, since a page or a text file may hold anything further on.
    """
    return purpose in MAY_BE_A_SITEMAP and format_of(body, strict=purpose is Purpose.SEED) not in (None, "html")


def type_headers(headers: Headers) -> tuple[str | None, str | None]:
    return header(headers, b"Content-Type"), header(headers, b"Content-Disposition")


class Documents(PerCrawler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._reader = Reader(PolitenessSettings.of(crawler.settings).max_bytes)
        self._parsed: WeakKeyDictionary[Response, Document | None] = WeakKeyDictionary()
        crawler.signals.connect(self._reader.abort, aborting)
        crawler.signals.connect(self._reader.close, signals.spider_closed)

    async def read(self, response: Response, options: ReadOptions) -> Document | None:
        """Read a body by its type. Return None for a type that we don't read."""
        if "unread" in response.flags:
            return None
        if response not in self._parsed:
            content_type, disposition = type_headers(response.headers)
            is_cut = "truncated" in response.flags
            with self._postponing():
                document = await self._reader.document(
                    response.body, content_type, response.url, options, is_cut, disposition
                )
            self._parsed[response] = document
        return self._parsed[response]

    async def read_sitemap(self, response: Response) -> Sitemap | None:
        """Read a sitemap or a feed. Return None if the body is neither."""
        with self._postponing():
            return await self._reader.sitemap(response.body, response.url, header(response.headers, b"Content-Type"))

    @contextmanager
    def _postponing(self) -> Iterator[None]:
        """Postpone the request if our child process fails, since that says nothing about the body."""
        try:
            yield
        except WorkerClosed:
            raise Postponed(STOPPING) from None
        except OSError as error:
            failure = CrawlError(f"can't start the process that parses large pages: {error.strerror}")
            self.crawler.signals.send_catch_log(crawl_failed, error=failure)
            raise Postponed(str(failure)) from None
