import gzip
import json

import pytest

from tests.harness import lines_with
from tests.server import SLACK, Reply, in_turn, page, plain, redirect

SPIDER = """
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

class Theirs(CrawlSpider):
    name = "theirs"
    custom_settings = {"ADDONS": {"sitecrawler.addon.Addon": 100}}
    rules = [Rule(LinkExtractor(), "parse_item", follow=True)]

    def __init__(self, urls):
        super().__init__()
        self.start_urls = urls.split()

    def parse_item(self, response):
        yield {"url": response.url, "size": len(response.body), "flags": response.flags}
"""
API_SPIDER = """
from scrapy import Request, Spider, signals

class Theirs(Spider):
    name = "theirs"
    custom_settings = {"ADDONS": {"sitecrawler.addon.Addon": 100}}

    @classmethod
    def from_crawler(cls, crawler, **arguments):
        spider = super().from_crawler(crawler, **arguments)
        crawler.signals.connect(spider.log_in, signals.spider_opened)
        return spider

    async def log_in(self):
        if hasattr(self, "login"):
            self.token = (await self.crawler.engine.download_async(Request(self.login, method="POST"))).text

    async def start(self):
        for url in self.urls.split():
            yield Request(url, headers={"X-Token": getattr(self, "token", "")})

    def parse(self, response):
        pass
"""
CLOSED = ["COOKIES_ENABLED=0", "TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0"]


@pytest.fixture
def their_crawl(crawl):
    (crawl.folder / "theirs.py").write_text(SPIDER)
    del crawl.environment["SCRAPY_SETTINGS_MODULE"]

    def run(urls, *settings):
        command = ["scrapy", "runspider", "theirs.py", "-a", f"urls={urls}", "-O", "items.json"]
        log = crawl.run(*command, *(f"--set={pair}" for pair in (*CLOSED, *settings))).stderr
        assert "Deprecat" not in log
        assert not list(crawl.folder.glob("*.db"))
        items = json.loads((crawl.folder / "items.json").read_text())
        return {"/" + item["url"].split("/", 3)[3]: item for item in items}

    return run


def test_a_plain_crawlspider_gets_all_the_manners(serve, crawl, their_crawl):
    crawl.forks = False  # to see the warnings of the imports
    big = gzip.compress(f'<a href="/early">a</a>{" " * 3_000_000}<a href="/late">b</a>'.encode())
    pages = {
        "/old": redirect("/shut/2"),
        "/busy": in_turn(Reply(status=429, headers={"Retry-After": "2"}), page()),
        "/noindex": page("/found", head='<meta name="robots" content="noindex">'),
        "/nofollow": Reply(page("/lost"), headers={"X-Robots-Tag": "nofollow"}),
        "/big": Reply(big, headers={"Content-Encoding": "gzip"}),
    }
    home = page(*pages, "/shut/1", text='<a href="/ad" rel="nofollow">ad</a>')
    rules = plain("User-agent: *\nDisallow: /shut\nCrawl-delay: 0.3")
    site = serve({"/robots.txt": rules, "/": home, **pages}, page())
    items = their_crawl(" ".join([site.url, *(f"{site.url}/shut/{n}" for n in range(3, 10))]))
    assert sorted(site.paths) == sorted(["/", *pages, "/busy", "/found", "/early"])
    assert set(items) == {"/busy", "/nofollow", "/big", "/found", "/early"}
    assert "truncated" in items["/big"]["flags"]
    assert items["/big"]["size"] < 2 * 1024 * 1024
    assert min(site.gaps) > 0.3 * SLACK
    assert site.gaps[site.log.index(site.hits("/busy")[0])] >= 2
    assert {hit.headers["User-Agent"].partition("/")[0] for hit in site.log} == {"sitecrawler"}


def test_the_projects_own_settings_hold(serve, their_crawl):
    rules = plain("User-agent: teabot\nDisallow: /shut")
    site = serve({"/robots.txt": rules, "/": page("/a", "/b", "/shut")}, page())
    their_crawl(site.url, "USER_AGENT=TeaBot/9", "DOWNLOAD_DELAY=0.4")
    assert sorted(site.paths) == ["/", "/a", "/b"]
    assert min(site.gaps) > 0.4 * SLACK
    assert {hit.headers["User-Agent"] for hit in site.log} == {"TeaBot/9"}
    their_crawl(site.url, "USER_AGENT=TeaBot/9", "ROBOTSTXT_OBEY=0")
    assert "/shut" in site.paths


def test_a_resting_host_does_not_hold_up_another(serve, their_crawl):
    rest = Reply(status=429, headers={"Retry-After": "4"})
    busy = serve({"/robots.txt": plain(""), "/": page(*(f"/{n}" for n in range(20)))}, in_turn(rest, page()))
    other = serve({"/": Reply(page("/a"), wait=0.3), "/a": page("/b"), "/b": page()})
    their_crawl(f"{busy.url} {other.url}", "CONCURRENT_REQUESTS=4", "CONCURRENT_REQUESTS_PER_DOMAIN=1")
    assert other.hits("/b")[0].at < busy.log[3].at
    assert len(busy.paths) == 22


def test_an_unreadable_robots_txt_closes_the_site(serve, their_crawl):
    site = serve({"/robots.txt": Reply(status=500), "/": page()})
    their_crawl(site.url)
    assert [hit.path for hit in site.log] == ["/robots.txt"] * 3


def crawl_api(crawl, *arguments):
    (crawl.folder / "api.py").write_text(API_SPIDER)
    del crawl.environment["SCRAPY_SETTINGS_MODULE"]
    options = [*(f"--set={pair}" for pair in CLOSED), *(f"-a{pair}" for pair in arguments)]
    return crawl.run("scrapy", "runspider", "api.py", *options).stderr


def test_a_spider_can_log_in_as_it_opens(serve, crawl):
    site = serve({"/login": plain("ticket"), "/": page()})
    crawl_api(crawl, f"urls={site.url}", f"login={site.url}/login")
    assert [hit.path for hit in site.log] == ["/robots.txt", "/login", "/"]
    assert site.log[-1].headers["X-Token"] == "ticket"


def test_a_cut_json_answer_gets_a_warning_that_names_the_setting(serve, crawl):
    sizes = {"/large": 3_000_000, "/small": 10}
    site = serve({path: Reply(json.dumps("x" * size), type="application/json") for path, size in sizes.items()})
    log = crawl_api(crawl, f"urls={site.url}/large {site.url}/small")
    (warning,) = lines_with("SITECRAWLER_MAX_BYTES", "\n".join(lines_with("WARNING", log)))
    assert f"{site.url}/large" in warning


def test_one_middleware_works_by_itself(serve, their_crawl):
    site = serve({"/": page("/busy"), "/busy": in_turn(Reply(status=429, headers={"Retry-After": "2"}), page())})
    alone = json.dumps({"sitecrawler.middlewares.retryafter.RetryAfterMiddleware": 980})
    their_crawl(site.url, "ADDONS={}", f"DOWNLOADER_MIDDLEWARES={alone}")
    assert [hit.path for hit in site.log] == ["/", "/busy", "/busy"]
    assert site.gaps[-1] >= 2
