"""An index that is fed only what is new stays the same as a whole export."""

import json
import os
import re
import shutil
import sqlite3
import sys
import threading
from contextlib import closing

import pytest

from tests.formats.test_formats import DUMPS
from tests.harness import path_of, wait_until
from tests.health.test_outages import PATHS, healthy
from tests.server import Reply, page, prose, redirect, tagged

DAY = 86400
CURSOR = ("--cursor", "cursor")
NOARCHIVE = '<meta name="robots" content="noarchive">'


def article(seed, more="", head="", title=None):
    return page(title=title or seed, head=head).replace("<p></p>", f"<main><p>{prose(seed)}</p></main>{more}")


def listing():
    items = "".join(f'<li><a href="/none{n}">{prose(n, 6)}</a></li>' for n in range(20))
    return page(title="News").replace("<p></p>", f"<main><ul>{items}</ul></main>")


def canonical(target):
    return f'<link rel="canonical" href="{target}">'


def export(crawl, *options):
    lines = crawl.run("sitecrawler", "export", crawl.db, "documents", *options).stdout.splitlines()
    records = {path_of(record["url"]): record for record in map(json.loads, lines)}
    assert len(records) == len(lines)
    return records


def deleted(records):
    return {path: record["deleted"] for path, record in records.items()}


def applied(*batches):
    index = {record["id"]: record | {"fetched_at": None} for batch in batches for record in batch.values()}
    return {id: record for id, record in index.items() if not record["deleted"]}


def site_of(serve, pages):
    return serve({"/": page(*pages, text=prose("home")), **pages})


def test_a_record_holds_the_page_and_its_sections(serve, crawl):
    body = f'<p>{prose(1)}</p><h2 id="緑 茶">Green</h2><p>{prose(2)}</p><h3>Sencha</h3><p>{prose(3)}</p><p>End.</p>'
    tea = page(title="Tea").replace("<p></p>", f"<main>{body}</main>")
    site = site_of(serve, {"/tea/": tea, "/tea/again": tea, "/news": listing()})
    crawl(site, extract="kind=h3")
    before = crawl.db.read_bytes()
    records = export(crawl, *CURSOR)
    assert crawl.db.read_bytes() == before
    assert set(records) == {"/", "/tea"}
    record, anchored = records["/tea"], site.url + "/tea/#%E7%B7%91%20%E8%8C%B6"
    assert re.fullmatch(r"[0-9a-f]{32}", record["id"])
    assert (record["title"], record["fields"], record["deleted"]) == ("Tea", {"kind": "Sencha"}, False)
    assert record["sections"] == [
        {"heading": None, "url": site.url + "/tea/", "text": prose(1)},
        {"heading": "Green", "url": anchored, "text": prose(2)},
        {"heading": "Sencha", "url": anchored, "text": prose(3) + "\nEnd."},
    ]


NAMING = {f"/n{n}": article(f"n{n}", head=canonical("/named")) for n in range(5)}
#: Before, after, and the records that the step gives: True for a deletion.
STEPS = {
    "the page itself": (
        {"/edit": article("1"), "/gone": article("2"), "/move": article("3"), "/menu": article("4")}
        | {"/field": article("5", "<footer>a</footer>"), "/closed": article("6"), "/304": tagged(article("7"))}
        | {"/opened": article("8", head=NOARCHIVE), "/list": article("9"), "/unlist": listing()}
        | {"/news": listing().replace("News", "Old news")},
        {"/edit": article("new"), "/gone": Reply(status=410), "/move": redirect("/edit")}
        | {"/menu": article("4", "<nav>Sale</nav>"), "/field": article("5", "<footer>b</footer>")}
        | {"/closed": article("6", head=NOARCHIVE), "/opened": article("8"), "/list": listing()}
        | {"/304": Reply(article("7"), headers={"ETag": '"1"', "X-Robots-Tag": "noarchive"})}
        | {"/unlist": article("10"), "/news": listing().replace("News", "New news")},
        dict.fromkeys(["/gone", "/move", "/list"], True)
        | dict.fromkeys(["/edit", "/field", "/closed", "/304", "/opened", "/unlist"], False),
    ),
    "another page": (
        {"/a": article("a"), "/a-copy": article("a"), "/b": article("b"), "/b-later": article("same")}
        | {"/c": article("c"), "/c-print": article("print", head=canonical("/c"))}
        | {"/named": article("named"), **NAMING},
        {
            "/a": article("edited"),
            "/b": article("same"),
            "/c": Reply(status=410),
            "/n0": article("n0"),
        },
        dict.fromkeys(["/a", "/a-copy", "/b", "/c-print", "/n0"], False)
        | dict.fromkeys(["/b-later", "/c", "/n1", "/n2", "/n3", "/n4"], True),
    ),
}


