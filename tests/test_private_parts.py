"""Each use of a part of Scrapy that is not its public API. One that moves fails here, by name."""

import inspect
import json
import re

from scrapy.commands import BaseRunSpiderCommand, runspider
from scrapy.http import Headers
from scrapy.statscollectors import StatsCollector

from sitecrawler.download.headers import header_values
from tests.harness import ROOT
from tests.server import page

PROBE = """
import asyncio, json
from scrapy import Request, Spider, signals
from sitecrawler import engine

seen = {}

class Middleware:
    def process_request(self, request):
        if request.url.endswith("/a"):
            asyncio.current_task().add_done_callback(lambda _: seen.update(task_ends_with_the_download=True))

class Pipeline:
    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.crawler = crawler
        return pipeline

    async def process_item(self, item):
        await asyncio.sleep(0.05)
        seen["in_progress_until_its_item_ends"] = len(engine.requests_in_progress(self.crawler)) == 1
        return item

    def close_spider(self):
        seen["closing_at_the_end"] = engine.is_closing(self.crawler)
        seen["nothing_in_progress_at_the_end"] = not engine.requests_in_progress(self.crawler)

class Probe(Spider):
    name = "probe"
    custom_settings = {"ITEM_PIPELINES": {Pipeline: 1}, "DOWNLOADER_MIDDLEWARES": {Middleware: 1}}

    @classmethod
    def from_crawler(cls, crawler, **arguments):
        spider = super().from_crawler(crawler, **arguments)
        crawler.signals.connect(spider.opened, signals.spider_opened)
        return spider

    def opened(self):
        seen["not_closing_before_the_start"] = not engine.is_closing(self.crawler)

    async def start(self):
        yield Request(self.url + "/a")

    async def parse(self, response):
        slot = self.crawler.engine.downloader.slots[response.meta["download_slot"]]
        seen["feeds_have_slots"] = any(getattr(one, "slots", 0) for one in self.crawler.extensions.middlewares)
        seen["slots_have_a_delay"] = (slot.delay, slot.jitter) == (0, 0)
        seen["queues_by_slot"] = isinstance(self.crawler.engine.scheduler.mqs.pqueues, dict)
        await asyncio.sleep(0.05)
        asked = asyncio.ensure_future(self.crawler.signals.wait_for(signals.scheduler_empty))
        await asyncio.sleep(0.05)
        was_asleep = not asked.done()
        engine.wake(self.crawler)
        for _ in range(20):
            await asyncio.sleep(0)
        seen["wake_asks_the_scheduler"] = was_asleep and asked.done()
        yield {}

    def closed(self, reason):
        print(json.dumps(seen))
"""


def test_the_engines_state(serve, crawl):
    (crawl.folder / "probe.py").write_text(PROBE)
    site = serve(fallback=page())
    seen = json.loads(crawl.run("scrapy", "runspider", "probe.py", "-a", f"url={site.url}", "-o", "out.jsonl").stdout)
    assert seen == dict.fromkeys(set(re.findall(r'seen(?:\["|\.update\()(\w+)', PROBE)), True)


def test_the_commands_helpers(tmp_path):
    (tmp_path / "a_spider_file.py").write_text("answer = 42")
    assert runspider._import_file(tmp_path / "a_spider_file.py").answer == 42
    assert list(inspect.signature(BaseRunSpiderCommand._create_crawler).parameters) == ["self", "spidercls"]


def test_headers_are_a_dict_of_lists_by_title_case():
    assert header_values(Headers([("etag", "1"), ("ETAG", "2")]), b"ETag") == [b"1", b"2"]


def test_the_stats_collector_still_intercepts_every_attribute():
    """Once it no longer does, QuickStatsCollector can go."""
    assert "__getattribute__" in vars(StatsCollector)


def test_no_other_file_looks_into_the_engine():
    pattern = re.compile(r"(?:engine|crawler|scraper|downloader)\._[a-z]")
    assert [path.name for path in ROOT.glob("sitecrawler/**/*.py") if pattern.search(path.read_text())] == ["engine.py"]
