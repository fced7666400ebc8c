"""The frontier never queues what was forgotten. This stops the other ways to it, such as a rendered page's scripts."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitecrawler.codes import Reason
from sitecrawler.download.faults import Refused
from sitecrawler.download.options import Purpose, RequestOptions
from sitecrawler.download.state import web_host
from sitecrawler.middlewares import Middleware
from sitecrawler.policy.forgotten import Forgotten


class ForgottenMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        frontier = getattr(crawler.spider, "frontier", None)
        self._forgotten: Forgotten = frontier.forgotten if frontier else Forgotten()
        if not self._forgotten:
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        if (host := web_host(request)) is None:
            return
        if RequestOptions.of(request).purpose is Purpose.ROBOTS and not self._forgotten.has_whole_host(host):
            return
        if target := self._forgotten.target_for(request.url):
            raise Refused(Reason.FORGOTTEN, f"{target} was forgotten")
