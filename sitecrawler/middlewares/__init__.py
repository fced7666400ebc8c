"""Politeness. Nothing here knows the database, and what addon.py installs works in any Scrapy project."""

from typing import Self

from scrapy.crawler import Crawler

from sitecrawler.download.options import PolitenessSettings


class Middleware:
    """The base of our middlewares, which gives each its crawler and the politeness settings."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.politeness = PolitenessSettings.of(crawler.settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def count(self, name: str) -> None:
        self.crawler.stats.inc_value(f"sitecrawler/{name}")
