"""A user's components in places and at moments where few would put them."""

import pytest

from tests.scrapy_use.test_components import AHEAD, SPIDER, using
from tests.server import Reply, in_turn, page, tagged

LAST = ("DOWNLOADER_MIDDLEWARES", 999)
UNUSUAL = """
from scrapy import Request, signals
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import CloseSpider, IgnoreRequest, StopDownload

class RetryLast:
    def process_request(self, request):
        if not request.meta.get("again"):
            return request.replace(meta={**request.meta, "again": True})

class VetoOnSignal:
    @classmethod
    def from_crawler(cls, crawler):
        extension = cls()
        crawler.signals.connect(extension.scheduled, signals.request_scheduled)
        return extension

    def scheduled(self, request):
        if "/marked" in request.url:
            raise IgnoreRequest

class Close:
    def process_spider_input(self, response):
        if "/marked" in response.url:
            raise CloseSpider("enough")

class WithCrawler:
    @classmethod
    def from_crawler(cls, crawler):
        component = cls()
        component.crawler = crawler
        for name in ("spider_opened", "headers_received"):
            if hasattr(component, name):
                crawler.signals.connect(getattr(component, name), getattr(signals, name))
        return component

class RetryOutput(WithCrawler):
    async def process_spider_output(self, response, result):
        outputs = [output async for output in result]
        if b"Busy" in response.body:
            outputs = [get_retry_request(response.request, spider=self.crawler.spider)]
        for output in outputs:
            yield output

class FetchToken(WithCrawler):
    async def process_request(self, request):
        if request.url.endswith("/marked"):
            await self.crawler.engine.download_async(Request(request.url + "/token"))

class Divert:
    def process_request(self, request):
        if "?to=" in request.url:
            return request.replace(url=request.url.partition("?to=")[2])

class Stop(WithCrawler):
    def headers_received(self, request):
        if "/marked" in request.url:
            raise StopDownload(fail=False)

class CannotClose:
    def close_spider(self):
        raise ValueError("the last batch was not sent")

class CannotOpen(CannotClose):
    def open_spider(self):
        raise ValueError("my own bug")

class CannotLogIn(WithCrawler):
    def spider_opened(self):
        raise CloseSpider("login failed")

class PassOn:
    def process_item(self, item):
        return item
"""


@pytest.fixture(autouse=True)
def components(crawl):
    (crawl.folder / "mine.py").write_text(UNUSUAL)


def test_a_spider_middleware_may_retry_after_reading_the_item(serve, crawl):
    site = serve({"/": page("/shy"), "/shy": in_turn(page(title="Busy"), page(title="Second"))})
    crawl(site, using("RetryOutput", SPIDER))
    assert crawl.pages() == {"/": "Title", "/shy": "Second"}


def test_the_last_middleware_may_wait_for_a_download_from_the_same_host(serve, crawl):
    site = serve({"/": page("/marked"), "/marked": page(), "/marked/token": Reply("token")})
    crawl(site, using("FetchToken", LAST), concurrency=1)
    assert site.paths == ["/", "/marked/token", "/marked"]


def test_a_request_that_the_last_middleware_diverts_loses_the_header(serve, crawl):
    other = serve(fallback=page())
    site = serve({"/": page(f"/go?to={other.url}/there")})
    crawl(site, using("Divert", LAST), header="X-Token: hush")
    assert site.hits("/")[0].headers["X-Token"] == "hush"
    assert "X-Token" not in other.hits("/there")[0].headers


def test_a_download_that_other_code_stops_leaves_the_stored_copy(serve, crawl):
    site = serve({"/": page("/marked"), "/marked": page(title="Old")})
    crawl(site)
    crawl(site, using("Stop", ("EXTENSIONS", 0)), refresh="all")
    assert crawl.pages()["/marked"] == "Old"
    assert crawl.urls("state, reason")["/marked"] == ("skipped", "ignored")


def test_a_crawl_that_other_code_keeps_from_starting_fails(serve, crawl):
    site = serve({"/": page()})
    log = crawl(site, using("CannotOpen", AHEAD), status=1, traceback=True)
    assert "my own bug" in log and "failed to close" not in log
    assert "login failed" in crawl(site, using("CannotLogIn", ("EXTENSIONS", 0)), status=1)
    assert crawl.outcomes == ["failed"] * 2


def test_a_pipeline_that_cannot_close_fails_the_run_and_the_pages_stay(serve, crawl):
    site = serve({"/": page("/a"), "/a": page(title="A")})
    log = crawl(site, using("CannotClose", AHEAD), status=1, traceback=True)
    assert "a pipeline failed to close" in log and "the last batch was not sent" in log
    assert crawl.outcomes == ["failed"]
    assert crawl.json("status")["pages"] == 2


def test_refresh_shows_every_page_to_code_that_may_have_been_edited(serve, crawl):
    site = serve({"/": tagged(page())})
    for refresh in (None, None, "all"):
        crawl(site, using("PassOn", AHEAD), refresh=refresh)
    assert [hit.status for hit in site.hits("/")] == [200, 304, 200]


def test_components_in_unusual_places_stall_nothing(serve, crawl):
    site = serve({"/": page("/marked", "/a")}, page())
    crawl(site, using("RetryLast", LAST), using("VetoOnSignal", ("EXTENSIONS", 0)))
    assert crawl.urls("state, reason") == {"/": ("ok", None), "/a": ("ok", None), "/marked": ("skipped", "ignored")}
    assert "Scrapy closed the spider: enough" in crawl(site, using("Close", SPIDER))
    crawl(site)
    assert set(crawl.pages()) == {"/", "/a", "/marked"}
    assert crawl.outcomes == ["finished", "budget", "finished"]


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ('ITEM_PIPELINES={"sitecrawler.pipelines.DatabasePipeline": null}', "DatabasePipeline is switched off"),
        ("SCHEDULER=scrapy.core.scheduler.Scheduler", "SCHEDULER"),
    ],
)
def test_a_run_fails_without_a_part_that_it_needs(serve, crawl, setting, named):
    assert named in crawl(serve({"/": page()}), "-s", setting, status=1)
    assert crawl.outcomes == ["failed"]
