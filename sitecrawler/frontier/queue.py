"""The queue: giving a row its place, and finding the rows that are due."""

from collections.abc import Collection

from sitecrawler.codes import CHECK_KINDS, SITEMAP_KINDS, Kind, Priority, Provenance, State, Wait
from sitecrawler.families.paging import is_later_page
from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.patterns import Patterns
from sitecrawler.frontier.rates import ChangeRates
from sitecrawler.frontier.rows import Row
from sitecrawler.frontier.yields import Yields
from sitecrawler.params import Params
from sitecrawler.policy.order import furniture_rank, rank_of, spread_of
from sitecrawler.revisits.intervals import RETRY_WAIT, Signals, ready_time
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog

Woken = set[tuple[int, int]]  # a site's id, and a priority
_FOREVER = 1e18


class Queue:
    def __init__(
        self,
        db: Database,
        run: RunLog,
        params: Params,
        hosts: Hosts,
        patterns: Patterns,
        yields: Yields,
        rates: ChangeRates,
    ) -> None:
        self._db, self._run = db, run
        self._hosts, self._patterns, self._yields, self._rates = hosts, patterns, yields, rates
        self.feeds_elsewhere: set[int] = set()  # those on other hosts that one of our robots.txt files names
        self.only: set[int] | None = None  # the rows of a refetch
        self._checks = bool(params.check)
        self._woken: Woken = set()
        self.revisits = params.revisits

    def priority_of(self, row: Row) -> Priority:
        if row.kind in CHECK_KINDS:
            return Priority.CHECK
        is_new = row.state == State.QUEUED
        if row.kind == Kind.FEED and is_new and row.depth > 1:  # it is likely to list what links lead to as well
            return Priority.DOUBTFUL
        if row.kind in SITEMAP_KINDS:
            return Priority.SITEMAP
        if self._patterns.is_heavy(row):
            return Priority.HEAVY
        if not is_new:
            return Priority.REVISIT
        return Priority.DOUBTFUL if self._yields.is_doubtful(row) else Priority.NEW

    def now(self, row: Row, priority: Priority | None = None) -> None:
        """Make it due in this run: unfetched rows by rank and then as found, others least recently fetched first."""
        row.due_at = min(row.due_at or self._db.now, self._db.now)
        priority = self.priority_of(row) if priority is None else priority
        self.place(row, priority, min(row.fetched_at or _rank(row, priority), self._run.started_at))

    def put_back(self, row: Row) -> None:
        """For a new row that was found outside a page's main content."""
        if row.priority == Priority.NEW and row.ready_at is not None:
            row.ready_at += furniture_rank(row.depth)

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
        is_no_content = row.digest is None or row.is_listing
        is_a_main_listing = row.is_listing and row.depth == 1 and not is_later_page(row.url)
        is_judged_by_family = is_no_content and not is_a_main_listing
        signals = Signals(
            age=None if row.dated_at is None else self._db.now - row.dated_at,
            family=self._rates.of(row),
            trusts_lastmod=row.trusts_lastmod,
            is_listing=row.is_listing and not is_later_page(row.url),
            gives_little=(is_judged_by_family and self._yields.gives_little(row)) or self._repeats_the_sitemap(row),
            is_left=is_judged_by_family and self._yields.is_left(row),
            is_feed=row.kind == Kind.FEED,
            spread=spread_of(row.url),
        )
        return self.revisits.seconds(wait, row.history, row.failures, signals)

    def _repeats_the_sitemap(self, row: Row) -> bool:
        """A listing that has led only to what a dated sitemap lists need not be watched for new pages."""
        if not row.is_listing or row.depth == 0:
            return False
        dated, unlisted = self._db.execute(
            "SELECT max(EXISTS (SELECT 1 FROM entries WHERE target = t.id AND kind = 'sitemap' AND modified)),"
            " max(t.found_on = source AND t.kind = 'page' AND NOT t.is_listing"
            "  AND (t.digest IS NOT NULL OR t.state = 'queued')"
            "  AND NOT EXISTS (SELECT 1 FROM entries WHERE target = t.id AND kind = 'sitemap'))"
            " FROM edges JOIN resources t ON t.id = target WHERE source = ? AND in_main",
            (row.id,),
        ).fetchone()
        return bool(dated) and not unlisted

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

    def is_unvisited(self, row: Row) -> bool:
        """It is on the queue, due or not, and this run has not fetched it."""
        return row.ready_at is not None and row.fetched_run != self._run.id

    def due_ids(self, site: int, priority: int, limit: int, closed_origins: Collection[str]) -> list[int]:
        where = self._due(site, priority, closed_origins)
        return self._db.column(f"SELECT id FROM resources WHERE {where} ORDER BY ready_at, id LIMIT ?", limit)

    def rank_of(self, id: int) -> float:
        """Of a row that has not been fetched."""
        return float(self._db.value("SELECT ready_at FROM resources WHERE id = ?", id))

    def count_due(self, site: int) -> int:
        return sum(self._db.value(f"SELECT count(*) FROM resources WHERE {self._due(site, one)}") for one in Priority)

    def _due(self, site: int, priority: int, closed_origins: Collection[str] = ()) -> str:
        horizon = _FOREVER if priority == Priority.RETRY else self._run.started_at
        conditions = [f"site = {site:d} AND priority = {priority:d} AND ready_at <= {horizon!r}"]
        if priority in (Priority.RETRY, Priority.CHECK) and not self._checks:
            conditions.append("kind NOT IN ('external', 'asset')" if priority == Priority.RETRY else "0")
        if site not in self._hosts.sites:  # on another host we ask only for what one of our sites names there
            feeds = ", ".join(map(str, self.feeds_elsewhere))
            conditions.append(f"(kind NOT IN ('page', 'feed') OR id IN ({feeds}))")
        if self.only is not None:
            conditions.append(f"id IN ({', '.join(map(str, self.only))})")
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


def _rank(row: Row, priority: Priority) -> float:
    if priority == Priority.DOUBTFUL:  # so that the first to be fetched are a fair sample
        return spread_of(row.url)
    return rank_of(row.url, row.depth, row.provenance == Provenance.LISTED) if priority == Priority.NEW else 0
