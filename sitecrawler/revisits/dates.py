"""The dates in sitemaps and feeds: checking them against what visits find, and keeping the trust in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from sitecrawler.codes import SITEMAP_KINDS, Kind, Priority
from sitecrawler.revisits.lastmod import SPOT_CHECKS, LastmodTrust, is_worth_a_spot_check, lastmod_is_conclusive
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Site, Sites


@dataclass
class Dates:
    """Applies the rules of lastmod.py to rows."""

    db: Database
    run: RunLog
    rows: Rows
    sites: Sites
    first_wait: float

    def note_move(self, row: Row, kind: Kind) -> bool:
        """Note that a page's date has moved in a sitemap or feed. Return whether that is believed."""
        row.lastmod_moved_in = kind
        return self._trust(row.site, kind).heeds_moves

    def spot_checks(self, site: int) -> list[Row]:
        """Choose a few pages that only their sitemap keeps waiting, to see whether it misses changes."""
        now = self.run.started_at
        next_due = self.rows.query(
            "SELECT id, trusts_lastmod, fetched_at FROM resources"
            " WHERE site = ? AND priority = ? AND ready_at > ? AND fetched_at ORDER BY ready_at LIMIT 5000",
            *(site, Priority.REVISIT, now),
        ).fetchall()
        ids = (id for id, trusts, at in next_due if is_worth_a_spot_check(trusts, now - at, self.first_wait))
        return list(map(self.rows.get, islice(ids, SPOT_CHECKS)))

    def check(self, row: Row, before: Row, changed: bool | None) -> Iterable[Row]:
        """Compare a page's dates with what its visit found. If they lose our trust, return the rows they held back."""
        moved_in = before.lastmod_moved_in
        lastmod = self.db.value("SELECT max(modified) FROM entries WHERE target = ? AND kind = 'sitemap'", row.id)
        if row.depth == 0 or (lastmod is None and not moved_in):  # seeds are fetched before their sitemap
            row.trusts_lastmod = False
            return ()
        is_evidence = changed is not None and (moved_in or lastmod_is_conclusive(lastmod, before.good_at or 0))
        is_lost = is_evidence and self._update_trust(row.site, moved_in or Kind.SITEMAP, bool(moved_in), bool(changed))
        row.trusts_lastmod = self._trust(row.site, Kind.SITEMAP).lets_wait(
            lastmod, self.db.now, bool(moved_in), changed
        )
        return self._unvouched(self.sites.crawled[row.site]) if is_lost else ()

    def _trust(self, site: int, kind: str) -> LastmodTrust:
        sql = "SELECT when_moved, when_still FROM lastmod_trust WHERE site = ? AND kind = ?"
        return LastmodTrust(*self.db.execute(sql, (site, kind)).fetchone() or ())

    def _update_trust(self, site: int, kind: str, date_moved: bool, changed: bool) -> bool:
        """Count whether a date was right. Return whether that has cost the site's dates some of our trust."""
        before = self._trust(site, kind)
        after = before.after(date_moved, changed)
        sql = "INSERT OR REPLACE INTO lastmod_trust (site, kind, when_moved, when_still) VALUES (?, ?, ?, ?)"
        self.db.execute(sql, (site, kind, after.when_moved, after.when_still))
        return after.heeds_moves < before.heeds_moves or after.heeds_stillness < before.heeds_stillness

    def _unvouched(self, site: Site) -> Iterator[Row]:
        """Yield the pages that go back to their own schedules."""
        trust = {str(kind): self._trust(site.id, kind) for kind in SITEMAP_KINDS}
        for row in self.rows.sweep(site, "state = 'ok' AND (trusts_lastmod OR lastmod_moved_in IS NOT NULL)"):
            row.trusts_lastmod = row.trusts_lastmod and trust[Kind.SITEMAP].heeds_stillness
            has_moved = row.lastmod_moved_in and trust[row.lastmod_moved_in].heeds_moves
            if not has_moved and site.params.refresh != "all":
                yield row
