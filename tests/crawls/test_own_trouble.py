"""Our own trouble is never blamed on the site, and loses nothing."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import traceback
from contextlib import closing
from pathlib import Path

import pytest

from sitecrawler.store import database, migrations
from sitecrawler.store.database import open_for_writing
from sitecrawler.store.readers import open_for_reading
from sitecrawler.units import DAY
from tests.harness import descendants, query, wait_until
from tests.server import Reply, page

PATHS = [f"/p{n}" for n in range(300)]
# The system's clock is off by the seconds in the file `shift`.
SHIFTED = """
import time
true_time = time.time
time.time = lambda: true_time() + float(open("shift").read() or 0)
"""


@pytest.fixture
def shift(crawl):
    (crawl.folder / "sitecustomize.py").write_text(SHIFTED)
    crawl.environment["PYTHONPATH"] += f":{crawl.folder}"

    def set_to(seconds):
        (crawl.folder / "next").write_text(str(seconds))
        (crawl.folder / "next").replace(crawl.folder / "shift")

    set_to(0)
    return set_to


@pytest.mark.parametrize("stops", [[signal.SIGHUP], [signal.SIGTERM, signal.SIGINT]])
def test_a_stop_leaves_every_stored_page_in_the_export(serve, crawl, stops):
    site = serve({"/": page(*PATHS)}, lambda hit: page(text=hit.path))
    process = crawl.start(site, "-o", "out.jsonl", concurrency=8, delay=0.005)
    wait_until(lambda: len(site.paths) > 20)
    for stop in stops:
        process.send_signal(stop)
        time.sleep(0.01)
    crawl.finish(process, 130)
    assert crawl.outcomes == ["interrupted"]
    assert {item["url"] for item in crawl.items()} == set(crawl.sql("SELECT url FROM pages"))


def test_sigterm_to_every_process_fails_no_page(serve, crawl):
    site = serve({"/": page("/slow"), "/slow": "<b><i>" * 40_000 + "<p>x</p>" * 100_000})
    process = crawl.start(site)
    (child,) = wait_until(lambda: descendants(process.pid))
    os.kill(child, signal.SIGTERM)
    time.sleep(0.1)
    process.terminate()
    crawl.finish(process, 130)
    assert crawl.urls()["/slow"] == "queued"


def test_a_database_that_is_deleted_in_mid_run(serve, crawl):
    site = serve({"/": page(*PATHS)}, page())
    process = crawl.start(site, delay=0.05)
    wait_until(lambda: len(site.paths) > 3)
    crawl.db.unlink()
    assert "was deleted or replaced" in crawl.finish(process, 1).stderr


def test_a_run_in_1970_costs_no_history(serve, crawl, shift):
    site = serve({"/": page("/a"), "/a": page()})
    crawl(site)
    shift(1000 - time.time())
    assert "clock says 1970" in crawl(site)
    shift(0)
    crawl(site)
    assert crawl.sql("SELECT count(*) FROM changes WHERE run = 1") == [2]


def test_a_run_a_year_ahead_costs_no_history_and_freezes_nothing(serve, crawl, shift):
    site = serve({"/": page("/a"), "/a": page()})
    crawl(site)
    shift(365 * DAY)
    crawl(site)
    shift(0)
    assert "brought forward" in crawl(site)
    shift(31 * DAY)
    crawl(site)
    assert len(site.hits("/a")) == 3
    assert crawl.sql("SELECT count(*) FROM changes WHERE run = 1") == [2]


def test_a_step_back_in_mid_run_stalls_nothing(serve, crawl, shift):
    site = serve({"/": page(*PATHS)}, page())
    process = crawl.start(site, delay=0.1, max_time=2)
    wait_until(lambda: len(site.paths) > 2)
    shift(-3600)
    crawl.finish(process)
    assert crawl.outcomes == ["budget"]


def test_a_reader_that_keeps_the_run_in_the_wal_file_is_reported(serve, crawl):
    site = serve({"/": page("/a"), "/a": page()})
    crawl(site, max_pages=1)
    with closing(sqlite3.connect(crawl.db, isolation_level=None)) as reader:
        reader.execute("SELECT * FROM pages").fetchall()
        assert "-wal" not in crawl(site)
        assert query(shutil.copy(crawl.db, crawl.folder / "copy.db"), "SELECT count(*) FROM pages") == [2]
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM pages").fetchall()
        assert "site.db-wal" in crawl(site)


def test_opening_a_file_again_keeps_this_processs_locks(crawl):
    attempt = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('PRAGMA journal_mode = DELETE')"
    with closing(open_for_writing(crawl.db)) as db, open_for_reading(crawl.db):
        db.value("SELECT count(*) FROM pages")
        with open_for_reading(crawl.db):
            pass
        assert b"locked" in subprocess.run([sys.executable, "-c", attempt, crawl.db], capture_output=True).stderr


def as_user(uid, work):
    """In a fork, since the interpreter may lie in a folder that this user can't read."""
    if not (pid := os.fork()):
        try:
            os.setuid(uid)
            os.umask(0o022)
            work()
            os._exit(0)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(1)
    assert os.waitpid(pid, 0)[1] == 0


def test_another_users_questions_do_not_fail_later_crawls(monkeypatch):
    if os.geteuid() != 0:
        pytest.skip("only root can be two users")
    # The two users may be unable to read the checkout, or to enter root's TMPDIR.
    scripts = migrations.migrations()
    for module in (database, migrations):
        monkeypatch.setattr(module, "migrations", lambda: scripts)
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        path = Path(name, "site.db")
        path.parent.chmod(0o777)

        def write():
            with closing(open_for_writing(path)) as db, db.transaction():
                db.set_meta("revision", 1)

        def ask():
            with open_for_reading(path) as db:
                db.meta("revision")

        open_for_writing(Path(name, "imports.db")).close()
        as_user(60001, write)
        as_user(60002, ask)
        assert not list(path.parent.glob("site.db-*"))
        as_user(60002, lambda: query(path, "SELECT * FROM pages"))
        assert list(path.parent.glob("site.db-*"))
        as_user(60001, write)


def test_errors_name_the_thing_that_failed(serve, crawl):
    crawl(serve({"/": page(*PATHS[:20])}, lambda hit: Reply(page(text=f"word{hit.path} " * 2000))))
    for words in (["status"], ["export"], ["search", "word"], ["changes", "--json"]):
        with Path("/dev/full").open("w") as full:
            process = crawl.spawn([sys.executable, "-m", "sitecrawler", words[0], crawl.db, *words[1:]], stdout=full)
        assert crawl.finish(process, 1).stderr.endswith("can't write the standard output: No space left on device\n")
    (first,) = crawl.sql("SELECT rootpage FROM sqlite_master WHERE name = 'contents'")
    with crawl.db.open("r+b") as file:
        file.seek((first - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert f"can't use the database {crawl.db}" in crawl.ask("search", "word", "--rebuild", status=1)
