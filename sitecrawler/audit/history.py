"""Which runs count for what is new."""

from sitecrawler.codes import BEFORE_THE_UPGRADE
from sitecrawler.store.database import Database


def last_crawl(db: Database) -> int:
    """`forget` and `refetch` make runs of their own, which look at a few URLs only."""
    crawl = db.value("SELECT max(id) FROM run_log WHERE cause IS NOT 'forget' AND is_refetch IS NULL")
    return int(crawl or db.value("SELECT max(id) FROM run_log") or 0)


class Upgrade:
    """Dates the findings that the release of format 1 could not make."""

    def __init__(self, db: Database) -> None:
        self._db = db
        last = db.meta("last_run_of_format_1")
        self._last_run: int = last_crawl(db) if last is None else last  # None in a file that is still in that format

    def came_after(self, run: int) -> bool:
        return run <= self._last_run

    def since(self, *runs: int) -> int:
        """The last of these runs, unless that release made them all."""
        return BEFORE_THE_UPGRADE if self.came_after(max(runs)) else max(runs)

    def is_first_answer(self, id: int, run: int) -> bool:
        """Whether a URL was first asked in this run, after the upgrade. It may always have answered so."""
        if not self._last_run or self.came_after(run):
            return False
        return not self._db.value("SELECT 1 FROM fetch_log WHERE resource = ? AND run < ?", id, run)
