"""Holds a spider to nofollow, noindex and noarchive, in what it yields."""

from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.http import Response

from sitecrawler.download.documents import Documents, is_html
from sitecrawler.download.faults import Postponed
from sitecrawler.download.options import RequestOptions
from sitecrawler.items import is_ours
from sitecrawler.middlewares import Middleware
from sitecrawler.urls import WEB_SCHEMES, Normalizer, resolve


class DirectivesSpiderMiddleware(Middleware):
    """Drops the items of a noindex page and the requests of nofollow links. Our own item is trimmed instead."""

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        unfollowed: set[str] | None = None
        async for output in result:
            if is_ours(output):
                output.obey_directives()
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
