"""The queue: giving a row its place, and finding the rows that are due."""

from collections.abc import Collection

from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.patterns import Patterns
from sitecrawler.frontier.rows import Row
from sitecrawler.params import Params
from sitecrawler.policy.codes import CHECK_KINDS, SITEMAP_KINDS, Priority, State
from sitecrawler.policy.revisits import RETRY_WAIT, ready_time
from sitecrawler.policy.states import Wait
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog

Woken = set[tuple[int, int]]  # a site's id, and a priority
_FOREVER = 1e18


class Queue:
    def __init__(self, db: Database, run: RunLog, params: Params, hosts: Hosts, patterns: Patterns) -> None:
        self._db, self._run = db, run
        self._hosts, self._patterns = hosts, patterns
        self._checks = bool(params.check)
        self._woken: Woken = set()
        self.revisits = params.revisits

    def priority_of(self, row: Row) -> Priority:
        if row.kind in CHECK_KINDS:
            return Priority.CHECK
        if row.kind in SITEMAP_KINDS:
            return Priority.SITEMAP
        if self._patterns.is_heavy(row):
            return Priority.HEAVY
        return Priority.NEW if row.state == State.QUEUED else Priority.REVISIT

    def now(self, row: Row, priority: Priority | None = None) -> None:
        """Make it due in this run: unfetched rows in the order found, others least recently fetched first."""
        row.due_at = min(row.due_at or self._db.now, self._db.now)
        ready_at = min(row.fetched_at or 0, self._run.started_at)
        self.place(row, self.priority_of(row) if priority is None else priority, ready_at)

    def later(self, row: Row, wait: Wait) -> None:
        if wait is Wait.RETRY:
            row.due_at = self._db.now + RETRY_WAIT
            self.place(row, Priority.RETRY, row.due_at)
        else:
            self._due_after(row, self._db.now, self._seconds(row, wait))

    def never(self, row: Row) -> None:
        row.ready_at = row.due_at = None

    def recompute(self, row: Row) -> None:
        """Work out the wait of a fetched row anew, after the rules for it have changed."""
        if row.fetched_at is None or row.due_at is None or row.priority in (Priority.FIRST, Priority.RETRY):
            return
        if row.state == State.OK:
            self._due_after(row, row.fetched_at, self._seconds(row, Wait.REVISIT))
        else:
            self._due_after(row, row.fetched_at, min(row.due_at - row.fetched_at, self.revisits.longest))

    def _seconds(self, row: Row, wait: Wait) -> float:
        return self.revisits.seconds(wait, row.history, row.failures, row.trusts_lastmod)

    def _due_after(self, row: Row, since: float, seconds: float) -> None:
        row.due_at = since + seconds
        self.place(row, self.priority_of(row), ready_time(since, row.due_at))

    def place(self, row: Row, priority: int, ready_at: float | None) -> None:
        row.priority, row.ready_at = int(priority), ready_at
        if self.is_due(row):
            self._woken.add((row.site, priority))

    def wake(self, site: int) -> None:
        self._woken.update((site, priority) for priority in Priority)

    def take_woken(self) -> Woken:
        woken, self._woken = self._woken, set()
        return woken

    def is_due(self, row: Row) -> bool:
        return row.ready_at is not None and (row.priority == Priority.RETRY or row.ready_at <= self._run.started_at)

    def due_ids(self, site: int, priority: int, limit: int, closed_origins: Collection[str]) -> list[int]:
        where = self._due(site, priority, closed_origins)
        return self._db.column(f"SELECT id FROM resources WHERE {where} ORDER BY ready_at, id LIMIT ?", limit)

    def count_due(self, site: int) -> int:
        return sum(self._db.value(f"SELECT count(*) FROM resources WHERE {self._due(site, one)}") for one in Priority)

    def _due(self, site: int, priority: int, closed_origins: Collection[str] = ()) -> str:
        horizon = _FOREVER if priority == Priority.RETRY else self._run.started_at
        conditions = [f"site = {site:d} AND priority = {priority:d} AND ready_at <= {horizon!r}"]
        if priority in (Priority.RETRY, Priority.CHECK) and not self._checks:
            conditions.append("kind NOT IN ('external', 'asset')" if priority == Priority.RETRY else "0")
        if site not in self._hosts.sites:  # on another host we ask only for what one of our sites names there
            conditions.append("kind NOT IN ('page', 'feed')")
        conditions += [f"url NOT LIKE '{origin.partition(':')[0]}:%'" for origin in closed_origins]
        return " AND ".join(conditions)

    def wake_hosts_with_checks(self) -> None:
        priorities = Priority.CHECK, Priority.RETRY
        for site in self._db.column(
            "SELECT id FROM sites WHERE EXISTS (SELECT 1 FROM resources"
            " WHERE site = sites.id AND priority IN (?, ?) AND ready_at <= ?)",
            *priorities,
            self._run.started_at,
        ):
            self._woken.update((site, priority) for priority in priorities)

    def page_that_worked(self, site: int) -> int | None:
        id: int | None = self._db.value(
            "SELECT id FROM resources WHERE site = ? AND ready_at IS NOT NULL AND kind = 'page' AND state = 'ok'"
            " AND priority != ? ORDER BY fetched_run = ? DESC, depth LIMIT 1",
            site,
            Priority.RETRY,
            self._run.id,
        )
        return id