@pytest.mark.parametrize("name", STEPS)
def test_what_differs_is_given_whatever_made_it_differ(serve, crawl, name):
    before, after, expected = STEPS[name]
    site = site_of(serve, before)
    crawl(site, extract="note=footer")
    crawl.age(DAY)
    first = export(crawl, *CURSOR)
    site.pages |= after
    crawl(site, extract="note=footer", refresh="all", sitewide="believe")
    news, whole = export(crawl, *CURSOR), applied(export(crawl))
    assert deleted(news) == expected
    assert applied(first, news) == whole
    for since in ("1", "12h"):
        news = export(crawl, "--since", since)
        assert applied(first, news) == whole
        assert set(news) - set(expected) <= {"/named"}
    assert export(crawl, *CURSOR) == export(crawl, "--since", "2") == {}
    if "/304" in before:
        what = crawl.urls("what", "run = 2", "changes")
        assert [what["/closed"], what["/304"], what["/opened"]] == ["text"] * 3


def test_expiry_forgetting_and_a_restored_backup(serve, crawl):
    site = site_of(serve, {"/a": article("a"), "/a-copy": article("a"), "/offer": article("offer")})
    crawl(site)
    export(crawl, *CURSOR)
    shutil.copy(crawl.db, crawl.folder / "backup")
    crawl.sql("UPDATE contents SET expires_at = 1 WHERE title = 'offer'")
    crawl.sql("DELETE FROM touches")  # time passes without a write
    assert deleted(export(crawl, *CURSOR)) == deleted(export(crawl, "--since", "1")) == {"/offer": True}
    crawl.ask("forget", site.url + "/a")
    assert deleted(export(crawl, *CURSOR)) == {"/a": True}
    assert deleted(export(crawl, "--since", "1")) == {"/a": True, "/a-copy": True, "/offer": True}
    shutil.copy(crawl.folder / "backup", crawl.db)
    assert deleted(export(crawl, *CURSOR)) == {"/offer": False}
    assert "a backup was restored" in crawl.ask("export", "documents", "--since", "2", status=2)


def test_a_cursor_outlasts_the_history_and_since_says_that_it_does_not(serve, crawl):
    site = site_of(serve, {"/a": article("a")})
    crawl(site)
    export(crawl, *CURSOR)
    site.pages = {"/": page(text=prose("home")), "/a": Reply(status=410)}
    crawl(site, refresh="all")
    crawl.age(10 * DAY)
    for _ in range(2):  # one run alone does not trust its clock
        crawl(site, keep_history="5d")
    assert "/a" not in crawl.urls()
    assert deleted(export(crawl, *CURSOR))["/a"] is True
    for command in (["changes"], ["export", "documents"]):
        for since in ("1", "11d"):
            assert "Give --since 2 " in crawl.ask(*command, "--since", since, status=2)
        for since in ("2", "9d"):
            crawl.ask(*command, "--since", since)
    crawl.ask("changes", "--since", "0")
    crawl.ask("export", "documents", "--since", "0", status=2)


def test_reading_during_a_crawl(serve, crawl):
    site = serve(healthy(PATHS))
    crawl(site)
    first, go_on, answered = export(crawl, *CURSOR), threading.Event(), []

    def edited(hit):
        answered.append(hit)
        assert len(answered) < 2 or go_on.wait(60)
        return page("/", title=hit.path, text=prose(hit.path) + " Edited.")

    site.pages |= dict.fromkeys(PATHS, edited)
    process = crawl.start(site, refresh="all")
    try:
        wait_until(lambda: crawl.sql("SELECT 1 FROM changes WHERE run = 2"))
        during = export(crawl, *CURSOR)
        assert during
        assert crawl.json("changes")
        assert crawl.json("changes", "--since", "1h")[-1]["run"] == 2
        assert {change["run"] for change in crawl.json("changes", "--since", "0")} == {1}
        for command in (["changes"], ["export", "documents"]):
            assert "Give --since 1" in crawl.ask(*command, "--since", "2", status=2)
    finally:
        go_on.set()
    crawl.finish(process)
    for options in (CURSOR, ("--since", "1")):
        assert applied(first, during, export(crawl, *options)) == applied(export(crawl))


