"""A row's place in the queue."""

from sitecrawler.policy.codes import CHECK_KINDS, SITEMAP_KINDS, Priority, State
from sitecrawler.policy.revisits import ready_time
from sitecrawler.store.context import Context
from sitecrawler.store.patterns import Patterns
from sitecrawler.store.rows import Row

RETRY_WAIT = 1.05


class Schedule:
    def __init__(self, context: Context, patterns: Patterns) -> None:
        self._context = context
        self._patterns = patterns
        self.revisit = context.params.revisit

    def band_of(self, row: Row) -> Priority:
        if row.kind in CHECK_KINDS:
            return Priority.CHECK
        if row.kind in SITEMAP_KINDS:
            return Priority.SITEMAP
        if self._patterns.is_heavy(row):
            return Priority.HEAVY
        return Priority.NEW if row.state == State.QUEUED else Priority.REVISIT

    def now(self, row: Row, band: Priority | None = None) -> None:
        """Make it due in this run: unfetched rows in the order found, others least recently fetched first."""
        context = self._context
        row.due_at = min(row.due_at or context.now, context.now)
        self._enter(row, self.band_of(row) if band is None else band, min(row.fetched_at or 0, context.started_at))

    def retry(self, row: Row) -> None:
        row.due_at = self._context.now + RETRY_WAIT
        self._enter(row, Priority.RETRY, row.due_at)

    def later(self, row: Row, interval: float, since: float | None = None) -> None:
        since = self._context.now if since is None else since
        row.due_at = since + interval
        self._enter(row, self.band_of(row), ready_time(since, row.due_at))

    def never(self, row: Row) -> None:
        row.ready_at = row.due_at = None

    def again(self, row: Row) -> None:
        """Work out the wait of a fetched row anew, after the rules for it have changed."""
        if row.fetched_at is None or row.due_at is None or row.band in (Priority.FIRST, Priority.RETRY):
            return
        if row.state == State.OK:
            interval = self.revisit.longest if row.vouched else self.revisit.interval(row.history)
        else:
            interval = min(row.due_at - row.fetched_at, self.revisit.longest)
        self.later(row, interval, row.fetched_at)

    def is_due(self, row: Row) -> bool:
        return row.ready_at is not None and (row.band == Priority.RETRY or row.ready_at <= self._context.started_at)

    def _enter(self, row: Row, band: Priority, ready_at: float) -> None:
        row.band, row.ready_at = int(band), ready_at
        if self.is_due(row):
            self._context.stirred.add((row.site, band))
