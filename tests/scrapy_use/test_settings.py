"""Scrapy's own settings and commands work, or the log says that they don't."""

import re
import sys

import pytest

from tests.harness import lines_with
from tests.server import page, plain, redirect


def test_depth_limit_is_max_depth_unless_that_is_given(serve, crawl):
    site = serve({"/": page("/1"), "/1": page("/2"), "/2": page("/3")})
    crawl(site, "-s", "DEPTH_LIMIT=1")
    assert crawl.urls("reason", "state = 'skipped'") == {"/2": "max_depth"}
    crawl(site, "-s", "DEPTH_LIMIT=1", max_depth=2)
    assert crawl.urls("reason", "state = 'skipped'") == {"/3": "max_depth"}


def test_the_http_cache_answers_a_second_crawl(serve, crawl):
    site = serve({"/robots.txt": plain("User-agent: *\nDisallow: /shut"), "/": page("/old", "/shut", "/missing")})
    site.pages |= {"/old": redirect("/new"), "/new": page(text="煎茶")}
    cache = "-s", "HTTPCACHE_ENABLED=1", "-s", f"HTTPCACHE_DIR={crawl.folder / 'cache'}"
    crawl(site, *cache)
    first = crawl.urls("state, status"), crawl.pages("title, text")
    site.log.clear()
    crawl.db = crawl.folder / "second.db"
    crawl(site, *cache)
    assert not site.log
    assert (crawl.urls("state, status"), crawl.pages("title, text")) == first
    assert crawl.pages("text")["/new"] == "煎茶"


def test_autothrottle_widens_the_gaps(serve, crawl):
    site = serve({"/": page("/a"), "/a": page()})
    crawl(site, "-s", "AUTOTHROTTLE_ENABLED=1", "-s", "AUTOTHROTTLE_START_DELAY=2", sitemaps="off")
    assert site.paths == ["/", "/a"]
    assert min(site.gaps) > 0.4  # each quick answer halves the delay


def test_a_setting_without_effect_gets_one_warning(serve, crawl):
    site = serve({"/robots.txt": plain("User-agent: *\nDisallow: /shut"), "/": page("/shut", text="word " * 100)})
    settings = {"JOBDIR": "job", "RETRY_TIMES": 9, "ROBOTSTXT_OBEY": 0, "DOWNLOAD_MAXSIZE": 100}
    ours = {"ROBOTSTXT_OBEY": "robots", "DOWNLOAD_MAXSIZE": "max_bytes"}
    log = crawl(site, *(f"--set={name}={value}" for name, value in settings.items()))
    for name in settings:
        (warning,) = lines_with(name, log)
        assert all(words in warning for words in ("WARNING", "no effect", ours.get(name, "")))
    assert crawl.urls("state, truncated") == {"/": ("ok", 0), "/shut": ("blocked", 0)}


def test_a_plain_crawl_has_the_usual_stats_and_no_such_warning(serve, crawl):
    site = serve({"/": page("/a", "/b"), "/a": page(), "/b": page()})
    log = crawl(site, "-L", "DEBUG", sitemaps="off")
    assert "no effect" not in log
    stats = {name: int(count) for name, count in re.findall(r"'([\w/]+)': (\d+)[,}]", log)}
    assert stats["downloader/request_count"] == stats["response_received_count"] == len(site.log) == 4
    assert stats["downloader/response_status_count/200"] == stats["item_scraped_count"] == 3


@pytest.mark.parametrize("command", [["fetch"], ["shell", "-c", "response.css('title').get()"]], ids=["fetch", "shell"])
def test_fetch_and_shell_follow_redirects_and_obey_robots_txt(serve, crawl, command):
    site = serve({"/robots.txt": plain("User-agent: *\nDisallow: /shut"), "/old": redirect("/new")}, page(title="Tea"))
    assert "<title>Tea</title>" in crawl.run("scrapy", *command, site.url + "/old").stdout
    # How a refusal ends these commands is Scrapy's business.
    refused = crawl.spawn([sys.executable, "-m", "scrapy", *command, site.url + "/shut"])
    assert "Tea" not in refused.communicate(timeout=60)[0]
    assert [hit.path for hit in site.log] == ["/robots.txt", "/old", "/new", "/robots.txt"]
    assert not list(crawl.folder.rglob("*.db*"))
