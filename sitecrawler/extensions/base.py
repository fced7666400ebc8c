from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitecrawler.extensions.run import Run
from sitecrawler.spiders.site import SiteSpider


class RunExtension:
    """An extension that watches the run."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, SiteSpider):
            raise NotConfigured
        return cls(crawler)

    @property
    def run(self) -> Run:
        """Scrapy can't name an extension until all are made."""
        return Run.of(self.crawler)
