"""The log of changes, with what each did to the main text."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import unified_diff

from sitecrawler.pages import versions
from sitecrawler.queries.positions import last_run_id, position
from sitecrawler.store.database import Database


@dataclass(frozen=True)
class Change:
    run: int
    at: str
    change: str
    url: str
    title: str | None
    moved_to: str | None
    what: str | None
    diff: str | None = None  # only if asked for


def changes(db: Database, since: str | int | None = None, with_diff: bool = False) -> Iterator[Change]:
    """Those of the last run, or since a run, a UTC date or time, or a duration such as 7d.

    Since a run, only runs that have ended are given, so the last run in the answer is safe to go on from.
    """
    if since is None:
        return _read(db, with_diff, "c.run = ?", last_run_id(db))
    if str(since) == "0":  # no place that a reader has come to, but all that is kept
        since = db.meta("pruned_run") or 0
    start = position(db, since, "read the pages as they are now with `sitecrawler export`")
    if start.time is not None:
        return _read(db, with_diff, "c.at >= ?", start.time)
    return _read(db, with_diff, "c.run > ? AND c.run <= ?", start.run, start.last_ended_run)


def _read(db: Database, with_diff: bool, condition: str, *values: float) -> Iterator[Change]:
    for id, run, at, change, url, title, moved_to, what in db.execute(
        "SELECT r.id, c.run, strftime('%Y-%m-%dT%H:%M:%SZ', c.at, 'unixepoch'), c.change, r.url, p.title,"
        " CASE c.change WHEN 'moved' THEN r.redirect_to END, c.what"
        " FROM change_log c JOIN resources r ON r.id = c.resource LEFT JOIN contents p ON p.id = r.id"
        f" WHERE {condition} ORDER BY c.run, c.resource",
        values,
    ):
        diff = _diff(db, id, run) if with_diff and change == "changed" else None
        yield Change(run, at, change, url, title, moved_to, what, diff)


def _diff(db: Database, resource: int, run: int) -> str | None:
    """None if the main text stayed the same, or its earlier version is not kept."""
    edits = [(before, after) for its_run, before, after in versions.edits(db, resource, run) if its_run == run]
    if not edits:
        return None
    before, after = edits[-1][0].split("\n"), edits[0][1].split("\n")
    return "\n".join(unified_diff(before, after, f"before run {run}", f"run {run}", n=2, lineterm="")) or None
