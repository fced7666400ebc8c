"""A file that was saved from a damaged one lacks some rows. What refers to them goes, and is fetched again."""

import sqlite3

_LOST = "NOT IN (SELECT id FROM resources)"
_REFERENCES = ("edges", "attachments", "entries")
_OWNERS = (
    *((table, column) for table in _REFERENCES for column in ("source", "target")),
    *((table, "id") for table in ("contents", "weights", "renderings", "markups")),
    *((table, "resource") for table in ("fetch_log", "change_log", "versions", "siblings")),
)
_WITHOUT_COPY = "digest IS NOT NULL AND id NOT IN (SELECT id FROM contents)"


def mend(connection: sqlite3.Connection) -> None:
    """It changes nothing in a whole file."""
    naming = " UNION ".join(f"SELECT source FROM {table} WHERE target {_LOST}" for table in _REFERENCES)
    statements = (
        # Without validators, since a 304 brings neither text nor links. min() leaves a null, which is off the queue.
        "UPDATE resources SET etag = NULL, last_modified = NULL, ready_at = min(ready_at, 0)"
        f" WHERE {_WITHOUT_COPY} OR id IN ({naming})",
        f"DELETE FROM versions WHERE resource IN (SELECT id FROM resources WHERE {_WITHOUT_COPY})",
        f"UPDATE resources SET digest = NULL WHERE {_WITHOUT_COPY}",
        f"UPDATE resources SET found_on = NULL WHERE found_on {_LOST}",
        *(f"DELETE FROM {table} WHERE {column} {_LOST}" for table, column in _OWNERS),
    )
    connection.executescript(f"BEGIN; {'; '.join(statements)}; COMMIT")
