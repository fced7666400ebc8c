"""What one page's news says about others, which are then looked at in this run."""

from dataclasses import dataclass
from functools import cached_property

from sitecrawler.families.paging import first_page, is_later_page
from sitecrawler.pages import Change
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog

_MOST = 10  # from one page. More than that is a new layout, and says nothing about each
_MOST_STEPS = 10  # back towards the page that first named a new one


@dataclass
class Hints:
    """Finds the stored pages that a changed listing or a new page has probably changed too."""

    run: RunLog
    rows: Rows

    def from_page(self, page: Row, before: Row, change: Change) -> list[Row]:
        if not page.is_stored:
            return []
        if change.differs and (page.is_listing or page.depth == 0):
            return [*self._altered_on(page, change), *self._other_pages_of(page)]
        if before.good_at is None and not page.is_listing and page.first_run > 1 and self._is_new_on_the_site(page):
            return self._listings_of(page, change)
        return []

    def _altered_on(self, listing: Row, change: Change) -> list[Row]:
        """Find the pages that a listing has dropped, moved in or renamed, since they may be gone or edited."""
        if is_later_page(listing.url):  # its entries shift whenever one is added
            return []
        altered = filter(self._is_waiting, map(self.rows.get, change.altered_links[: 5 * _MOST]))
        pages = [row for row in altered if not row.is_listing and not row.trusts_lastmod]
        return pages if len(pages) <= _MOST else []

    def _other_pages_of(self, listing: Row) -> list[Row]:
        base = first_page(listing.url)
        return [row for row in self._linked_listings(listing) if first_page(row.url) == base]

    def _is_new_on_the_site(self, page: Row) -> bool:
        """Whether a revisit led to the page. If only first visits did, we are still catching up with the site."""
        source = page
        for _ in range(_MOST_STEPS):
            if source.found_on is None:
                return False
            source = self.rows.get(source.found_on)
            if source.first_run < page.first_run:
                return source.visits > 0
        return False

    def _listings_of(self, page: Row, change: Change) -> list[Row]:
        """Find a new page's own tags and categories. Those that every page names are left to their schedules."""
        linked = self._linked_listings(page)
        return [row for row in linked if row.url in change.main_links or row.id not in self._in_the_menus][:_MOST]

    @cached_property
    def _in_the_menus(self) -> set[int]:
        """Return the rows that the newest page of an earlier run links to."""
        sql = "SELECT target FROM edges WHERE source = (SELECT max(id) FROM contents WHERE added_run < ?)"
        return {id for (id,) in self.rows.query(sql, self.run.id)}

    def _linked_listings(self, page: Row) -> list[Row]:
        sql = "SELECT id FROM edges JOIN resources ON id = target WHERE source = ? AND is_listing AND fetched_run < ?"
        return list(self.rows.select(sql, page.id, self.run.id))

    def _is_waiting(self, row: Row) -> bool:
        return row.is_stored and row.is_unvisited_in(self.run) and not row.is_due_in(self.run)
