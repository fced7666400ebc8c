"""The log of runs, what a database remembers of their arguments, and pruning."""

import json

from sitecrawler.exceptions import BadArgument
from sitecrawler.params import Params
from sitecrawler.policy.codes import Outcome
from sitecrawler.policy.urls import Normalizer
from sitecrawler.store.context import Context
from sitecrawler.store.database import Database


def stored_normalizer(db: Database) -> Normalizer:
    names = (db.meta("drop_params") or "").split(",")
    return Normalizer(db.meta("trailing_slash") == "keep", frozenset(filter(None, names)))


def settle_identity(db: Database, params: Params) -> Normalizer:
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


def deciding_arguments(params: Params) -> dict[str, object]:
    """Those that `why` and `audit` need later. No seed: it may hold a password."""
    patterns = {name: getattr(params, name) for name in ("include", "exclude", "allow_trap")}
    plain = ("agent", "robots", "sitemaps", "max_depth", "max_bytes", "revisit_min", "revisit_max")
    return {
        **{name: pattern and pattern.pattern for name, pattern in patterns.items()},
        **{name: getattr(params, name) for name in plain},
        "check": sorted(params.check),
    }


def begin(db: Database, params: Params, now: float) -> tuple[int, bool]:
    """The new run's id, and whether the one before it crashed."""
    crashed = db.execute(
        "UPDATE run_log SET outcome = ?, finished_at = alive_at WHERE outcome IS NULL", (Outcome.CRASHED,)
    ).rowcount
    _prune(db, now - params.keep_history)
    cursor = db.execute(
        "INSERT INTO run_log (started_at, alive_at, first_fetch, arguments)"
        " SELECT ?1, ?1, coalesce(max(id), 0) + 1, ?2 FROM fetch_log",
        (now, json.dumps(deciding_arguments(params))),
    )
    return cursor.lastrowid or 0, bool(crashed)


def _prune(db: Database, cutoff: float) -> None:
    """Whole runs go, oldest first."""
    old = db.value("SELECT max(id) FROM run_log WHERE alive_at < ?", cutoff)
    if old is not None:
        first_kept = db.value("SELECT id FROM fetch_log WHERE run > ? ORDER BY id LIMIT 1", old)
        db.execute("DELETE FROM fetch_log WHERE id < ?", (first_kept or 2**63 - 1,))
        db.execute("DELETE FROM change_log WHERE run <= ?", (old,))


def mark_alive(context: Context) -> None:
    context.db.execute(
        "UPDATE run_log SET alive_at = ?, fetched = ?, new_urls = ? WHERE id = ?",
        (context.now, context.tally["fetched"], context.tally["new_urls"], context.run),
    )


def end(context: Context, outcome: Outcome, cause: str | None) -> None:
    context.db.execute(
        "UPDATE run_log SET finished_at = ?, outcome = ?, cause = ? WHERE id = ?",
        (context.now, outcome, cause, context.run),
    )
