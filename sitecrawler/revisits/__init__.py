"""When a page is due: by its own history, its family's, its sitemap's dates, and the news on other pages."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from sitecrawler.codes import Kind, State, Wait
from sitecrawler.families import Families
from sitecrawler.families.paging import is_later_page
from sitecrawler.pages import Change
from sitecrawler.params import Params
from sitecrawler.revisits.dates import Dates
from sitecrawler.revisits.hints import Hints
from sitecrawler.revisits.intervals import History, RevisitPolicy, Signals, time_watched
from sitecrawler.revisits.rates import ChangeRates
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Sites
from sitecrawler.urls import spread_of
from sitecrawler.visits import Visit


class Lesson(NamedTuple):
    """What one visit says about other rows."""

    may_have_changed: Iterable[Row]  # these are worth a look in this run
    unvouched: Iterable[Row]  # their sitemap's dates have lost our trust, so their waits must be worked out anew


class Revisits:
    """Says how long a row waits for its next visit, and learns from each visit. It never queues a row itself."""

    def __init__(self, db: Database, run: RunLog, rows: Rows, sites: Sites, params: Params, families: Families) -> None:
        self._db, self._rows, self._families = db, rows, families
        self.policy = RevisitPolicy(params.revisit_min, params.revisit_max)
        self.dates = Dates(db, run, rows, sites, self.policy.first_wait)
        self._rates = ChangeRates(db, run, rows, sites)
        self._hints = Hints(run, rows)

    def seconds(self, row: Row, wait: Wait) -> float:
        """Return how long after its last visit a row is due again."""
        is_no_content = not row.is_stored or row.is_listing
        is_a_first_page = row.is_listing and not is_later_page(row.url)
        is_judged_by_family = is_no_content and not (is_a_first_page and row.depth == 1)
        signals = Signals(
            age=None if row.dated_at is None else self._db.now - row.dated_at,
            family=self._rates.of(row),
            trusts_lastmod=row.trusts_lastmod,
            is_listing=is_a_first_page,
            gives_little=(is_judged_by_family and self._families.gives_little(row)) or self._repeats_the_sitemap(row),
            is_left=is_judged_by_family and self._families.is_left(row),
            is_feed=row.kind == Kind.FEED,
            spread=spread_of(row.url),
        )
        return self.policy.seconds(wait, _history_of(row), row.failures, signals)

    def _repeats_the_sitemap(self, row: Row) -> bool:
        """Whether a listing has led only to what a dated sitemap lists, so that it need not be watched."""
        if not row.is_listing or row.depth == 0:
            return False
        dated, unlisted = self._rows.query(
            "SELECT max(EXISTS (SELECT 1 FROM entries WHERE target = t.id AND kind = 'sitemap' AND modified)),"
            " max(t.found_on = source AND t.kind = 'page' AND NOT t.is_listing AND (t.is_stored OR t.state = 'queued')"
            "  AND NOT EXISTS (SELECT 1 FROM entries WHERE target = t.id AND kind = 'sitemap'))"
            " FROM edges JOIN resources t ON t.id = target WHERE source = ? AND in_main",
            row.id,
        ).fetchone()
        return bool(dated) and not unlisted

    def learn(self, row: Row, before: Row, visit: Visit, change: Change, wait: Wait) -> Lesson:
        """Take a final answer into the row's history, its family's rate of change and the trust in its dates."""
        unvouched: Iterable[Row] = ()
        if visit.fetch.is_success and row.kind == Kind.PAGE:
            unvouched = self.dates.check(row, before, change.differs)
        row.lastmod_moved_in = None
        row.trusts_lastmod = row.trusts_lastmod and row.state == State.OK
        of_its_family = self._add_to_history(row, before, bool(change.differs)) if wait is Wait.REVISIT else ()
        return Lesson(chain(self._hints.from_page(row, before, change), of_its_family), unvouched)

    def _add_to_history(self, row: Row, before: Row, changed: bool) -> Iterable[Row]:
        """Count a revisit. Return the other pages of the row's family, if they seem to have changed all at once."""
        if before.fetched_at is None:
            return ()
        compared_with = before.good_at if row.state == State.OK and before.good_at else before.fetched_at
        elapsed, history = time_watched(compared_with, self._db.now), _history_of(row)
        row.visits, row.changes, row.watched = history.after(elapsed, changed)
        was_announced = before.trusts_lastmod or before.lastmod_moved_in
        is_a_sample = before.is_stored and row.is_stored and not was_announced and not history.has_changes
        return self._rates.note(row, elapsed, changed) if is_a_sample else ()


def _history_of(row: Row) -> History:
    return History(row.visits, row.changes, row.watched)
