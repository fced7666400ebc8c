"""Erasing the rows of some URLs. Each keeps a bare row, which `changes` and other pages' links refer to."""

from collections.abc import Iterable

from sitecrawler.codes import Outcome, Reason, Removal, State
from sitecrawler.store import forgotten
from sitecrawler.store.database import Database
from sitecrawler.store.pruning import delete_robots_files, delete_unreferenced, drop_links
from sitecrawler.store.rows import COLUMNS, Row
from sitecrawler.store.tables import OF_A_SITE, OF_A_URL

#: The columns that stay, or that `_erase_urls` sets itself. Every other one goes back to its default.
_KEPT = "id url fetch_url site kind first_run depth found_on followed provenance priority state reason changed_at"
_CLEARED = {name: getattr(Row, name) for name in COLUMNS if name not in _KEPT.split()}


def forget(db: Database, entries: Iterable[forgotten.Entry]) -> None:
    """Keep these targets out, and erase what they cover."""
    ids: set[int] = set()
    for entry in entries:
        forgotten.add(db, entry)
        ids.update(forgotten.rows_of(db, entry.target))
        if entry.target.is_whole_host:
            _erase_host(db, entry.host)
    if ids := {id for id in ids if db.value("SELECT reason IS NOT 'forgotten' FROM resources WHERE id = ?", id)}:
        _erase_urls(db, ids, _begin_run(db))


def _begin_run(db: Database) -> int:
    """Log a run for the removals to belong to. It keeps the last crawl's arguments, by which `why` judges."""
    cursor = db.execute(
        "INSERT INTO run_log (started_at, alive_at, finished_at, outcome, cause, first_fetch, arguments)"
        " VALUES (?1, ?1, ?1, ?2, 'forget', (SELECT coalesce(max(id), 0) + 1 FROM fetch_log),"
        " coalesce((SELECT arguments FROM run_log ORDER BY id DESC LIMIT 1), '{}'))",
        (db.now, Outcome.FINISHED),
    )
    return cursor.lastrowid or 0


def _erase_urls(db: Database, ids: Iterable[int], run: int) -> None:
    db.execute("CREATE TEMP TABLE erased (id INTEGER PRIMARY KEY)")
    db.executemany("INSERT INTO erased VALUES (?)", zip(ids))
    db.execute(
        "INSERT INTO change_log (run, resource, change, what, at)"
        " SELECT ?, id, 'removed', ?, ? FROM contents WHERE id IN erased",
        (run, Removal.FORGOTTEN, db.now),
    )
    db.set_meta("revision", db.meta("revision") + 1)
    db.execute(
        f"UPDATE resources SET state = ?, reason = ?, state_run = ?, {', '.join(f'{name} = ?' for name in _CLEARED)},"
        " changed_at = CASE WHEN is_stored THEN ? ELSE changed_at END WHERE id IN erased",
        (State.SKIPPED, Reason.FORGOTTEN, run, *_CLEARED.values(), db.now),
    )
    for table, column in OF_A_URL.items():
        db.execute(f"DELETE FROM {table} WHERE {column} IN erased")
    for id in db.column("SELECT id FROM erased"):
        drop_links(db, id, run)
    db.execute("DROP TABLE erased")
    delete_unreferenced(db, run, since_run=run)  # the addresses that only these pages named


def _erase_host(db: Database, host: str) -> None:
    """Erase what has been learnt about a host."""
    for table in OF_A_SITE:
        db.execute(f"DELETE FROM {table} WHERE site = (SELECT id FROM sites WHERE host = ?)", (host,))
    delete_robots_files(db, host)
    db.execute("UPDATE sites SET trouble = NULL, private_run = NULL WHERE host = ?", (host,))
