"""What one page's news says about others, which are then looked at in this run."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from sitecrawler.families.paging import first_page, is_later_page
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.rows import Row, Rows
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog

_MOST = 10  # from one page. More than that is a new layout, and says nothing about each


@dataclass
class Hints:
    db: Database
    run: RunLog
    rows: Rows
    queue: Queue

    def listing_changed(self, listing: Row, altered_links: Iterable[int]) -> None:
        """A page that it has dropped, moved in or renamed may be gone or edited. Its later pages have shifted."""
        if not is_later_page(listing.url):
            altered = [row for row in map(self.rows.get, islice(altered_links, 5 * _MOST)) if self._is_waiting(row)]
            pages = [row for row in altered if not row.is_listing and not row.trusts_lastmod]
            self._look_at(pages if len(pages) <= _MOST else [])
        base = first_page(listing.url)
        self._look_at(row for row in self._linked_listings(listing) if first_page(row.url) == base)

    def page_appeared(self, page: Row, main_links: set[str]) -> None:
        """Its own tags and categories now list it. Those that every page names are left to their own schedules."""
        linked = self._linked_listings(page)
        if linked:
            own = [row for row in linked if row.url in main_links or row.id not in self._named_by_an_older_page]
            self._look_at(own[:_MOST])

    @cached_property
    def _named_by_an_older_page(self) -> set[int]:
        sql = "SELECT target FROM edges WHERE source = (SELECT max(id) FROM contents WHERE added_run < ?)"
        return set(self.db.column(sql, self.run.id))

    def _linked_listings(self, page: Row) -> list[Row]:
        ids = self.db.column(
            "SELECT id FROM edges JOIN resources ON id = target WHERE source = ? AND is_listing AND fetched_run < ?",
            *(page.id, self.run.id),
        )
        return [row for row in map(self.rows.get, ids) if row.id != page.id]

    def _is_waiting(self, row: Row) -> bool:
        return row.digest is not None and self.queue.is_unvisited(row) and not self.queue.is_due(row)

    def _look_at(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if self._is_waiting(row):
                self.queue.now(row)
                self.rows.save(row)
