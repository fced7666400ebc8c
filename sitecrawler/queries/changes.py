"""The log of changes, with what each did to the main text."""

from collections.abc import Iterator
from difflib import unified_diff
from typing import Any

from sitecrawler.store import versions
from sitecrawler.store.database import Database

_FIELDS = ("run", "at", "change", "url", "title", "moved_to", "what")


def changes(db: Database, after_run: int, from_time: float = 0, with_diff: bool = False) -> Iterator[dict[str, Any]]:
    for id, *values in db.execute(
        "SELECT r.id, c.run, strftime('%Y-%m-%dT%H:%M:%SZ', c.at, 'unixepoch'), c.change, r.url, p.title,"
        " CASE c.change WHEN 'moved' THEN r.redirect_to END, c.what"
        " FROM change_log c JOIN resources r ON r.id = c.resource LEFT JOIN contents p ON p.id = r.id"
        " WHERE c.run > ? AND c.at >= ? ORDER BY c.run, c.resource",
        (after_run, from_time),
    ):
        change = dict(zip(_FIELDS, values, strict=True))
        if with_diff:
            change["diff"] = _diff(db, id, change["run"]) if change["change"] == "changed" else None
        yield change


def _diff(db: Database, resource: int, run: int) -> str | None:
    """None if the main text stayed the same, or its earlier version is not kept."""
    edits = [(before, after) for its_run, before, after in versions.edits(db, resource, run) if its_run == run]
    if not edits:
        return None
    before, after = edits[-1][0].split("\n"), edits[0][1].split("\n")
    return "\n".join(unified_diff(before, after, f"before run {run}", f"run {run}", n=2, lineterm="")) or None
