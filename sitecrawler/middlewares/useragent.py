"""Every request says who we are."""

from scrapy import Request
from scrapy.crawler import Crawler

from sitecrawler.middlewares.commons import Middleware
from sitecrawler.middlewares.manners import is_set


class UserAgentMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        own = is_set(crawler.settings, "USER_AGENT") and crawler.settings["USER_AGENT"]
        self.user_agent: str = own or self.manners.user_agent

    def process_request(self, request: Request) -> None:
        request.headers.setdefault(b"User-Agent", self.user_agent)
