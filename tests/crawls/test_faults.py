import itertools
import resource
import time

import pytest

from tests.harness import free_port, query
from tests.server import Raw, Reply, page

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def drip(hit):
    def pieces():
        yield HEAD + b"\r\n"
        while True:
            time.sleep(0.1)
            yield b"x"

    return Raw(pieces())


def test_each_bad_page_gets_its_reason_and_the_crawl_goes_on(serve, crawl):
    bad = {
        "/drip": (drip, "timeout"),
        "/flood": (lambda hit: Raw(itertools.chain([HEAD], itertools.repeat(b"X-More: y\r\n" * 100))), "bad_response"),
        "/not-http": (Raw([b"\x1b[2Jhello\r\n\r\n"]), "bad_response"),
        "/hang-up": (Raw(), "network_error"),
        "/short": (Raw([HEAD + b"Content-Length: 999\r\n\r\n<p>half"]), "network_error"),
        "/bad-gzip": (Reply(b"\x1f\x8b" + b"junk" * 9, headers={"Content-Encoding": "gzip"}), "bad_response"),
    }
    fine = {
        "/meta": Reply(b"<p>\xff<meta", type="text/html"),
        "/sjis-header": Raw([HEAD + "X-Name: 名前\r\n\r\n<p>hi".encode("cp932")]),
        "/empty": "",
        "/deep": "<div>" * 300_000,
    }
    site = serve({"/": page(*bad, *fine), **fine, **{path: reply for path, (reply, _) in bad.items()}})
    log = crawl(site, "-s", "DOWNLOAD_TIMEOUT=2", "-L", "DEBUG", concurrency=4)
    assert crawl.urls("reason", "state = 'failed'") == {path: reason for path, (_, reason) in bad.items()}
    assert set(crawl.pages()) == {"/", *fine}
    assert len(site.hits("/hang-up")) in (3, 4)  # one more, if the first came on a reused connection
    assert "\x1b" not in log


def test_a_dead_seed_is_named_on_stderr_and_spares_the_others(serve, crawl):
    dead = f"http://127.0.0.1:{free_port()}"
    assert "connection refused" in crawl(dead, "--logfile", "crawl.log", status=1)
    assert dead in crawl(f"{dead} {serve({'/': page()}).url}", "--nolog")
    assert crawl.outcomes == ["failed", "finished"]


def test_a_name_that_does_not_resolve(crawl):
    (crawl.folder / "sitecustomize.py").write_text(  # so that no query leaves the machine
        "import socket\n"
        "def fail(*args, **more): raise socket.gaierror(socket.EAI_NONAME, 'Name or service not known')\n"
        "socket.getaddrinfo = fail\n"
    )
    crawl.environment["PYTHONPATH"] += f":{crawl.folder}"
    assert "can't resolve nowhere.invalid" in crawl("nowhere.invalid", status=1)


def test_a_full_disk_fails_the_run_and_loses_nothing(serve, crawl):
    pages = {f"/p{n}": page(text=f"word{n} " * 10_000) for n in range(40)}
    site = serve({"/": page(*pages), **pages})
    log = crawl(site, before=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000,) * 2), status=1)
    assert f"can't use the database {crawl.db}" in log
    assert 0 < len(crawl.pages()) < 41
    crawl(site)
    assert len(crawl.pages()) == 41
    assert crawl.sql("PRAGMA integrity_check") == ["ok"]


@pytest.mark.parametrize("kind", ["text", "foreign", "newer"])
def test_a_file_that_is_not_ours_is_refused_untouched(serve, crawl, kind):
    site = serve({"/": page()})
    if kind == "text":
        crawl.db.write_text("my notes")
    elif kind == "foreign":
        query(crawl.db, "CREATE TABLE mine (x)")
    else:
        crawl(site)
        crawl.sql("PRAGMA user_version = 99")
    before, asked = crawl.db.read_bytes(), len(site.log)
    (line,) = crawl(site, status=1).splitlines()
    assert ("newer sitecrawler" if kind == "newer" else "not a sitecrawler database") in line
    assert (crawl.db.read_bytes(), len(site.log)) == (before, asked)
