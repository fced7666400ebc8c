"""A seed's user:password@ goes to that host alone."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitecrawler.middlewares.commons import Middleware
from sitecrawler.middlewares.manners import Wanted, Wishes
from sitecrawler.policy.urls import host_of, origin_of


class SeedAuthMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._by_origin: dict[str, str] = {}
        for seed in getattr(crawler.spider, "seeds", ()):
            if seed.authorization:
                self._by_origin[origin_of(seed.url)] = seed.authorization
                self._by_origin.setdefault("https://" + host_of(seed.url), seed.authorization)
        if not self._by_origin:
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        wishes = Wishes.of(request)
        if wishes.wanted is Wanted.RESOURCE and wishes.named_by != host_of(request.url):
            return  # or one site's scripts could read another with our password
        if authorization := self._by_origin.get(origin_of(request.url)):
            request.headers[b"Authorization"] = authorization