def test_the_changes_of_a_killed_run_are_not_held_back(serve, crawl):
    crawl(site_of(serve, {}))
    crawl.sql("UPDATE run_log SET finished_at = NULL, outcome = NULL")
    assert len(crawl.json("changes", "--since", "0")) == 1
    assert crawl.json("changes", "--since", "1") == []


def test_a_failed_export_keeps_the_position_and_what_it_may_have_delivered(serve, crawl):
    site = site_of(serve, {"/a": article("a")})
    crawl(site)
    export(crawl, *CURSOR)
    position = (crawl.folder / "cursor").read_bytes()
    site.pages |= {"/a": article("edited", '<a href="/b">b</a>'), "/b": article("b")}
    crawl(site, refresh="all")
    crawl.environment.pop("PYTHONUNBUFFERED", None)  # both records are out before the failure shows
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "sitecrawler", "export", crawl.db, "documents", *CURSOR]
    crawl.finish(crawl.spawn(command, stdout=writer), status=1)
    os.close(writer)
    assert "can't write" in crawl.ask("export", "documents", *CURSOR, "-o", "no/out.jsonl", status=1)
    assert (crawl.folder / "cursor").read_bytes() == position
    crawl.ask("forget", site.url + "/b")
    assert deleted(export(crawl, *CURSOR)) == {"/a": False, "/b": True}
    assert export(crawl, *CURSOR) == {}


def test_mistakes_get_one_line_and_spoil_no_file(serve, crawl):
    site = site_of(serve, {})
    crawl(site, db="other.db")
    crawl.run("sitecrawler", "export", "other.db", "documents", *CURSOR)
    crawl(site)
    (crawl.folder / "notes").write_text("my notes")
    (crawl.folder / "cut").write_bytes((crawl.folder / "cursor").read_bytes()[:5000])
    files = {name: (crawl.folder / name).read_bytes() for name in ("cursor", "notes", "cut", "other.db", "site.db")}
    for options, words in {
        "documents --cursor cursor": "of another database",
        "documents --cursor notes": "not a cursor",
        "documents --cursor cut": "damaged",
        "documents --cursor other.db": "not a cursor",
        "documents --cursor site.db": "not a cursor",
        "documents --cursor cursor -o cursor": "both the output and the cursor",
        "documents --cursor cursor --since 1": "not both",
        "documents -o out.csv": "as jsonl",
        "pages --since 1": "go with documents",
    }.items():
        assert words in crawl.ask("export", *options.split(), status=2)
    assert files == {name: (crawl.folder / name).read_bytes() for name in files}
    with closing(sqlite3.connect(crawl.folder / "cursor")) as other_export:
        other_export.execute("BEGIN EXCLUSIVE")
        assert "another export" in crawl.ask("export", "documents", *CURSOR, status=75)


def test_a_file_of_the_first_format_gives_its_whole_texts(serve, crawl):
    with closing(sqlite3.connect(crawl.db)) as db:
        db.executescript(DUMPS[0].read_text())
    records = export(crawl, *CURSOR)
    assert len(records) == 5
    assert "The shop opened" in records["/about"]["sections"][0]["text"]
    assert export(crawl, "--since", "0") == records
    crawl(serve({"/": page(text=prose("new"))}), keep_history="36500d")
    assert len(export(crawl, *CURSOR)) == len(export(crawl, "--since", "1")) == 1


def test_a_record_tells_what_may_be_quoted_and_comes_again_when_that_changes(serve, crawl):
    price = article("price").replace("</main>", "<p>It costs <span>900 yen</span>.</p></main>")
    site = site_of(serve, {"/price": price, "/short": article("short"), "/closed": article("closed")})
    crawl(site)
    first = export(crawl, *CURSOR)
    assert (first["/price"]["max_snippet"], first["/price"]["unquotable"]) == (None, [])
    site.pages["/price"] = price.replace("<span>", "<span data-nosnippet>")
    site.pages["/short"] = article("short", head='<meta name="robots" content="max-snippet:20">')
    site.pages["/closed"] = article("closed", head=NOARCHIVE)
    crawl(site, refresh="all")
    for options in (CURSOR, ("--since", "1")):
        limits = {path: (one["max_snippet"], one["unquotable"]) for path, one in export(crawl, *options).items()}
        assert limits == {"/price": (None, ["900 yen"]), "/short": (20, []), "/closed": (0, [])}
