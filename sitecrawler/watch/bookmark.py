"""The file of `changes --cursor`: which runs its reader has been told of, and the last that it heard of each page."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.queries.changes import Change, changes_in
from sitecrawler.queries.positions import run_in_progress
from sitecrawler.store.database import Database

_MOST_PAGES = 20_000  # that are remembered, in case a restored backup has their changes found again


@dataclass
class Bookmark:
    database: str
    runs: list[str] = field(default_factory=list)  # each by its number and its start, since a number may be reused
    told: dict[str, str] = field(default_factory=dict)  # by URL, oldest first
    last_run: int = 0

    def __post_init__(self) -> None:
        if not (isinstance(self.runs, list) and isinstance(self.told, dict) and isinstance(self.last_run, int)):
            raise TypeError

    @classmethod
    def read(cls, path: Path, db: Database) -> "Bookmark":
        """Read a bookmark. A missing or empty file is the place before everything."""
        try:
            text = path.read_bytes() if path.exists() else b""
            bookmark = cls(**json.loads(text)) if text.strip() else cls(db.meta("id"))
        except OSError as error:
            raise CrawlError(f"can't use the cursor {path}: {error.strerror}") from None
        except (ValueError, TypeError):
            raise BadArgument(f"{path} is not a cursor of changes; it was left untouched") from None
        if bookmark.database != db.meta("id"):
            raise BadArgument(f"the cursor {path} is of another database. Give each database its own cursor")
        return bookmark

    def has_missed_runs(self, db: Database) -> bool:
        return 0 < self.last_run < (db.meta("pruned_run") or 0)

    def take_news(self, db: Database) -> list[Change]:
        """Return the changes of the runs that have ended since, and move past them."""
        running, seen = run_in_progress(db), set(self.runs)
        sql = "SELECT id, id || '@' || started_at FROM run_log WHERE id IS NOT ? AND id IN (SELECT run FROM change_log)"
        runs = dict(db.execute(sql, (running,)))
        news = [
            one for one in changes_in(db, (id for id in runs if runs[id] not in seen), True) if self._is_new(db, one)
        ]
        self.runs = list(runs.values())
        self.last_run = db.value("SELECT coalesce(max(id), 0) FROM run_log WHERE id IS NOT ?", running)
        self.told = dict(list(self.told.items())[-_MOST_PAGES:])
        return news

    def _is_new(self, db: Database, change: Change) -> bool:
        sql = "SELECT hex(outcome) FROM change_log JOIN resources r ON r.id = resource WHERE run = ? AND url = ?"
        outcome, last = db.value(sql, change.run, change.url), self.told.pop(change.url, None)
        self.told[change.url] = outcome
        return not outcome or outcome != last
