"""The targets of `forget`, as rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sitecrawler.policy.forgotten import Forgotten, Target
from sitecrawler.store.database import Database
from sitecrawler.store.runs import stored_normalizer
from sitecrawler.urls import WEB_SCHEMES


class Entry(NamedTuple):
    host: str
    rest: str
    is_prefix: bool
    at: float
    copy_of: str | None = None  # the target that this one was forgotten with

    @property
    def target(self) -> Target:
        return Target(self.host, self.rest, bool(self.is_prefix))


def entries(db: Database) -> list[Entry]:
    return list(map(Entry._make, db.execute(f"SELECT {', '.join(Entry._fields)} FROM forgotten")))


def targets(db: Database) -> dict[Target, float]:
    """Return each target with the time at which it was forgotten, oldest first."""
    rows = db.execute("SELECT host, rest, is_prefix, at FROM forgotten ORDER BY at, host, rest")
    return {Target(host, rest, bool(is_prefix)): at for host, rest, is_prefix, at in rows}


def load(db: Database) -> Forgotten:
    return Forgotten(targets(db), stored_normalizer(db))


def add(db: Database, entry: Entry) -> None:
    db.execute(
        "INSERT INTO forgotten (host, rest, is_prefix, at, copy_of) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET copy_of = NULL WHERE excluded.copy_of IS NULL",
        entry,
    )


def remove(db: Database, target: Target) -> None:
    """Remove a target, and the copies that were forgotten with it."""
    sql = "DELETE FROM forgotten WHERE (host, rest, is_prefix) = (?, ?, ?) OR copy_of = ?"
    db.execute(sql, (*target, str(target)))


def rows_of(db: Database, target: Target) -> Iterator[int]:
    for scheme in WEB_SCHEMES:
        sql = "SELECT id, url FROM resources WHERE url >= ?1 AND url < ?1 || '@' AND kind != 'malformed'"
        start = scheme + target.host
        if not target.is_prefix and not target.is_whole_host:
            sql, start = "SELECT id, url FROM resources WHERE url = ?", start + re.sub(r"^/(?=\?|$)", "", target.rest)
        yield from (id for id, url in db.execute(sql, (start,)).fetchall() if target.covers(url))
