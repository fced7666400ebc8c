"""The log of what became of each page in each run."""

from collections.abc import Sequence
from dataclasses import dataclass

from sitecrawler.codes import Removal
from sitecrawler.frontier.rows import Row
from sitecrawler.pages.changes import PARTS
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog, Stats


@dataclass
class ChangeLog:
    db: Database
    run: RunLog
    stats: Stats

    def added(self, row: Row) -> None:
        self._write(row, "added", None)

    def changed(self, row: Row, parts: Sequence[str]) -> None:
        """A page has one entry in a run. One that is added and then changes is simply added."""
        sql = "SELECT change, what FROM change_log WHERE run = ? AND resource = ?"
        change, earlier = self.db.execute(sql, (self.run.id, row.id)).fetchone() or ("changed", "")
        if change == "changed":
            self._write(row, change, ",".join(part for part in PARTS if part in parts or part in earlier.split(",")))

    def removed(self, row: Row, why: Removal) -> None:
        if why is Removal.MOVED:
            self._write(row, "moved", None)
        else:
            self._write(row, "removed", why)

    def uncount(self, id: int) -> None:
        """Its entry in this run is being taken back."""
        if change := self.db.value("SELECT change FROM change_log WHERE run = ? AND resource = ?", self.run.id, id):
            self.stats.inc_value(f"sitecrawler/change/{change}", -1)

    def _write(self, row: Row, change: str, what: str | None) -> None:
        row.changed_at = self.db.now
        self.stats.inc_value(f"sitecrawler/change/{change}")
        self.db.execute(
            "INSERT OR REPLACE INTO change_log (run, resource, change, what, at) VALUES (?, ?, ?, ?, ?)",
            (self.run.id, row.id, change, what, self.db.now),
        )
