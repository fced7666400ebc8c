"""The log of changes, with what each did to the page."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from sitecrawler.pages import details, versions
from sitecrawler.pages.ticks import without_ticks
from sitecrawler.queries.positions import last_run_id, position
from sitecrawler.store.database import Database

_CONTEXT = 2  # lines
_EDITED = ("title", "description", "canonical", "links_added", "links_removed")


@dataclass(frozen=True)
class Change:
    run: int
    at: str
    change: str
    url: str
    title: str | None
    moved_to: str | None
    what: str | None
    role: str | None = None
    diff: str | None = None  # only if asked for, like the next
    edits: dict[str, Any] | None = None  # the old and new title, description and canonical, and the links


def changes(db: Database, since: str | int | None = None, with_diff: bool = False) -> Iterator[Change]:
    """Yield the changes of the last run, or since a run, a UTC date or time, or a duration such as 7d.

    Since a run, only runs that have ended are given, so the last run in the answer is safe to go on from.
    """
    if since is None:
        return changes_in(db, [last_run_id(db)], with_diff)
    if str(since) == "0":  # no place that a reader has come to, but all that is kept
        since = db.meta("pruned_run") or 0
    start = position(db, since, "read the pages as they are now with `sitecrawler export`")
    if start.time is not None:
        return _read(db, with_diff, "c.at >= ?", start.time)
    return _read(db, with_diff, "c.run > ? AND c.run <= ?", start.run, start.last_ended_run)


def changes_in(db: Database, runs: Iterable[int], with_diff: bool) -> Iterator[Change]:
    return _read(db, with_diff, "c.run IN (SELECT value FROM json_each(?))", json.dumps(list(runs)))


def _read(db: Database, with_diff: bool, condition: str, *values: object) -> Iterator[Change]:
    for id, site, run, at, change, url, title, moved_to, what, role in db.execute(
        "SELECT r.id, r.site, c.run, strftime('%Y-%m-%dT%H:%M:%SZ', c.at, 'unixepoch'), c.change, r.url, p.title,"
        " CASE c.change WHEN 'moved' THEN r.redirect_to END, c.what,"
        " (SELECT CASE WHEN copy_of IS NOT NULL THEN 'copy' WHEN is_listing THEN 'listing' ELSE 'content' END"
        "  FROM stored_pages WHERE id = r.id)"
        " FROM change_log c JOIN resources r ON r.id = c.resource"
        " LEFT JOIN contents p ON p.id = r.id AND coalesce(expires_at > 0 + strftime('%s', 'now'), 1)"
        f" WHERE {condition} ORDER BY c.run, c.resource",
        values,
    ):
        if role is None:
            title, role = _as_it_left(db, id, run)
        is_an_edit = with_diff and change == "changed"
        diff = _diff(db, id, run, site) if is_an_edit and "text" in (what or "text") else None
        edits = (
            {name: value for name, value in details.load(db, id, run).items() if name in _EDITED} if is_an_edit else {}
        )
        yield Change(run, at, change, url, title, moved_to, what, role, diff, edits or None)


def _as_it_left(db: Database, resource: int, run: int) -> tuple[str | None, str | None]:
    """Return the title and role that a page had when it was removed, in this run or a later one."""
    sql = "SELECT record FROM details WHERE resource = ? AND run >= ? ORDER BY run"
    records = map(json.loads, db.column(sql, resource, run))
    title, role = next((record["left_as"] for record in records if "left_as" in record), (None, None))
    return title, role


def ignored_on(db: Database, site: int) -> list[re.Pattern[str]]:
    reading = json.loads(db.value("SELECT reading FROM sites WHERE id = ?", site) or "{}")
    return [re.compile(pattern) for pattern in reading.get("ignore") or ()]


def _diff(db: Database, resource: int, run: int, site: int) -> str | None:
    """Write a unified diff. None if the main text stayed the same, or its earlier version is not kept."""
    edits = [(before, after) for its_run, before, after in versions.edits(db, resource, run) if its_run == run]
    if not edits:
        return None
    before, after, ignored = edits[-1][0].split("\n"), edits[0][1].split("\n"), ignored_on(db, site)
    old, new = ([without_ticks(line, ignored) for line in lines] for lines in (before, after))
    out = []
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        out.append(f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@")
        for tag, old_start, old_end, new_start, new_end in hunk:
            out += [f"-{line}" for line in before[old_start:old_end] if tag != "equal"]
            out += [(" " if tag == "equal" else "+") + line for line in after[new_start:new_end]]
    return "\n".join([f"--- before run {run}", f"+++ run {run}", *out]) if out else None


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"
