"""Every request says who we are."""

from scrapy import Request
from scrapy.crawler import Crawler

from sitecrawler.middlewares import Middleware


class UserAgentMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.user_agent = self.politeness.user_agent

    def process_request(self, request: Request) -> None:
        request.headers.setdefault(b"User-Agent", self.user_agent)
