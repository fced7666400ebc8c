"""Holds a spider to nofollow, noindex and noarchive, in what it yields."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.http import Response

from sitecrawler.download.documents import Documents, is_html
from sitecrawler.download.faults import Postponed
from sitecrawler.download.options import RequestOptions
from sitecrawler.extract.values import KEPT_UNDER_NOARCHIVE, Link
from sitecrawler.items import VisitItem
from sitecrawler.middlewares import Middleware
from sitecrawler.urls import WEB_SCHEMES, Normalizer, resolve


class DirectivesSpiderMiddleware(Middleware):
    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        unfollowed: set[str] | None = None
        async for output in result:
            if isinstance(output, VisitItem) and hasattr(output, "visit"):
                obey_directives(output)
            elif not isinstance(output, Request):
                if "noindex" in response.flags:
                    self.count("refused/noindex")
                    continue
            elif output.method == "GET":
                if unfollowed is None:
                    unfollowed = await self._unfollowed_links(response)
                if "nofollow" in response.flags or (unfollowed and _identity(output.url) in unfollowed):
                    self.count("refused/nofollow")
                    continue
            yield output

    async def _unfollowed_links(self, response: Response) -> set[str]:
        document = None
        if response.request and 200 <= response.status < 300 and is_html(response):
            with suppress(Postponed):
                document = await Documents.of(self.crawler).read(response, RequestOptions.of(response.request).reading)
        links = [link for link in document.links if link.usable] if document else []
        unfollowed = {_identity(link.target) for link in links if link.nofollow}
        return unfollowed and unfollowed - {_identity(link.target) for link in links if not link.nofollow}


def _identity(url: str) -> str:
    resolved = resolve(url) or url
    return Normalizer(keep_slash=True).address(resolved).url if resolved.startswith(WEB_SCHEMES) else url


def obey_directives(item: VisitItem) -> None:
    """Take out of our own spider's item what may not be stored, and mark the links that may not be followed."""
    visit = item.visit
    directives, document = visit.obeyed, visit.document
    is_private = directives.noindex or directives.noarchive
    if directives.noindex:
        visit.page = None
        item.keep_only()
    elif directives.noarchive:
        item.keep_only(*KEPT_UNDER_NOARCHIVE)
    if is_private:
        visit.capture = None

    def restricted(link: Link) -> Link:
        return link._replace(anchor=None if is_private else link.anchor, nofollow=link.nofollow or directives.nofollow)

    if document and (is_private or directives.nofollow):
        links, feeds = tuple(map(restricted, document.links)), tuple(map(restricted, document.feeds))
        related = () if directives.nofollow else document.related
        visit.document = document._replace(links=links, feeds=feeds, related=related)
