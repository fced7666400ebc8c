"""The targets of `forget`, as rows."""

from sitecrawler.policy.forgotten import Forgotten, Target
from sitecrawler.store.database import Database
from sitecrawler.store.runs import stored_normalizer


def targets(db: Database) -> dict[Target, float]:
    """Return each target with the time at which it was forgotten, oldest first."""
    rows = db.execute("SELECT host, rest, is_prefix, at FROM forgotten ORDER BY at, host, rest")
    return {Target(host, rest, bool(is_prefix)): at for host, rest, is_prefix, at in rows}


def load(db: Database) -> Forgotten:
    return Forgotten(targets(db), stored_normalizer(db))


def add(db: Database, target: Target) -> None:
    db.execute("INSERT OR IGNORE INTO forgotten (host, rest, is_prefix, at) VALUES (?, ?, ?, ?)", (*target, db.now))


def remove(db: Database, target: Target) -> None:
    db.execute("DELETE FROM forgotten WHERE (host, rest, is_prefix) = (?, ?, ?)", target)
