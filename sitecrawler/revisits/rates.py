"""How soon the pages of each family first change, which is what a page with no changes of its own goes by."""

from collections import Counter
from collections.abc import Iterable

from sitecrawler.families.heavy import speed_family
from sitecrawler.revisits.intervals import History
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Sites
from sitecrawler.units import DAY
from sitecrawler.urls import split

# When so many pages of one family in a row have changed after a long quiet, the others have probably changed too.
_SURPRISES, _LONG_QUIET = 5, 3 * DAY


def _family_of(row: Row) -> str:
    _, _, path, query = split(row.url)
    family = "/*" if path.count("/") == 1 and not query else speed_family(row.url)
    return f"{'listing' if row.is_listing else 'page'} {family}"


class ChangeRates:
    """Keeps one history for each family of each site."""

    def __init__(self, db: Database, run: RunLog, rows: Rows, sites: Sites) -> None:
        self._db, self._run, self._rows, self._sites = db, run, rows, sites
        self._histories = {
            (site, family): History(*totals)
            for site, family, *totals in db.execute("SELECT site, family, visits, changes, watched FROM change_rates")
        }
        self._surprises: Counter[tuple[int, str]] = Counter()  # in a row, in this run

    def of(self, row: Row) -> History:
        return self._histories.get((row.site, _family_of(row)), History()) if self._histories else History()

    def note(self, row: Row, elapsed: float, changed: bool) -> Iterable[Row]:
        """Count a revisit. Return the family's other pages if it seems to have changed at once, as a manual does."""
        key = row.site, _family_of(row)
        self._histories[key] = history = self.of(row).after(elapsed, changed)
        sql = "INSERT OR REPLACE INTO change_rates (site, family, visits, changes, watched) VALUES (?, ?, ?, ?, ?)"
        self._db.execute(sql, (*key, *history))
        if self._surprises[key] == _SURPRISES:
            return ()
        self._surprises[key] = self._surprises[key] + (elapsed > _LONG_QUIET) if changed else 0
        if self._surprises[key] < _SURPRISES:
            return ()
        unvisited = "is_stored AND ready_at IS NOT NULL AND fetched_run != ? AND NOT trusts_lastmod"
        pages = self._rows.sweep(self._sites.crawled[row.site], unvisited, self._run.id)
        return (page for page in pages if _family_of(page) == key[1])
