"""A file that was saved from a damaged one lacks some rows. What refers to them goes, and is fetched again."""

import sqlite3

from sitecrawler.store.tables import HISTORY, OF_A_URL, REFERENCES

_LOST = "NOT IN (SELECT id FROM resources)"
_OWNERS = (
    *((table, column) for table in REFERENCES for column in ("source", "target")),
    *(OF_A_URL | HISTORY).items(),
)
_WITHOUT_COPY = "is_stored AND id NOT IN (SELECT id FROM contents)"


def mend(connection: sqlite3.Connection) -> None:
    """Delete what refers to lost rows, and make their pages due. A whole file stays as it is."""
    naming = " UNION ".join(f"SELECT source FROM {table} WHERE target {_LOST}" for table in REFERENCES)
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
