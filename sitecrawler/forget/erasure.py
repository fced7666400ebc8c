"""Erasing the rows of some URLs. Each keeps a bare row, which `changes` and other pages' links refer to."""

from collections.abc import Iterable

from sitecrawler.codes import Outcome, Reason, Removal, State
from sitecrawler.store.database import Database
from sitecrawler.store.pruning import delete_unreferenced, drop_links
from sitecrawler.store.tables import OF_A_URL

_EMPTIED = (
    "ready_at due_at other_spelling status redirect_to content_type bytes fetched_at fetched_run good_at etag"
    " last_modified digest lastmod_moved_in seconds slow_run published_in_feed dated_at"
)
_ZEROED = (
    "hops tried_other truncated noindex nofollow noarchive link_provenance visits changes watched failures refusals"
    " trusts_lastmod is_listing"
)
_OF_A_SITE = ("patterns", "families", "change_rates", "lastmod_trust")


def begin_run(db: Database) -> int:
    """Removals belong to a run. It keeps the last crawl's arguments, by which `why` judges."""
    cursor = db.execute(
        "INSERT INTO run_log (started_at, alive_at, finished_at, outcome, cause, first_fetch, arguments)"
        " VALUES (?1, ?1, ?1, ?2, 'forget', (SELECT coalesce(max(id), 0) + 1 FROM fetch_log),"
        " coalesce((SELECT arguments FROM run_log ORDER BY id DESC LIMIT 1), '{}'))",
        (db.now, Outcome.FINISHED),
    )
    return cursor.lastrowid or 0


def erase_urls(db: Database, ids: Iterable[int], run: int) -> None:
    db.execute("CREATE TEMP TABLE erased (id INTEGER PRIMARY KEY)")
    db.executemany("INSERT INTO erased VALUES (?)", zip(ids))
    db.execute(
        "INSERT INTO change_log (run, resource, change, what, at)"
        " SELECT ?, id, 'removed', ?, ? FROM contents WHERE id IN erased",
        (run, Removal.FORGOTTEN, db.now),
    )
    db.set_meta("revision", db.meta("revision") + 1)
    cleared = [*(f"{name} = NULL" for name in _EMPTIED.split()), *(f"{name} = 0" for name in _ZEROED.split())]
    db.execute(
        f"UPDATE resources SET state = ?, reason = ?, state_run = ?, {', '.join(cleared)},"
        " changed_at = CASE WHEN digest IS NULL THEN changed_at ELSE ? END WHERE id IN erased",
        (State.SKIPPED, Reason.FORGOTTEN, run, db.now),
    )
    for table, column in (*OF_A_URL.items(), ("contents", "id")):
        db.execute(f"DELETE FROM {table} WHERE {column} IN erased")
    for id in db.column("SELECT id FROM erased"):
        drop_links(db, id, run)
    db.execute("DROP TABLE erased")
    delete_unreferenced(db, run, since_run=run)  # the addresses that only these pages named


def erase_host(db: Database, host: str) -> None:
    """What has been learnt about it."""
    for table in _OF_A_SITE:
        db.execute(f"DELETE FROM {table} WHERE site = (SELECT id FROM sites WHERE host = ?)", (host,))
    db.execute("DELETE FROM robots_files WHERE origin IN ('http://' || ?1, 'https://' || ?1)", (host,))
    db.execute("UPDATE sites SET trouble = NULL WHERE host = ?", (host,))
