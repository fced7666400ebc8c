"""How soon the pages of each family first change, which is what a page with no changes of its own goes by."""

from collections import Counter

from sitecrawler.families.heavy import speed_family
from sitecrawler.frontier.rows import Row
from sitecrawler.revisits.intervals import SURPRISES, History, is_a_surprise
from sitecrawler.store.database import Database
from sitecrawler.urls import split


def rate_family(row: Row) -> str:
    _, _, path, query = split(row.url)
    family = "/*" if path.count("/") == 1 and not query else speed_family(row.url)
    return f"{'listing' if row.is_listing else 'page'} {family}"


class ChangeRates:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._histories = {
            (site, family): History(*totals)
            for site, family, *totals in db.execute("SELECT site, family, visits, changes, watched FROM change_rates")
        }
        self._surprises: Counter[tuple[int, str]] = Counter()  # in a row, in this run
        self._changed: list[tuple[int, str]] = []

    def of(self, row: Row) -> History:
        return self._histories.get((row.site, rate_family(row)), History()) if self._histories else History()

    def note(self, row: Row, elapsed: float, changed: bool) -> None:
        """Call before the row's own history takes this visit in."""
        if row.history.has_changes:
            return
        key = row.site, rate_family(row)
        self._histories[key] = history = self.of(row).after(elapsed, changed)
        sql = "INSERT OR REPLACE INTO change_rates (site, family, visits, changes, watched) VALUES (?, ?, ?, ?, ?)"
        self._db.execute(sql, (*key, *history))
        if self._surprises[key] < SURPRISES:
            self._surprises[key] = self._surprises[key] + is_a_surprise(elapsed) if changed else 0
            if self._surprises[key] == SURPRISES:
                self._changed.append(key)

    def take_changed_families(self) -> list[tuple[int, str]]:
        """Those that seem to have changed all at once, as a manual does at a release."""
        changed, self._changed = self._changed, []
        return changed
