"""The queue: giving a row its priority, its rank and its time."""

from collections.abc import Iterable
from dataclasses import dataclass

from sitecrawler.codes import CHECK_KINDS, SITEMAP_KINDS, Kind, Priority, Provenance, Reason, State, Wait
from sitecrawler.families import Families
from sitecrawler.frontier.dispatcher import Dispatcher
from sitecrawler.revisits import Revisits
from sitecrawler.revisits.intervals import RETRY_WAIT, ready_time
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row
from sitecrawler.store.runs import RunLog
from sitecrawler.urls import spread_of

_LAST_RANK = 3
_MENU_DEPTH, _FURNITURE_RANK = 2, 0.5


@dataclass
class Queue:
    """Places rows, and tells the dispatcher of each that is due in this run."""

    db: Database
    run: RunLog
    families: Families
    revisits: Revisits
    dispatcher: Dispatcher

    def priority_of(self, row: Row) -> Priority:
        if row.kind in CHECK_KINDS:
            return Priority.CHECK
        is_new = row.state == State.QUEUED
        if row.kind == Kind.FEED and is_new and row.depth > 1:  # it is likely to list what links lead to as well
            return Priority.DOUBTFUL
        if row.kind in SITEMAP_KINDS:
            return Priority.SITEMAP
        if self.families.costs.is_heavy(row):
            return Priority.HEAVY
        if not is_new:
            return Priority.REVISIT
        return Priority.DOUBTFUL if self.families.is_doubtful(row) else Priority.NEW

    def now(self, row: Row, priority: Priority | None = None) -> None:
        """Make a row due in this run: unfetched rows by rank and then as found, others least recently fetched first."""
        priority = self.priority_of(row) if priority is None else priority
        row.due_at = min(row.due_at or self.db.now, self.db.now)
        row.ready_at = min(row.fetched_at or 0.0, self.run.started_at)
        row.rank = 0 if row.fetched_at else _rank(row, priority)
        self.move(row, priority)

    def look_at(self, rows: Iterable[Row]) -> None:
        """Bring forward to this run those of the rows that are waiting for a later one."""
        for row in rows:
            if row.is_unvisited_in(self.run) and not row.is_due_in(self.run):
                self.now(row)

    def later(self, row: Row, wait: Wait) -> None:
        """Set the next visit of a row that has just had its answer."""
        if wait is Wait.RETRY:
            row.ready_at = row.due_at = self.db.now + RETRY_WAIT
            self.move(row, Priority.RETRY)
        else:
            self._due_after(row, self.db.now, self.revisits.seconds(row, wait))

    def put_off(self, row: Row, seconds: float) -> None:
        self._due_after(row, self.db.now, seconds)

    def recompute(self, rows: Iterable[Row]) -> None:
        """Work out the waits of fetched rows anew, after the rules for them have changed."""
        for row in rows:
            if row.fetched_at is None or row.due_at is None or row.priority in (Priority.FIRST, Priority.RETRY):
                continue
            if row.reason == Reason.DOUBTED:  # it stays due
                continue
            if row.state == State.OK:
                self._due_after(row, row.fetched_at, self.revisits.seconds(row, Wait.REVISIT))
            else:
                self._due_after(row, row.fetched_at, min(row.due_at - row.fetched_at, self.revisits.policy.longest))

    def _due_after(self, row: Row, since: float, seconds: float) -> None:
        row.due_at = since + seconds
        row.ready_at = ready_time(since, row.due_at)
        self.move(row, self.priority_of(row))

    def move(self, row: Row, priority: Priority) -> None:
        """Give a row another priority, and leave its time as it is."""
        row.priority = int(priority)
        if row.is_due_in(self.run):
            self.dispatcher.wake(row.site, priority)


def rank_as_furniture(row: Row) -> None:
    """Put back a new row that only a menu names. Far from a seed, a menu mostly offers views of its own page."""
    if row.priority == Priority.NEW and row.is_on_queue and row.depth > _MENU_DEPTH:
        row.rank += _FURNITURE_RANK


def _rank(row: Row, priority: Priority) -> float:
    """Rank an unfetched row. Each parameter makes it likelier that a URL is one more view of some page."""
    if priority == Priority.DOUBTFUL:  # so that the first to be fetched are a fair sample
        return spread_of(row.url)
    if priority != Priority.NEW or row.depth <= 1 or row.provenance == Provenance.LISTED or "?" not in row.url:
        return 0
    return min(row.url.count("&") + 1, _LAST_RANK)
