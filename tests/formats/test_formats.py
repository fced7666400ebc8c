"""N.sql is a dump of a database as the released format N wrote it. Such a file is never edited.

Each holds the sample site. 2.sql also has notes.test, with families, versions, a forgotten page and a recipe.
"""

import json
import resource
import signal
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest

import sitecrawler
from sitecrawler.queries.positions import run_in_progress
from sitecrawler.queries.tables import VIEWS
from sitecrawler.search import Searcher
from sitecrawler.store import readers
from sitecrawler.store.lock import WriterLock
from sitecrawler.store.migrations import migrate, migrations
from tests.cli.test_serve import Server
from tests.harness import path_of, wait_until
from tests.sample_site import PAGES
from tests.server import page

DUMPS = sorted(Path(__file__).parent.glob("*.sql"))
OLDER = pytest.mark.parametrize("released", DUMPS[: len(migrations()) - 1], indirect=True, ids=lambda dump: dump.stem)
WITH_PROC = pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="it takes /proc to see a file without a name")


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


@pytest.fixture
def large(released, crawl):
    """The file outgrows SQLite's cache, so its copy goes to disk. Returns the temporary folder."""
    crawl.sql("PRAGMA journal_mode = WAL")
    crawl.sql("INSERT INTO meta VALUES ('padding', zeroblob(8000000))")
    (folder := crawl.folder / "temporary").mkdir()
    crawl.environment["SQLITE_TMPDIR"] = str(folder)
    return folder


@pytest.fixture
def copied(monkeypatch):
    """The list gets an entry for each copy that this process makes."""
    made = []
    monkeypatch.setattr(readers, "migrate", lambda *arguments: made.append(migrate(*arguments)))
    return made


def open_files(pid, folder):
    """Returns the inode and mode of each file in the folder that the process holds, named or not."""
    found = set()
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            if link.readlink().parent == folder:
                found.add((link.stat().st_ino, link.stat().st_mode & 0o777))
    return found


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
def test_pages_that_were_not_read_since_have_their_whole_text_and_no_findings_on_markup(released, crawl):
    def export(*options):
        return [json.loads(line) for line in crawl.ask("export", "documents", *options).splitlines()]

    texts = {path_of(one["url"]): one["main_text"] for one in export()}
    assert len(texts) == 5 and "The shop opened" in texts["/about"]
    assert export("--since", "0") == export()
    assert export("--since", "1") == []
    findings = crawl.json("audit")["findings"]
    assert all(one["new"] for one in findings)
    assert not {one["check"] for one in findings} & {"broken_fragment", "hreflang", "missing_alt", "missing_h1"}
    assert "sample.test" in crawl.ask("health", "--max-age=36500d")


@only_format(1)
def test_a_finding_is_new_in_the_crawl_that_first_reads_its_markup(released, serve, crawl):
    pages = PAGES | {"/teas": PAGES["/teas"] + '<a href="/ja/#nope">a</a>'}
    crawl.environment["http_proxy"] = serve({f"http://sample.test{path}": reply for path, reply in pages.items()}).url
    crawl.age(crawl.sql("SELECT max(alive_at) FROM run_log")[0] - time.time())
    for refresh, expected in [(None, []), ("all", [True]), ("all", [False])]:
        crawl("http://sample.test/", refresh=refresh)
        assert [one["new"] for one in crawl.json("audit")["findings"] if one["check"] == "broken_fragment"] == expected


@OLDER
def test_an_index_beside_it_serves_before_and_after_the_migration(large, serve, crawl, copied):
    found = crawl.json("search", "緑茶")["results"]
    searcher, indexed = Searcher([crawl.db]), []
    assert searcher.index_path == crawl.folder / "site.db.search"
    assert searcher.refresh(on_indexing=indexed.append) == []
    assert (indexed, copied) == ([], [])
    crawl(serve({"/": page(text="rooibos")}))
    assert searcher.refresh(on_indexing=indexed.append) == []
    assert indexed == [1]
    assert [one["snippet"] for one in crawl.json("search", "緑茶")["results"]] == [found[0]["snippet"]]
    assert crawl.json("search", "rooibos")["total"] == 1


@OLDER
@WITH_PROC
def test_serve_keeps_one_private_copy_until_forget_converts_the_file(large, crawl):
    before, server = crawl.db.read_bytes(), Server(crawl, crawl.db)
    server.wait_for("ready", "緑茶", 1)
    ((_, mode),) = held = open_files(server.process.pid, large)
    assert mode == 0o600
    with ThreadPoolExecutor(4) as pool:
        (answer,) = set(pool.map(lambda _: server.get(q="緑茶")[2], range(40)))
    assert json.loads(answer) == crawl.json("search", "緑茶")
    assert open_files(server.process.pid, large) == held
    assert crawl.db.read_bytes() == before
    crawl.ask("forget", json.loads(answer)["results"][0]["url"])
    wait_until(lambda: not open_files(server.process.pid, large))
    assert not list(large.iterdir())
    server.wait_for("ready", "緑茶", 0)
    server.stop()


@OLDER
def test_a_killed_reader_leaves_no_copy(large, crawl):
    server = Server(crawl, crawl.db)
    server.wait_for("ready", "緑茶", 1)
    server.stop(signal.SIGKILL)
    assert not list(large.iterdir())


@OLDER
@pytest.mark.parametrize("command", [["status"], ["search", "緑茶"]], ids=lambda command: command[0])
def test_no_room_for_the_copy_is_told_in_one_line(large, crawl, command):
    crawl.ask("search", "緑茶")
    process = crawl.spawn(
        [sys.executable, "-m", "sitecrawler", command[0], crawl.db, *command[1:]],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20)),
    )
    (line,) = crawl.finish(process, status=1).stderr.splitlines()
    assert "temporary copy" in line and str(crawl.db) in line and "SQLITE_TMPDIR" in line


@OLDER
def test_the_library_copies_it_again_only_when_it_has_changed(large, crawl, copied):
    with sitecrawler.open(crawl.db) as db:
        unfinished = db.pages()
        first = next(unfinished)
        assert db.search("緑茶").total == 1
        assert db.why("/private/plans").reason == "robots_txt"
        assert "broken_link" in {one.check for one in db.audit().findings}
        assert len(copied) == 1
        crawl.sql("UPDATE contents SET title = 'Edited'")
        assert {one.title for one in db.pages()} == {"Edited"}
        assert "Edited" not in {one.title for one in (first, *unfinished)}
        assert len(copied) == 2


@OLDER
def test_a_file_that_an_earlier_release_is_writing_is_not_copied_for_each_commit(large, crawl, copied, monkeypatch):
    monkeypatch.setattr(readers, "_REST_PER_COPY", 10**6)
    lock, (run,) = WriterLock(crawl.db), crawl.sql("SELECT max(id) FROM run_log")
    with closing(sqlite3.connect(crawl.db, isolation_level=None)) as writer, sitecrawler.open(crawl.db) as db:
        writer.execute("UPDATE run_log SET finished_at = NULL, outcome = NULL WHERE id = ?", (run,))
        assert crawl.json("status")["last_run"]["outcome"] == "running"
        for title in ("First", "Second"):
            writer.execute("UPDATE contents SET title = ?", (title,))
            assert {one.title for one in db.pages()} == {"First"}
        assert len(copied) == 1
        with readers.open_for_reading(crawl.db) as reader:
            lock.release()
            assert run_in_progress(reader) == run  # its copy may lack the end of that run
        assert {one.title for one in db.pages()} == {"Second"}
    assert crawl.json("status")["last_run"]["outcome"] == "crashed"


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
