import csv
import json
import os
import pty
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.harness import wait_until
from tests.server import Reply, page, prose, redirect


def wide_site(serve, size):
    return serve({"/": page(*(f"/p{n}" for n in range(size))), **{f"/p{n}": page(text=prose(n)) for n in range(size)}})


def test_a_killed_crawl_loses_nothing(serve, crawl):
    site = wide_site(serve, 60)
    for count in (10, 30):
        process = crawl.start(site, delay=0.03)
        wait_until(lambda count=count: len(site.paths) >= count)
        process.kill()
        process.communicate()
    crawl(site)
    assert len(crawl.pages()) == 61
    assert len(site.paths) <= 61 + 2 + 2  # the seed in each run, and the one request in flight at each kill
    assert crawl.outcomes == ["crashed", "crashed", "finished"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run_without_waiting_for_a_stalled_page(serve, crawl, stop):
    site = serve({"/": page("/stall"), "/stall": Reply(wait=600)})
    process = crawl.start(site, "-s", "DOWNLOAD_TIMEOUT=600")
    wait_until(lambda: site.hits("/stall"))
    crawl(site, status=75)
    process.send_signal(stop)
    crawl.finish(process, 130)
    assert crawl.outcomes == ["interrupted"]
    assert crawl.urls()["/stall"] == "queued"


def test_budgets_leave_the_rest_queued(serve, crawl):
    site = wide_site(serve, 20)
    assert "16 URLs queued" in crawl(site, max_pages=5, concurrency=8)
    assert len(site.paths) == 5
    crawl(site, max_time=1, delay=0.3)
    crawl(site)
    assert crawl.outcomes == ["budget", "budget", "finished"]
    assert len(crawl.pages()) == 21


def test_a_healthy_run_is_silent_at_warning_and_names_its_database_after_the_host(serve, crawl):
    site = serve({"/": page("/missing")})
    crawl.environment["SITECRAWLER_DATA_DIR"] = str(crawl.folder / "data")
    assert crawl(site, "-L", "WARNING", db=None, _job="abc") == ""
    assert {file.name for file in (crawl.folder / "data").iterdir()} == {
        site.host.replace(":", "_") + suffix for suffix in (".db", ".db.ledger")
    }


def test_exports_hold_each_final_answer_and_keep_formulas_as_text(serve, crawl):
    site = serve({"/": page("/old", "/gone", title="=1+1"), "/old": redirect("/new"), "/new": page()})
    crawl(site, "-o", "out.jsonl", "-o", "out.csv")
    items = [json.loads(line) for line in (crawl.folder / "out.jsonl").read_text().splitlines()]
    statuses = {item["url"].removeprefix(site.url): item["status"] for item in items}
    assert statuses == {"": 200, "/old": 301, "/new": 200, "/gone": 404}
    assert next(csv.DictReader((crawl.folder / "out.csv").read_text().splitlines()))["title"] == "'=1+1"
    assert "refresh=all" in crawl(site, "-O", "out.jsonl")


@pytest.mark.parametrize("name", ["dealy", "name", "crawler"])
def test_an_unknown_argument_is_one_line_before_any_request(serve, crawl, name):
    site = serve()
    (line,) = crawl(site, "-a", f"{name}=1", status=2).splitlines()
    assert repr(name) in line
    assert not site.log
    assert not crawl.db.exists()


def test_a_terminal_shows_live_progress(serve, crawl):
    site = wide_site(serve, 3)
    ours, theirs = pty.openpty()
    crawl.environment |= {"TERM": "xterm", "COLUMNS": "150"}
    process = crawl.spawn([sys.executable, "-m", "scrapy", "crawl", "site", "-a", f"seed={site.url}"], stderr=theirs)
    os.close(theirs)
    screen = b""
    with suppress(OSError):
        while piece := os.read(ours, 4096):
            screen += piece
    os.close(ours)
    assert process.wait() == 0
    for word in ("fetched", "queued", "left", "waiting", "(delay)", "Finished"):
        assert word in screen.decode()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_crawler_listens_on_no_port(serve, crawl):
    site = serve({"/": Reply(wait=600)})
    process = crawl.start(site)
    wait_until(lambda: site.paths)
    tables = "".join(path.read_text() for path in Path("/proc/net").glob("tcp*"))
    states = {f"socket:[{line.split()[9]}]": line.split()[3] for line in tables.splitlines()}
    own = {states.get(str(link.readlink())) for link in Path(f"/proc/{process.pid}/fd").iterdir()}
    assert own == {None, "01"}  # other files, and established connections


def test_the_sample_site_shows_each_kind_of_result(crawl):
    shown = crawl.finish(crawl.spawn([sys.executable, "-m", "tests.sample_site"]))
    for note in ("robots_txt", "noindex", "cut at 2 MB", "to /teas", "broken link", "お茶の店"):
        assert note in shown.stdout
