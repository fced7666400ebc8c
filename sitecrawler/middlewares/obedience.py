"""For the add-on: holds another project's spider to nofollow and noindex."""

from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from sitecrawler.middlewares.commons import Commons
from sitecrawler.policy.urls import WEB_SCHEMES, Normalizer, resolve


def _identity(url: str) -> str:
    resolved = resolve(url) or url
    return Normalizer(keep_slash=True).address(resolved).url if resolved.startswith(WEB_SCHEMES) else url


class DirectivesSpiderMiddleware(BaseSpiderMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._commons = Commons.of(crawler)
        self._forbidden: WeakKeyDictionary[Response, set[str] | None] = WeakKeyDictionary()

    def get_processed_request(self, request: Request, response: Response | None) -> Request | None:
        if response is None or response.request is None:
            return request
        if response not in self._forbidden:
            self._forbidden[response] = self._forbidden_links(response.request, "nofollow" in response.flags)
        forbidden = self._forbidden[response]
        is_forbidden = forbidden is None or (forbidden and _identity(request.url) in forbidden)
        if is_forbidden and request.method == "GET":
            self.crawler.stats.inc_value("sitecrawler/refused/nofollow")
            return None
        return request

    def _forbidden_links(self, request: Request, whole_page: bool) -> set[str] | None:
        """None stands for everything."""
        if whole_page:
            return None
        document = self._commons.trip(request).document
        links = [link for link in document.links if link.usable] if document else []
        unfollowed = {_identity(link.target) for link in links if link.nofollow}
        return unfollowed and unfollowed - {_identity(link.target) for link in links if not link.nofollow}

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if response is not None and "noindex" in response.flags:
            self.crawler.stats.inc_value("sitecrawler/refused/noindex")
            return None
        return item
