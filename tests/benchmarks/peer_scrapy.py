"""A careful stock spider: it extracts a page's links once, and stores pages and links in SQLite."""

import sqlite3
import sys

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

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


class Stock(Spider):
    name = "stock"
    start_urls = sys.argv[1:]

    def parse(self, response):
        if not isinstance(response, HtmlResponse):
            return
        links = LINKS.extract_links(response)
        yield {
            "url": response.url,
            "title": response.xpath("//title/text()").get(),
            "text": response.xpath("normalize-space(//body)").get(),
            "links": [(response.url, link.url, link.text) for link in links],
        }
        targets = {link.url.partition("#")[0] for link in links}
        yield from (Request(url) for url in targets if url.startswith(self.start_urls[0]))


if __name__ == "__main__":
    closed = dict.fromkeys(("COOKIES_ENABLED", "TELNETCONSOLE_ENABLED", "REMOTE_CONTROL_ENABLED"), False)
    speed = {"CONCURRENT_REQUESTS_PER_DOMAIN": 16, "LOG_LEVEL": "ERROR"}
    process = AsyncCrawlerProcess({**closed, **speed, "ITEM_PIPELINES": {Pipeline: 100}})
    process.crawl(Stock)
    process.start()
