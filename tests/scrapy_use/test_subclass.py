"""A user's own spider that builds on ours."""

import pytest

from tests.server import Reply, page, plain, redirect

IMPORTS = """
from scrapy import Request, signals
from sitecrawler.spiders.site import SiteSpider
"""
SHOP = """
class Shop(SiteSpider):
    name = "shop"
    currency = "EUR"
    max_depth = 1

    def __init__(self, branch="main", home=None, **more):
        super().__init__(**more)
        self.branch = branch
        self.start_urls = [home] if home else []

    def page_fields(self, response):
        return {"currency": self.currency, "branch": self.branch}
"""
READER = """
class Shop(SiteSpider):
    name = "shop"

    def page_fields(self, response):
        with open("read", "a") as file:
            print(response.url, file=file)
        if response.url.endswith("/bug"):
            raise ValueError("my own bug")
        return {"text": response.css("p::text").get()}
"""
ERRANDS = """
class Shop(SiteSpider):
    name = "shop"
    base = None

    async def start(self):
        async for output in super().start():
            yield output
        yield Request(self.base + "/unlinked")
        yield Request(self.base + "/api/old", self.parse_api)

    def parse_api(self, response):
        yield {"api": response.url, "answer": response.json()}
        for _ in range(2):
            yield response.follow("/api/more", self.parse_api)
"""
MEMBER = """
class Shop(SiteSpider):
    name = "shop"
    login = None

    @classmethod
    def from_crawler(cls, crawler, *args, **arguments):
        spider = super().from_crawler(crawler, *args, **arguments)
        crawler.signals.connect(spider.log_in, signals.spider_opened)
        return spider

    async def log_in(self):
        self.token = (await self.crawler.engine.download_async(Request(self.login, method="POST"))).text

    def page_fields(self, response):
        return {"token": self.token}
"""


@pytest.fixture
def shop(crawl):
    def run(source, seed, *options, spider="shop", **arguments):
        (crawl.folder / "mine.py").write_text(IMPORTS + source)
        return crawl(seed, "--set=SPIDER_MODULES=mine", *options, spider=spider, **arguments)

    return run


@pytest.fixture
def chain(serve):
    return serve({"/": page("/1"), "/1": page("/2"), "/2": page("/3"), "/3": page()})


def test_start_urls_are_seeds_and_class_attributes_are_defaults(chain, crawl, shop):
    shop(SHOP, None, home=chain.url)
    assert crawl.fields() == {path: {"currency": "EUR", "branch": "main"} for path in ("/", "/1")}
    assert crawl.urls("depth, reason")["/2"] == (2, "max_depth")


def test_attributes_and_parameters_are_arguments(chain, crawl, shop):
    shop(SHOP, chain, currency="JPY", branch="Uji", max_depth=2)
    assert crawl.fields() == {path: {"currency": "JPY", "branch": "Uji"} for path in ("/", "/1", "/2")}


def test_a_mistyped_argument_is_refused(chain, shop):
    assert "unknown argument 'curency'" in shop(SHOP, chain, curency="JPY", status=2)
    assert not chain.log


@pytest.mark.parametrize("spider", ["shop", "mine.py"])
def test_a_failed_crawl_exits_with_1(serve, crawl, shop, spider):
    assert "HTTP 404" in shop(SHOP, serve(), spider=spider, status=1)
    assert crawl.outcomes == ["failed"]


def test_page_fields_reads_html_pages_and_its_error_fails_one(serve, crawl, shop):
    japanese = "これは日本語のページです。静岡のお茶を毎日お届けしています。"
    pages = {
        "/euc": Reply(page(text=japanese).encode("euc_jp"), type="text/html"),
        "/bug": page("/behind"),
        "/notes": plain("Some notes"),
        "/moved": redirect("/"),
        "/missing": Reply(page(), status=404),
    }
    site = serve({"/": page(*pages, text="Home"), "/behind": page(text="Behind"), **pages})
    assert "ValueError: my own bug" in shop(READER, site, traceback=True)
    read = (crawl.folder / "read").read_text().replace(site.url, "").split()
    assert sorted(read) == ["/", "/behind", "/bug", "/euc"]
    texts = {path: fields["text"] for path, fields in crawl.fields().items() if fields}
    assert texts == {"/": "Home", "/euc": japanese, "/behind": "Behind"}
    assert crawl.urls("state", "reason = 'component_error'") == {"/bug": "failed"}


def test_its_own_requests_work_as_anywhere_and_plain_ones_are_crawled(serve, crawl, shop):
    site = serve({"/": page(), "/unlinked": page("/behind"), "/behind": page(), "/api/old": redirect("/api/new")})
    site.pages |= {f"/api/{name}": Reply(f'["{name}"]', type="application/json") for name in ("new", "more")}
    shop(ERRANDS, site, "-o", "out.jsonl", base=site.url)
    assert sorted(site.paths) == ["/", "/api/more", "/api/new", "/api/old", "/behind", "/unlinked"]
    own = [item for item in crawl.items() if "api" in item]
    assert own == [{"api": f"{site.url}/api/{name}", "answer": [name]} for name in ("new", "more")]
    assert set(crawl.pages()) == {"/", "/unlinked", "/behind"}


def test_it_can_log_in_as_it_opens(serve, crawl, shop):
    site = serve({"/login": plain("ticket"), "/": page()})
    shop(MEMBER, site, login=site.url + "/login")
    assert site.paths == ["/login", "/"]
    assert crawl.fields() == {"/": {"token": "ticket"}}
