"""One host's share of the queue: which of its rows goes next."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from sitecrawler.codes import SITEMAP_KINDS, Kind, Priority
from sitecrawler.health.watch import Watch
from sitecrawler.policy.pace import HostPace
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Sites
from sitecrawler.urls import origin_of
from sitecrawler.visits import Job

_BATCH = 64
_FOREVER = 1e18
_FIRST = (Priority.FIRST, Priority.SITEMAP)
_UNFETCHED = (Priority.NEW, Priority.DOUBTFUL)
_LAST = (Priority.RETRY, Priority.HEAVY, Priority.CHECK)
_NEW_FIRST = (*_FIRST, *_UNFETCHED, Priority.REVISIT, *_LAST)
_REVISIT_FIRST = (*_FIRST, Priority.REVISIT, *_UNFETCHED, *_LAST)
_IN_TURNS = (*_UNFETCHED, Priority.REVISIT)


@dataclass
class DueRows:
    """Finds the rows that this run is to ask for."""

    run: RunLog
    rows: Rows
    sites: Sites
    has_checks: bool
    feeds_elsewhere: set[int] = field(default_factory=set)  # those on other hosts that a robots.txt of ours names
    only: set[int] | None = None  # the rows of a refetch

    def first(self, site: int, priority: int, limit: int, closed_origins: set[str]) -> list[tuple[int, bool]]:
        """Return the first ids, each with whether a row that is found later could go ahead of it."""
        open_only = "".join(f" AND url NOT LIKE '{origin.partition(':')[0]}:%'" for origin in closed_origins)
        return self.rows.query(
            f"SELECT id, ready_at > 0 OR rank > 0 FROM resources WHERE {self._condition(site, priority)}{open_only}"
            " ORDER BY ready_at, rank, id LIMIT ?",
            limit,
        ).fetchall()

    def count(self, site: int) -> int:
        return sum(
            self.rows.value(f"SELECT count(*) FROM resources WHERE {self._condition(site, one)}") for one in Priority
        )

    def _condition(self, site: int, priority: int) -> str:
        horizon = _FOREVER if priority == Priority.RETRY else self.run.started_at
        conditions = [f"site = {site:d} AND priority = {priority:d} AND ready_at <= {horizon!r}"]
        if priority in (Priority.RETRY, Priority.CHECK) and not self.has_checks:
            conditions.append("kind NOT IN ('external', 'asset')" if priority == Priority.RETRY else "0")
        if site not in self.sites.crawled:  # on another host we ask only for what one of our sites names there
            feeds = ", ".join(map(str, self.feeds_elsewhere))
            conditions.append(f"(kind NOT IN ('page', 'feed') OR id IN ({feeds}))")
        if self.only is not None:
            conditions.append(f"id IN ({', '.join(map(str, self.only))})")
        return " AND ".join(conditions)


@dataclass
class Budget:
    """The pages that may still be asked for: in the whole run, or on a site with a max_pages of its own."""

    pages_left: float


@dataclass(eq=False)
class HostQueue:
    """Reads a host's due rows a few at a time, by priority, and knows which of them are out."""

    site: int
    host: str
    pace: HostPace
    watch: Watch
    budget: Budget
    due: DueRows
    out: dict[int, Job] = field(default_factory=dict)
    _handed_out_at: float = 0.0
    _has_answered: bool = False  # so its robots.txt, and its pace, are known
    _can_be_overtaken: bool = False  # the last new row that was read is not of the first rank
    _awake: set[int] = field(default_factory=set)  # the priorities that may have rows
    _ids: dict[int, deque[int]] = field(default_factory=lambda: defaultdict(deque))
    _order: tuple[Priority, ...] = _NEW_FIRST

    def wake(self, priority: int) -> None:
        """Note that this priority has gained a row."""
        self._awake.add(priority)
        if priority == Priority.NEW and self._can_be_overtaken:
            self._ids[priority].clear()

    def peek(self) -> Row | None:
        """Return the next row, or None if there is none that can start before an answer comes in."""
        if self.watch.is_stopped or len(self.out) >= (self.pace.concurrency if self._has_answered else 1):
            return None
        if not self.watch.is_in_trial:
            row = self._next_due()
            if self.out or not self.watch.has_doubts or (row and not self.is_over_budget(row)):
                return row
            self.watch.judge_held(is_last=self.budget.pages_left <= 0 or self.due.only is not None)
        return None if self.out else self.watch.witness() or self.peek()

    def is_over_budget(self, row: Row) -> bool:
        return row.kind == Kind.PAGE and self.budget.pages_left <= 0 and not self.watch.is_in_trial

    @property
    def may_go_on(self) -> bool:
        """Whether it has a budget left, or a trial to hold, which needs none."""
        return self.budget.pages_left > 0 or self.watch.is_in_trial or self.watch.has_doubts

    def _next_due(self) -> Row | None:
        for priority in self._order:
            if priority in self._awake and (row := self._head(priority)):
                return None if self._must_wait(priority) else row
        return None

    def _must_wait(self, priority: Priority) -> bool:
        if priority == Priority.HEAVY:  # last of all, and one at a time
            return bool(self.out)
        # Seeds and sitemaps decide what is due.
        return priority in _IN_TURNS and any(job.is_seed or job.kind in SITEMAP_KINDS for job in self.out.values())

    def _head(self, priority: Priority) -> Row | None:
        ids, closed = self._ids[priority], self.watch.closed_origins
        while ids or self._read_more(priority):
            if ids[0] not in self.out:
                row = self.due.rows.get(ids[0])
                is_in_place = row.priority == priority and row.is_due_in(self.due.run)  # it may have moved since
                if is_in_place and not (closed and origin_of(row.url) in closed):
                    return row
            ids.popleft()
        return None

    def _read_more(self, priority: Priority) -> bool:
        due = self.due.first(self.site, priority, _BATCH + len(self.out), self.watch.closed_origins)
        self._ids[priority].extend(id for id, _ in due if id not in self.out)
        if priority == Priority.NEW:
            self._can_be_overtaken = bool(due) and due[-1][1]
        if not due:
            self._awake.discard(priority)
        return bool(self._ids[priority])

    def ready_at(self, row: Row, job: Job) -> float:
        # The pace hears of a request only when it reaches the pace middleware.
        after_last = self._handed_out_at + self.pace.gap if self.out else 0.0
        own = (row.ready_at or 0.0) if row.priority == Priority.RETRY else 0.0
        return max(self.pace.ready_at(job.min_gap), after_last, own, self.server_is_free_at)

    @property
    def server_is_free_at(self) -> float:
        return max(self.pace.server.promised_until, self.pace.server.ready_at) if self.pace.server else 0.0

    def hand_out(self, row: Row, job: Job, now: float) -> None:
        self.out[job.id], self._handed_out_at = job, now
        self.pace.promise(now)
        if (ids := self._ids[row.priority]) and ids[0] == row.id:
            ids.popleft()
        if row.priority in _IN_TURNS:  # so that a budget starves neither new URLs nor revisits
            self._order = _NEW_FIRST if row.priority == Priority.REVISIT else _REVISIT_FIRST

    def take_back(self, job: Job, is_recorded: bool) -> None:
        del self.out[job.id]
        if is_recorded:
            self._has_answered = True
        else:  # it is still due, and first in line
            self._ids.clear()
