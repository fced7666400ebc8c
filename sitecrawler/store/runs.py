"""The log of runs, and what a database remembers of their arguments."""

import json
from collections.abc import Iterable
from typing import Protocol

from sitecrawler.codes import Kind, Outcome, Reason
from sitecrawler.exceptions import BadArgument
from sitecrawler.params import Params
from sitecrawler.store.database import Database
from sitecrawler.store.pruning import prune
from sitecrawler.units import HOUR, format_time
from sitecrawler.urls import Normalizer
from sitecrawler.visits import Visit

_EARLIEST = 1_600_000_000  # September 2020, long before the first release


def stored_normalizer(db: Database) -> Normalizer:
    names = (db.meta("drop_params") or "").split(",")
    return Normalizer(db.meta("trailing_slash") == "keep", frozenset(filter(None, names)))


def choose_normalizer(db: Database, params: Params) -> Normalizer:
    """Return the rules of identity. The first run fixes them, since they can't change under stored rows."""
    asked = {"trailing_slash": params.trailing_slash, "drop_params": ",".join(sorted(params.drop_params))}
    for name, value in asked.items():
        stored = db.meta(name)
        if stored is None:
            db.set_meta(name, value)
        elif name in params.given and value != stored:
            raise BadArgument(
                f"bad {name}={value!r}: {db.path} was made with {name}={stored!r}; leave it out or use a new db"
            )
    return stored_normalizer(db)


class Stats(Protocol):
    """As much of Scrapy's stats collector as the crawl's core uses."""

    def inc_value(self, key: str, count: int = 1) -> None: ...


class RunLog:
    """This run's row in the log, and its counts. Making one begins the run."""

    def __init__(self, db: Database, params: Params, stats: Stats) -> None:
        self._db, self._stats = db, stats
        self.started_at = db.now
        self.fetched = self.new_urls = 0
        sql = "UPDATE run_log SET outcome = ?, finished_at = alive_at WHERE outcome IS NULL"
        self.follows_crash = db.execute(sql, (Outcome.CRASHED,)).rowcount > 0
        previous = db.value("SELECT alive_at FROM run_log ORDER BY id DESC LIMIT 1") or db.now
        self.clock_warning = self._check_clock(previous)
        prune(db, min(previous, db.now), params.keep_history)  # two runs must agree, since one clock may be ahead
        cursor = db.execute(
            "INSERT INTO run_log (started_at, alive_at, first_fetch, arguments)"
            " SELECT ?1, ?1, coalesce(max(id), 0) + 1, ?2 FROM fetch_log",
            (db.now, json.dumps(params.stored_arguments)),
        )
        self.id = cursor.lastrowid or 0

    def count(self, name: str, number: int = 1) -> None:
        """Add to one of the stats under sitecrawler/."""
        self._stats.inc_value(f"sitecrawler/{name}", number)

    def log_fetch(self, visit: Visit) -> None:
        self.fetched += 1
        error = visit.cause if visit.error not in (None, Reason.DROPPED) else None
        self._db.execute(
            "INSERT INTO fetch_log (run, resource, at, status, error, bytes, seconds) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (self.id, visit.job.id, visit.at, visit.status, error, visit.size, visit.seconds),
        )
        if visit.job.kind == Kind.PAGE:
            self.count(f"status/{visit.status or 'error'}")
            if visit.truncated:
                self.count("cut")
            if visit.obeyed.noindex and visit.document:
                self.count("noindex_pages")

    def note_unlinked(self, ids: Iterable[int]) -> None:
        """Mark URLs that lost a link in this run, so that pruning will look whether any is left."""
        self._db.executemany("UPDATE resources SET unlinked_run = ? WHERE id = ?", [(self.id, id) for id in ids])

    def _check_clock(self, previous: float) -> str | None:
        db = self._db
        if db.now < _EARLIEST:
            return f"This machine's clock says {format_time(db.now)}, so few pages will seem due. Please set it"
        if previous < db.now + HOUR:
            return None
        db.execute(
            "UPDATE resources SET ready_at = ready_at - (fetched_at - ?1), due_at = due_at - (fetched_at - ?1),"
            " fetched_at = ?1, good_at = min(good_at, ?1), changed_at = min(changed_at, ?1) WHERE fetched_at > ?1",
            (db.now,),
        )
        sql = "UPDATE resources SET ready_at = 0, due_at = ?1 WHERE state = 'queued' AND ready_at > ?1"
        db.execute(sql, (db.now,))
        sql = "UPDATE sites SET not_before = not_before - (last_start - ?1), last_start = ?1 WHERE last_start > ?1"
        db.execute(sql, (db.now,))
        return f"The last run's clock said {format_time(previous)}, so the visits that it planned are brought forward"

    def mark_as_refetch(self) -> None:
        self._db.execute("UPDATE run_log SET is_refetch = 1 WHERE id = ?", (self.id,))

    def mark_alive(self) -> None:
        self._db.execute(
            "UPDATE run_log SET alive_at = ?, fetched = ?, new_urls = ? WHERE id = ?",
            (self._db.now, self.fetched, self.new_urls, self.id),
        )

    def end(self, outcome: Outcome, cause: str | None) -> None:
        self._db.execute(
            "UPDATE run_log SET finished_at = ?, outcome = ?, cause = ? WHERE id = ?",
            (self._db.now, outcome, cause, self.id),
        )
