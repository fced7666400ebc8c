"""A lack of file descriptors and a proxy's refusals are not the site's fault."""

import os
import resource

import pytest

from tests.server import Reply, page, plain

HOG = """
import os
from contextlib import suppress

class Hog:
    def process_request(self, request):
        if request.url.endswith("/a"):
            with suppress(OSError):
                while True:
                    os.open(os.devnull, os.O_RDONLY)
"""


def at_most(files):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))


def test_waiting_for_a_file_descriptor_is_not_the_sites_time_out(proxy, crawl):
    proxy.fallback = Reply(page(), wait=0.4)
    seeds = " ".join(f"http://site{n}.test/" for n in range(80))
    crawl(seeds, "-s", "DOWNLOAD_TIMEOUT=2", before=at_most(64), sitemaps="off", robots="ignore")
    assert crawl.sql("SELECT count(*) FROM pages") == [80]
    assert crawl.sql("SELECT error FROM fetches WHERE error IS NOT NULL") == []


def test_running_out_of_file_descriptors_ends_the_run_and_fails_no_page(serve, crawl):
    site = serve(fallback=Reply(page("/a"), headers={"Connection": "close"}))
    (crawl.folder / "hog.py").write_text(HOG)
    crawl.environment["PYTHONPATH"] += f"{os.pathsep}{crawl.folder}"
    log = crawl(site, "-s", 'DOWNLOADER_MIDDLEWARES={"hog.Hog": 1}', before=at_most(128), sitemaps="off", status=1)
    assert "too many open files: raise the limit" in log
    assert crawl.urls() == {"/": "ok", "/a": "queued"}


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_password(proxy, crawl, scheme):
    proxy.fallback = Reply(status=407)
    assert f"the proxy {proxy.host} answered HTTP 407" in crawl(f"{scheme}://site.test/", status=1)
    assert (crawl.urls(), len(proxy.log)) == ({"/": "queued"}, 1)


def test_a_proxy_that_turns_us_away_in_mid_run(proxy, crawl):
    proxy.pages = {"http://site.test/": page("/a"), "http://site.test/a": Reply(status=407)}
    assert "HTTP 407" in crawl("http://site.test/", sitemaps="off", status=1)
    assert crawl.urls() == {"/": "ok", "/a": "queued"}


@pytest.mark.parametrize(
    "mark", [{"X-Squid-Error": "ERR_ACCESS_DENIED 0"}, {"Proxy-Status": "gate; error=http_request_denied"}]
)
def test_a_proxys_refusal_of_robots_txt_is_no_permission(proxy, crawl, mark):
    proxy.pages, proxy.fallback = {"http://site.test/robots.txt": plain("", status=403, headers=mark)}, page()
    assert "HTTP 403 from the proxy" in crawl("http://site.test/", status=1)
    assert proxy.paths == []


def test_a_refused_tunnel_is_no_permission(proxy, crawl):
    proxy.fallback = Reply(status=403)
    log = crawl("https://site.test/", status=1)
    assert "robots.txt" in log and "the proxy answered HTTP 403" in log
