"""Keeps the file level: old history goes, and so do the rows that nothing has referred to for as long."""

import sqlite3
from contextlib import suppress

from sitecrawler.store.database import Database
from sitecrawler.store.tables import HISTORY, OF_A_URL, REFERENCES
from sitecrawler.units import DAY, HOUR

_KEEP_UNFETCHED = 7 * DAY  # a URL that was never asked for has no history to wait for
_MOST_FREE = 0.1  # of the file. Each run reuses a little
_LEAST_WORTH_FREEING = 64  # of SQLite's pages
# Of those that lost a link: not seeds, stored pages, pages that await a first visit, or rows of the history.
_MAY_GO = (
    "SELECT id FROM resources WHERE unlinked_run BETWEEN ? AND ? AND NOT is_stored"
    " AND (depth > 0 OR kind = 'malformed')"
    " AND NOT (state = 'queued' AND kind = 'page') AND id NOT IN unwanted"
    + "".join(f" AND id NOT IN (SELECT {column} FROM {table})" for table, column in HISTORY.items())
)


def prune(db: Database, now: float, keep: float) -> None:
    """Delete the history of the runs that ended more than `keep` seconds ago, and the rows that only it kept."""
    db.execute(
        "UPDATE run_log SET arguments = '{}' WHERE arguments != '{}' AND id < (SELECT max(id) FROM run_log)"
        " AND id NOT IN (SELECT crawled_run FROM sites WHERE crawled_run IS NOT NULL)"
    )
    if (old := _last_run_before(db, now - keep)) > (db.meta("pruned_run") or 0):
        db.set_meta("pruned_run", old)
        first_kept = db.value("SELECT id FROM fetch_log WHERE run > ? ORDER BY id LIMIT 1", old)
        db.execute("DELETE FROM fetch_log WHERE id < ?", (first_kept or 2**63 - 1,))
        for table in (*HISTORY, "versions", "details"):
            db.execute(f"DELETE FROM {table} WHERE run <= ?", (old,))
        delete_unreferenced(db, old)
    if (recent := _last_run_before(db, now - _KEEP_UNFETCHED)) > old:
        delete_unreferenced(db, recent, condition="fetched_at IS NULL")


def _last_run_before(db: Database, moment: float) -> int:
    """Find the last run that is that old. One whose clock was wrong neither takes recent runs nor keeps old ones."""
    later = db.value("SELECT min(id) FROM run_log WHERE alive_at BETWEEN ? AND ?", moment, db.now + HOUR)
    return db.value("SELECT max(id) FROM run_log WHERE alive_at < ? AND id < coalesce(?, id + 1)", moment, later) or 0


def drop_links(db: Database, source: int, run: int) -> None:
    """Delete all that a page or a sitemap refers to, and mark the targets for pruning."""
    for table in REFERENCES:
        targets = f"SELECT target FROM {table} WHERE source = :source"
        db.execute(
            f"UPDATE resources SET unlinked_run = max(coalesce(unlinked_run, 0), :run) WHERE id IN ({targets})",
            {"source": source, "run": run},
        )
        db.execute(f"DELETE FROM {table} WHERE source = ?", (source,))


def delete_unreferenced(db: Database, up_to_run: int, since_run: int = 0, condition: str = "1") -> None:
    """Delete the rows that lost their last link in those runs, and those that only they referred to."""
    for table in ("unwanted", "suspects"):
        db.execute(f"CREATE TEMP TABLE {table} (id INTEGER PRIMARY KEY)")
    while db.execute(f"INSERT INTO suspects {_MAY_GO} AND {condition}", (since_run, up_to_run)).rowcount:
        named = " UNION ".join(f"SELECT target FROM {table} WHERE +target IN suspects" for table in REFERENCES)
        db.execute(f"UPDATE resources SET unlinked_run = NULL WHERE id IN ({named})")
        for id in db.column("SELECT id FROM suspects JOIN resources USING (id) WHERE unlinked_run IS NOT NULL"):
            db.execute("INSERT INTO unwanted VALUES (?)", (id,))
            drop_links(db, id, up_to_run)
        db.execute("DELETE FROM suspects")
    if db.value("SELECT 1 FROM unwanted"):
        _spare_ancestors(db)
        _delete_unwanted(db)
    for table in ("unwanted", "suspects"):
        db.execute(f"DROP TABLE {table}")


def _spare_ancestors(db: Database) -> None:
    """Keep, for another stretch of history, the rows through which others were found, since `why` shows them."""
    db.execute(
        "WITH RECURSIVE way (id) AS (SELECT found_on FROM resources WHERE found_on IN unwanted AND id NOT IN unwanted"
        " UNION SELECT found_on FROM resources JOIN way USING (id) WHERE found_on IN unwanted)"
        " INSERT INTO suspects SELECT id FROM way"
    )
    db.execute(
        "UPDATE resources SET unlinked_run = (SELECT max(id) + 1 FROM run_log), etag = NULL, last_modified = NULL"
        " WHERE id IN suspects"
    )
    db.execute("DELETE FROM unwanted WHERE id IN suspects")


def _delete_unwanted(db: Database) -> None:
    for table, column in (*OF_A_URL.items(), ("resources", "id")):
        db.execute(f"DELETE FROM {table} WHERE {column} IN unwanted")
    unused = "crawled_run IS NULL AND not_before IS NULL AND id NOT IN (SELECT site FROM resources WHERE site)"
    for host in db.column(f"SELECT host FROM sites WHERE {unused}"):
        db.execute("DELETE FROM sites WHERE host = ?", (host,))
        delete_robots_files(db, host)


def delete_robots_files(db: Database, host: str) -> None:
    db.execute("DELETE FROM robots_files WHERE origin IN ('http://' || ?1, 'https://' || ?1)", (host,))


def give_space_back(db: Database) -> None:
    """Shrink the file if much of it is free, and the disk has room for a second copy. Call outside a transaction."""
    free, size = db.value("PRAGMA freelist_count"), db.value("PRAGMA page_count")
    if free > max(_MOST_FREE * size, _LEAST_WORTH_FREEING):
        with suppress(sqlite3.OperationalError):
            db.execute("VACUUM")
