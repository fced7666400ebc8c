"""The log of runs, what a database remembers of their arguments, and pruning."""

import json

from sitecrawler.exceptions import BadArgument
from sitecrawler.params import Params
from sitecrawler.policy.codes import Outcome
from sitecrawler.policy.urls import Normalizer
from sitecrawler.store.database import Database


def stored_normalizer(db: Database) -> Normalizer:
    names = (db.meta("drop_params") or "").split(",")
    return Normalizer(db.meta("trailing_slash") == "keep", frozenset(filter(None, names)))


def choose_normalizer(db: Database, params: Params) -> Normalizer:
    """Identity can't change under stored rows, so the first run fixes it."""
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


class RunLog:
    """This run's row. Making one begins the run."""

    def __init__(self, db: Database, params: Params) -> None:
        self._db = db
        self.started_at = db.now
        self.fetched = self.new_urls = 0
        sql = "UPDATE run_log SET outcome = ?, finished_at = alive_at WHERE outcome IS NULL"
        self.follows_crash = db.execute(sql, (Outcome.CRASHED,)).rowcount > 0
        self._prune(db.now - params.keep_history)
        cursor = db.execute(
            "INSERT INTO run_log (started_at, alive_at, first_fetch, arguments)"
            " SELECT ?1, ?1, coalesce(max(id), 0) + 1, ?2 FROM fetch_log",
            (db.now, json.dumps(params.stored_arguments)),
        )
        self.id = cursor.lastrowid or 0

    def _prune(self, cutoff: float) -> None:
        """Whole runs go, oldest first."""
        db = self._db
        old = db.value("SELECT max(id) FROM run_log WHERE alive_at < ?", cutoff)
        if old is not None:
            first_kept = db.value("SELECT id FROM fetch_log WHERE run > ? ORDER BY id LIMIT 1", old)
            db.execute("DELETE FROM fetch_log WHERE id < ?", (first_kept or 2**63 - 1,))
            db.execute("DELETE FROM change_log WHERE run <= ?", (old,))
            db.execute("DELETE FROM versions WHERE run <= ?", (old,))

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
