"""A stock CrawlSpider that stores pages and links in SQLite."""

import sqlite3
import sys
from urllib.parse import urlsplit

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import TextResponse
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

LINKS = LinkExtractor()


class Pipeline:
    def open_spider(self):
        self.db = sqlite3.connect("site.db")
        self.db.executescript(
            "CREATE TABLE pages (url PRIMARY KEY, title, text); CREATE TABLE links (source, target, anchor)"
        )

    def process_item(self, item):
        with self.db:
            self.db.execute("INSERT OR IGNORE INTO pages VALUES (:url, :title, :text)", item)
            self.db.executemany("INSERT INTO links VALUES (?, ?, ?)", item["links"])
        return item


class Spider(CrawlSpider):
    name = "stock"
    start_urls = sys.argv[1:]
    allowed_domains = (urlsplit(sys.argv[1]).hostname,)
    rules = (Rule(LINKS, "parse_start_url", follow=True),)

    def parse_start_url(self, response):
        if isinstance(response, TextResponse):
            yield {
                "url": response.url,
                "title": response.xpath("//title/text()").get(),
                "text": response.xpath("normalize-space(//body)").get(),
                "links": [(response.url, link.url, link.text) for link in LINKS.extract_links(response)],
            }


if __name__ == "__main__":
    closed = dict.fromkeys(("COOKIES_ENABLED", "TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED"), False)
    speed = {"CONCURRENT_REQUESTS_PER_DOMAIN": 16, "LOG_LEVEL": "ERROR", "ROBOTSTXT_OBEY": True}
    process = AsyncCrawlerProcess({**closed, **speed, "ITEM_PIPELINES": {Pipeline: 100}})
    process.crawl(Spider)
    process.start()
