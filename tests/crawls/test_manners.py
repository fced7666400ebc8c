import gzip
import itertools

import pytest

from sitecrawler import __version__
from tests.server import SLACK, Reply, in_turn, page, plain, redirect

MB = 1024 * 1024


def test_robots_txt_comes_first_and_goes_by_our_exact_name(serve, crawl):
    rules = "User-agent: tea\nDisallow: /\n\nUser-agent: TeaBot\nDisallow: /shut\nNoindex: /hidden"
    site = serve(
        {"/robots.txt": redirect("/rules"), "/rules": plain(rules), "/": page("/shut/1", "/hidden"), "/hidden": page()}
    )
    crawl(f"{site.url} {site.url}/shut/2", agent="teabot", contact="me@tea.test", concurrency=8)
    assert site.log[0].path == "/robots.txt"
    assert site.paths == ["/rules", "/", "/hidden"]
    assert crawl.urls("reason", "state = 'blocked'") == {"/shut/1": "robots_txt", "/shut/2": "robots_txt"}
    assert set(crawl.pages()) == {"/"}
    assert {hit.headers["User-Agent"] for hit in site.log} == {f"teabot/{__version__} (+me@tea.test)"}


def test_without_a_readable_robots_txt_nothing_is_fetched(serve, crawl):
    site = serve({"/robots.txt": Reply(status=500), "/": page()})
    assert "robots.txt: HTTP 500" in crawl(site, status=1)
    assert not site.paths
    assert crawl.urls() == {"/": "queued"}


def test_the_last_good_robots_txt_stands_in(serve, crawl):
    site = serve({"/robots.txt": plain("User-agent: *\nDisallow: /shut"), "/": page()})
    crawl(site)
    site.pages |= {"/robots.txt": Reply(status=500), "/": page("/shut", "/open")}
    crawl(site)
    assert site.paths == ["/", "/", "/open"]


def test_ignoring_robots_txt_is_logged_and_keeps_nofollow(serve, crawl):
    site = serve({"/robots.txt": plain("User-agent: *\nDisallow: /"), "/": '<a href="/a" rel="ugc NoFollow">a</a>'})
    assert "robots=ignore" in crawl(site, robots="ignore")
    assert site.paths == ["/"]


def test_directives_from_tags_and_headers(serve, crawl):
    def meta(content, name="robots"):
        return f'<meta name="{name}" content="{content}">'

    def secret(link):
        return f'hush <a href="{link}">hush</a>'

    two_headers = [("X-Robots-Tag", "noindex"), ("X-Robots-Tag", "otherbot: nofollow")]
    pages = {
        "/none": page(text=secret("/lost"), head=meta("NONE", "SiteCrawler")),
        "/header": Reply(page(text=secret("/found")), headers=two_headers),
        "/expired": page(text=secret("/"), head=meta("unavailable_after: 2001-01-01")),
        "/noarchive": page(title="Kept", text=secret("/"), head=meta("noarchive")),
        "/theirs": page(head=meta("noindex", "googlebot")),
    }
    site = serve({"/": page(*pages), "/found": page(), **pages})
    crawl(site, "-o", "out.jsonl", warc="warc")
    assert "/lost" not in site.paths
    assert set(crawl.pages()) == {"/", "/found", "/noarchive", "/theirs"}
    assert crawl.pages("title, text")["/noarchive"] == ("Kept", None)
    assert crawl.sql("SELECT DISTINCT anchor FROM links ORDER BY 1") == [None, "link"]
    assert not crawl.holders("hush")


@pytest.mark.parametrize("packed", [False, True])
def test_a_page_is_cut_at_2_mb_and_what_arrived_is_used(serve, crawl, packed):
    body = f'<a href="/early">a</a><!--{"x" * 3 * MB}--><a href="/late">b</a>'.encode()
    big = Reply(gzip.compress(body), headers={"Content-Encoding": "gzip"}) if packed else Reply(body)
    site = serve({"/": big})
    crawl(site)
    assert site.paths == ["/", "/early"]
    truncated, size = crawl.urls("truncated, bytes")["/"]
    assert truncated
    assert 2 * MB - 1000 < size < 2 * MB - 50


def test_endless_bodies_end(serve, crawl):
    endless = itertools.repeat(b"word " * 1000)
    site = serve({"/": page("/film", "/text"), "/film": Reply(endless, type="video/mp4"), "/text": Reply(endless)})
    crawl(site, max_bytes="100KB")
    found = crawl.urls("status, content_type, truncated")
    assert (found["/film"], found["/text"]) == ((200, "video/mp4", 0), (200, "text/html", 1))


@pytest.mark.parametrize(
    ("rules", "options", "delay"),
    [("", (), 0.3), ("User-agent: *\nCrawl-delay: 0.3", (), 0), ("", ("-s", "DOWNLOAD_DELAY=0.3"), 0.1)],
)
def test_the_largest_delay_holds_for_every_request(serve, crawl, rules, options, delay):
    site = serve({"/robots.txt": plain(rules), "/": page("/a", "/b"), "/a": redirect("/c")}, page())
    crawl(site, *options, delay=delay, concurrency=4)
    assert len(site.gaps) == 5
    assert min(site.gaps) > 0.3 * SLACK


def test_a_slow_server_gets_a_slower_pace(serve, crawl):
    site = serve({"/": Reply(page("/a"), wait=0.6)}, Reply(status=404, wait=0.6))
    crawl(site, sitemaps="off")
    assert min(site.gaps) > 1.2 * SLACK


def test_retry_after_pauses_one_host_only(serve, crawl):
    busy = serve({"/": in_turn(Reply(status=429, headers={"Retry-After": "3"}), page())})
    other = serve({"/": page("/a"), "/a": page()})
    log = crawl(f"{busy.url} {other.url}")
    first, second = busy.hits("/")
    assert second.at - first.at >= 3
    assert other.hits("/a")[0].at < second.at
    assert "may be bothering" in log


def test_a_long_retry_after_defers_the_run_and_binds_the_next(serve, crawl):
    site = serve({"/": page("/a", "/b"), "/a": Reply(status=503, headers={"Retry-After": "3600"})})
    crawl(site)
    asked = len(site.log)
    crawl(site)
    assert len(site.log) == asked
    assert "/b" not in site.paths
    assert crawl.outcomes == ["deferred", "deferred"]


def test_a_failing_page_gets_three_tries_behind_the_others(serve, crawl):
    site = serve({"/": page("/bad", "/good"), "/bad": Reply(status=500), "/good": page()})
    crawl(site)
    assert site.paths == ["/", "/bad", "/good", "/bad", "/bad"]
    assert min(b.at - a.at for a, b in itertools.pairwise(site.hits("/bad"))) >= 1
    assert crawl.sql("SELECT status FROM fetches WHERE url LIKE '%/bad'") == [500] * 3
    assert crawl.urls()["/bad"] == "failed"


@pytest.mark.parametrize("is_ban", [True, False])
def test_a_ban_is_told_from_a_members_area(serve, crawl, is_ban):
    home = page(*(f"/m{n}" for n in range(30)))
    site = serve({"/": in_turn(home, Reply(status=403)) if is_ban else home}, Reply(status=403))
    log = crawl(site, status=int(is_ban))
    assert ("has banned us" in log) == is_ban
    assert len(site.paths) == (22 if is_ban else 32)
