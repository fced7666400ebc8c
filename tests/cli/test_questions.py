import sys

import pytest

from tests.harness import query, wait_until
from tests.server import Reply, page, plain, redirect

COMMANDS = [["status"], ["why", "/"], ["changes"], ["search", "title"], ["audit"], ["export"], ["report"]]


def test_status_tells_what_is_left_and_why_a_host_waits(proxy, crawl):
    proxy.pages["http://a.test/"] = page("/busy", "/later", "http://blog.a.test/")
    proxy.pages["http://a.test/busy"] = Reply(status=429, headers={"Retry-After": "7200"})
    crawl("http://a.test", sitemaps="off")
    found = crawl.json("status")
    assert (found["last_run"]["outcome"], found["queued"], found["error_share"]) == ("deferred", 2, 0.5)
    assert 7000 < found["seconds_left"] < 7300
    assert found["subdomains"] == ["blog.a.test"]
    assert "(in 2 h) by Retry-After on HTTP 429" in crawl.ask("status")


def test_every_command_works_during_a_crawl_and_writes_nothing_to_the_database(serve, crawl):
    site = serve({"/": page("/stall"), "/stall": Reply(wait=600)})
    process = crawl.start(site, "-s", "DOWNLOAD_TIMEOUT=600")
    wait_until(lambda: site.hits("/stall"))
    assert all(crawl.json(*command) for command in COMMANDS)
    assert crawl.json("status")["last_run"]["outcome"] == "running"
    process.kill()
    process.communicate()
    files = [crawl.db, crawl.folder / "site.db-wal"]
    before = [file.read_bytes() for file in files]
    assert all(crawl.ask(*command) for command in COMMANDS)
    assert crawl.json("status")["last_run"]["outcome"] == "crashed"
    assert [file.read_bytes() for file in files] == before


@pytest.mark.parametrize("command", COMMANDS)
def test_a_missing_or_foreign_database_gets_one_line(crawl, command):
    assert crawl.ask(*command, status=1) == f"sitecrawler: {crawl.db} does not exist\n"
    query(crawl.db, "CREATE TABLE mine (x)")
    assert crawl.ask(*command, status=1).count("\n") == 1


def test_a_locked_database_gets_one_line(serve, crawl):
    crawl(serve({"/": page()}))
    hold = "import sqlite3, sys; db = sqlite3.connect('site.db'); db.executescript(sys.argv[1]); print(); input()"
    sql = "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"
    crawl.spawn([sys.executable, "-uc", hold, sql], stdin=-1).stdout.readline()
    assert crawl.ask("status", status=1) == f"sitecrawler: can't use the database {crawl.db}: database is locked\n"


def test_why_explains_any_spelling_known_or_not(serve, crawl):
    rules = plain("User-agent: *\nDisallow: /shut")
    site = serve({"/robots.txt": rules, "/": page("/a", "/shut/1", "/skip"), "/a": page("/日本/")}, page("/deep"))
    crawl(site, exclude="skip", max_depth=2)
    found = crawl.json("why", f"{site.host}/%e6%97%a5本?utm_source=x#top")
    assert [url.removeprefix(site.url) for url in found["path"]] == ["", "/a", "/%E6%97%A5%E6%9C%AC"]
    assert [fetch["status"] for fetch in found["fetches"]] == [200]
    assert found["due_at"] > found["fetches"][0]["at"]
    assert f"→ {site.url}/日本" in crawl.ask("why", "/日本")
    for url, known, words in [
        ("/shut/1", True, "robots.txt line 2: Disallow: /shut"),
        ("/shut/2", False, "robots.txt line 2: Disallow: /shut"),
        ("/skip", True, "matches exclude=skip"),
        ("/deep", True, "max_depth=2, and its depth is 3"),
        ("https://other.test/", False, "other.test is not among the seeds"),
    ]:
        shown = crawl.ask("why", url)
        assert words in shown
        assert ("unknown" not in shown) == known
    assert "'nonsense' is not" in crawl.ask("why", "nonsense", status=2)


def test_why_finds_a_path_where_the_seed_has_moved(proxy, crawl):
    proxy.pages |= {"http://a.test/": redirect("http://www.a.test/"), "http://www.a.test/": page("/x")}
    crawl("http://a.test")
    assert crawl.json("why", "/x")["status"] == 404


def test_changes_since_a_run_or_a_time(serve, crawl):
    site = serve({"/": page("/a", title="\x1b]0;x\x07\x9b"), "/a": page()})
    crawl(site)
    crawl.age(3 * 86400)
    site.pages["/a"] = redirect("/")
    crawl(site)
    for since in ([], ["--since", "1"], ["--since", "2d"], ["--since", "3600s"]):
        assert [(one["change"], one["moved_to"]) for one in crawl.json("changes", *since)] == [("moved", site.url)]
    assert len(crawl.json("changes", "--since", "2020-01-01")) == 3
    shown = crawl.ask("changes", "--since", "0")
    assert shown.endswith("2 added, 1 moved since 0.\n")
    assert not set("\x1b\x07\x9b") & set(shown + crawl.ask("changes", "--since", "0", "--json"))
    assert "'whenever'" in crawl.ask("changes", "--since", "whenever", status=2)


def test_the_commands_start_without_scrapy(crawl):
    """The import linter does not see what a package's __init__ brings in with one of its modules."""
    program = "import sitecrawler.cli, sys; print(sys.modules.keys() & {'scrapy', 'twisted', 'turbohtml'})"
    assert crawl.finish(crawl.spawn([sys.executable, "-c", program])).stdout == "set()\n"
