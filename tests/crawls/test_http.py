"""What the download handler reads, what it refuses, and when it asks again."""

import gzip
import threading

import pytest

from tests.server import Raw, Reply, page, plain, prose
from tests.sloppy import BODY, FORMS, REFUSED, answer

RULES = b"User-agent: *\nDisallow: /private\n" + b"".join(b"Disallow: /%d\n" % n for n in range(500))


def test_sloppy_answers_are_read_or_marked_as_failed(serve, crawl):
    crawl(serve({"/": page(*FORMS), **{f"/{name}": Raw([form]) for name, form in FORMS.items()}}))
    read = {path[1:] for path, text in crawl.pages("text").items() if text == "hello"}
    assert read == FORMS.keys() - REFUSED
    assert {path[1:] for path in crawl.urls(where="state = 'failed'")} == REFUSED


def test_a_length_that_is_no_number_on_a_connection_that_is_kept(serve, crawl):
    def reply(hit):
        yield FORMS["length-in-words"].replace(b"Connection: close\r\n", b"")
        if hit.headers["Connection"] != "close":
            site.closed.wait()

    site = serve({"/": lambda hit: Raw(reply(hit))})
    crawl(site, "-s", "DOWNLOAD_TIMEOUT=5")
    assert crawl.pages("text") == {"/": "hello"}


def test_the_limit_on_all_headers_together(serve, crawl):
    pages = {f"/{count}": Raw([answer((b"X-Name: " + b"x" * 60_000 + b"\r\n") * count)]) for count in (5, 6)}
    crawl(serve({"/": page(*pages), **pages}))
    assert crawl.urls("reason") == {"/": None, "/5": None, "/6": "bad_response"}


def test_two_different_lengths_are_no_page(serve, crawl):
    crawl(serve({"/": page("/a"), "/a": Raw([answer(b"Content-Length: %d\r\n" % (len(BODY) - 2))])}))
    assert crawl.urls("state, reason")["/a"] == ("failed", "bad_response")


def test_a_server_that_drops_reused_connections_costs_no_try_and_keeps_its_pace(serve, crawl):
    paths, connection, dropped = [f"/p{n}" for n in range(10)], threading.local(), []

    def reply(hit):
        if hasattr(connection, "is_used"):  # each connection has its own thread
            dropped.append(hit.path)
            return Raw()
        connection.is_used = True
        return None if hit.path == "/robots.txt" else page(*paths, text=prose(hit.path))

    site = serve(fallback=reply)
    crawl(site, delay=0.2, sitemaps="off")
    assert set(crawl.pages()) == {"/", *paths}
    assert crawl.sql("SELECT count(*), count(error) FROM fetches WHERE url NOT LIKE '%.txt'") == [(11, 0)]
    assert len(dropped) == 3  # then it stops reusing them
    assert min(site.gaps) > 0.1


def test_a_server_that_always_hangs_up_gets_few_requests(serve, crawl):
    site = serve({"/": page("/a"), "/a": Raw()})
    crawl(site, sitemaps="off")
    assert crawl.urls("reason")["/a"] == "network_error"
    assert len(site.hits("/a")) == 4  # three tries, and one repeat for the reused connection


OTHER_SPIDER = """
from scrapy import FormRequest, Request, Spider

class Other(Spider):
    name = "other"
    custom_settings = {"DOWNLOAD_HANDLERS": {"http": "sitecrawler.handler.HttpHandler"}}

    async def start(self):
        yield FormRequest(self.url + "/form", formdata={"a": "b"})
        yield Request(self.url + "/head", method="HEAD")
        yield Request(self.url + "/page")

    def parse(self, response):
        print(f"{response.request.method}:{response.text}")
"""


def test_the_handler_serves_another_project(serve, crawl):
    site = serve(fallback=lambda hit: Reply(f"{hit.headers['Content-Length']}", headers={"Connection": "close"}))
    (crawl.folder / "other.py").write_text(OTHER_SPIDER)
    del crawl.environment["SCRAPY_SETTINGS_MODULE"]
    quiet = [f"--set={name}_ENABLED=0" for name in ("COOKIES", "TELNETCONSOLE", "REMOTE_CONTROL")]
    out = crawl.run("scrapy", "runspider", "other.py", "-a", f"url={site.url}", *quiet).stdout
    assert sorted(out.split()) == ["GET:None", "HEAD:", "POST:3"]


def encoded(body, encoding, **more):
    return Reply(body, headers={"Content-Encoding": encoding}, **more)


def test_a_body_that_cannot_be_decoded_whole_leaves_the_copy(serve, crawl):
    new = page(title="New", text=prose(0, 500)).encode()
    packed = gzip.compress(new)
    broken = {"/cut": encoded(packed[: len(packed) // 2], "gzip"), "/unknown": encoded(packed, "compress")}
    whole = {
        "/no-checksum": encoded(packed[:-8], "gzip"),
        "/not-packed": encoded(new, "gzip"),
        "/charset": encoded(new, "UTF-8"),
        "/none": encoded(new, "none"),
    }
    site = serve({"/": page(*broken, *whole), **{path: page(title="Old") for path in broken | whole}})
    crawl(site)
    site.pages |= broken | whole
    crawl(site, refresh="all")
    assert crawl.pages() == {"/": "Title", **dict.fromkeys(broken, "Old"), **dict.fromkeys(whole, "New")}
    assert crawl.urls("reason", "state = 'failed'") == dict.fromkeys(broken, "bad_response")


@pytest.mark.parametrize(
    "reply",
    [
        encoded(gzip.compress(RULES)[:30], "gzip", type="text/plain"),
        encoded(gzip.compress(RULES), "compress", type="text/plain"),
        plain("", status=202),
        plain(RULES[:14], status=206),
    ],
    ids=["cut", "unknown", "202", "206"],
)
def test_a_part_of_robots_txt_is_not_taken_for_its_rules(serve, crawl, reply):
    site = serve({"/robots.txt": reply, "/": page("/private")}, page())
    assert "robots.txt" in crawl(site, status=1)
    assert site.paths == []
    site.pages["/robots.txt"] = plain(RULES)
    crawl(site, refresh="all")
    site.pages["/robots.txt"] = reply
    assert "last good copy" in crawl(site, refresh="all")
    assert site.paths == ["/", "/"]


def test_the_address_that_robots_txt_allowed_is_the_one_requested(serve, crawl):
    site = serve({"/robots.txt": plain("User-agent: *\nDisallow: /a$"), "/": page("/a?")}, page())
    crawl(site)
    assert site.paths == ["/", "/a?"]


def test_of_two_retry_after_headers_the_longer_holds(serve, crawl):
    site = serve({"/": page("/a"), "/a": Reply(status=503, headers=[("Retry-After", "7200"), ("Retry-After", "1, 1")])})
    crawl(site)
    assert crawl.sql("SELECT round((not_before - last_start) / 3600) FROM sites") == [2]
