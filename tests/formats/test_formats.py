"""N.sql is a dump of a database as the released format N wrote it. Such a file is never edited.

Each holds the sample site. 2.sql also has notes.test, with families, versions, a forgotten page and a recipe.
"""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from sitecrawler.queries.tables import VIEWS
from sitecrawler.store.migrations import migrate, migrations
from tests.harness import path_of
from tests.sample_site import PAGES
from tests.server import page

DUMPS = sorted(Path(__file__).parent.glob("*.sql"))


@pytest.fixture(params=DUMPS, ids=lambda dump: dump.stem)
def released(request, crawl):
    with closing(sqlite3.connect(crawl.db)) as db:
        db.executescript(request.param.read_text())
    return int(request.param.stem)


def only_format(number):
    return pytest.mark.parametrize("released", [DUMPS[number - 1]], indirect=True, ids=lambda dump: dump.stem)


@pytest.fixture
def notes(released, serve, crawl):
    """notes.test as it was last seen, a moment ago. Any page that the test does not set is noindex."""
    proxy = serve(fallback=page(head='<meta name="robots" content="noindex">'))
    crawl.environment["http_proxy"] = proxy.url
    crawl.age(crawl.sql("SELECT max(alive_at) FROM run_log")[0] - time.time())
    return proxy


def test_a_crawl_migrates_it_whole(released, serve, crawl):
    views = [view for view in VIEWS if crawl.sql("SELECT 1 FROM sqlite_master WHERE name = ?", view)]
    columns = {view: ", ".join(crawl.sql("SELECT name FROM pragma_table_info(?)", view)) for view in views}
    before = {view: set(crawl.sql(f"SELECT {columns[view]} FROM {view}")) for view in views}
    crawl(serve({"/": page()}), keep_history="36500d")
    for view in views:
        assert before[view] <= set(crawl.sql(f"SELECT {columns[view]} FROM {view}")), view
    assert crawl.sql("PRAGMA user_version") == [len(migrations())]
    assert crawl.json("search", "緑茶")["total"] == 1


@only_format(1)
def test_old_pages_gain_their_fields_when_due_and_only_real_edits_are_changes(released, serve, crawl):
    pages = PAGES | {"/teas": PAGES["/teas"].replace("matcha", "bancha")}
    proxy = serve({f"http://sample.test{path}": reply for path, reply in pages.items()})
    crawl.environment["http_proxy"] = proxy.url
    crawl.age(crawl.sql("SELECT max(alive_at) FROM run_log")[0] - time.time())
    crawl.sql("UPDATE resources SET etag = 'W/\"old\"' WHERE digest IS NOT NULL")
    crawl("http://sample.test/")
    assert proxy.paths == ["http://sample.test/"]
    assert crawl.changes() == {}
    crawl.age(40 * 86400)
    crawl("http://sample.test/")
    assert not [hit for hit in proxy.log if hit.headers["If-None-Match"]]
    assert crawl.changes() == {"/teas": "changed"}
    assert "The shop opened" in crawl.pages("main_text")["/about"]
    assert crawl.sql("SELECT count(*) FROM pages WHERE main_text IS NULL") == [0]


def test_the_reading_commands_open_it_without_writing(released, crawl):
    before = crawl.db.read_bytes()
    pages, changes, without_fields = {1: (5, 5, 5), 2: (32, 1, 5)}[released]
    assert crawl.json("status")["pages"] == pages
    assert crawl.json("why", "/private/plans")["reason"] == "robots_txt"
    assert len(crawl.json("changes")) == changes
    assert crawl.json("search", "緑茶")["total"] == 1
    assert "broken_link" in {finding["check"] for finding in crawl.json("audit")["findings"]}
    assert crawl.ask("export", "--json").count('"fields": null') == without_fields
    assert "error" in crawl.json("report")["verdict"]
    assert crawl.db.read_bytes() == before


@only_format(1)
def test_a_migration_that_stops_at_any_point_leaves_the_old_format(released, crawl):
    def dump():
        with closing(sqlite3.connect(crawl.db)) as db:
            return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())

    before, stops = dump(), 0
    while dump() == before:
        with closing(sqlite3.connect(crawl.db, isolation_level=None)) as db:
            steps = iter(range(stops * 300, -1, -1))
            db.set_progress_handler(lambda steps=steps: not next(steps, 0), 1)
            try:
                migrate(db, before[0])
            except sqlite3.OperationalError:
                stops += 1
    assert stops > 3
    assert dump()[0] == len(migrations())


@only_format(2)
def test_learnt_families_and_forgotten_targets_still_hold(notes, crawl):
    skipped = {one["family"]: one["skipped"] for one in crawl.json("status")["families"]}
    assert skipped == {"/note/*?action=edit": 18, "/note/*?mode=source": 6, "/help/… (repeating path)": 1}
    notes.pages["http://notes.test/"] = page("/secret", "/more")
    notes.pages["http://notes.test/more"] = page("/note/new?action=edit", "/note/new?mode=source", "/note/new")
    crawl("http://notes.test/", agent="teabot", sitewide="believe")
    asked = {path_of(url) for url in notes.paths}
    assert {"/later/a?x=1", "/note/new"} <= asked
    assert not asked & {"/secret", "/note/new?action=edit", "/note/new?mode=source"}
    assert "16 noindex" in crawl.json("why", "http://notes.test/note/new?mode=source")["rule"]


@only_format(2)
def test_a_refetch_follows_the_stored_recipe_and_earlier_versions_stay_readable(notes, crawl):
    stored = crawl.pages("main_text")["/price"].split("\n")[0]
    notes.pages["http://notes.test/price"] = page(title="/price", text=f"{stored}<p>Third price. <b>950 yen</b>")
    assert "changed" in crawl.ask("refetch", "http://notes.test/price")
    assert {hit.headers["User-Agent"].partition("/")[0] for hit in notes.log} == {"teabot"}
    assert crawl.fields()["/price"] == {"price": "950 yen"}
    first, second = (one["diff"] for one in crawl.json("changes", "--since", "1", "--diff") if "price" in one["url"])
    assert "-First price. 900 yen\n+Second price. 900 yen" in first
    assert "-Second price. 900 yen" in second and "+Third price. 950 yen" in second


@only_format(2)
def test_the_stored_reading_tells_whether_pages_must_be_read_again(notes, crawl):
    notes.fallback = page()
    crawl("http://notes.test/", agent="teabot", extract="price=p b", sitewide="believe")
    assert not notes.hits("http://notes.test/price")
    crawl("http://notes.test/", agent="teabot", extract="price=b", sitewide="believe")
    assert notes.hits("http://notes.test/price")
