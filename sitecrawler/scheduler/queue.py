"""One host's share of the queue: which of its rows goes next."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from sitecrawler.codes import SITEMAP_KINDS, Priority
from sitecrawler.frontier import Frontier
from sitecrawler.frontier.rows import Row
from sitecrawler.health.bans import HostHealth
from sitecrawler.items import Job
from sitecrawler.policy.pace import HostPace

_BATCH = 64
_FIRST = (Priority.FIRST, Priority.SITEMAP)
_UNFETCHED = (Priority.NEW, Priority.DOUBTFUL)
_LAST = (Priority.RETRY, Priority.HEAVY, Priority.CHECK)
_NEW_FIRST = (*_FIRST, *_UNFETCHED, Priority.REVISIT, *_LAST)
_REVISIT_FIRST = (*_FIRST, Priority.REVISIT, *_UNFETCHED, *_LAST)
_IN_TURNS = (*_UNFETCHED, Priority.REVISIT)


@dataclass
class Budget:
    """The run's, or that of a site with a max_pages of its own."""

    pages_left: float


@dataclass(eq=False)
class HostQueue:
    site: int
    host: str
    pace: HostPace
    frontier: Frontier
    budget: Budget
    health: HostHealth = field(default_factory=HostHealth)
    trouble: str | None = None  # why some or all of it is left for a later run
    is_stopped: bool = False
    probe: int | None = None  # a row that worked, to be asked again
    closed_origins: set[str] = field(default_factory=set)
    out: dict[int, Job] = field(default_factory=dict)
    _handed_out_at: float = 0.0
    _has_answered: bool = False  # so its robots.txt, and its pace, are known
    _has_lower_ranks: bool = False  # the last new row that was read is not of the first rank
    _awake: set[int] = field(default_factory=set)  # the priorities that may have rows
    _ids: dict[int, deque[int]] = field(default_factory=lambda: defaultdict(deque))
    _order: tuple[Priority, ...] = _NEW_FIRST

    def wake(self, priority: int) -> None:
        self._awake.add(priority)
        if priority == Priority.NEW and self._has_lower_ranks:  # the new row may belong ahead of those read
            self._ids[priority].clear()

    def close_origin(self, origin: str) -> None:
        self.closed_origins.add(origin)
        self._ids.clear()

    def peek(self) -> Row | None:
        """None if it has no work, or none that can start before an answer comes in."""
        if self.is_stopped or len(self.out) >= (self.pace.concurrency if self._has_answered else 1):
            return None
        if self.probe is not None:
            return None if self.out else self.frontier.rows.get(self.probe)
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
        ids, queue = self._ids[priority], self.frontier.queue
        while True:
            if not ids:
                due = queue.due_ids(self.site, priority, _BATCH + len(self.out), self.closed_origins)
                ids.extend(id for id in due if id not in self.out)
                if priority == Priority.NEW:
                    self._has_lower_ranks = bool(due) and queue.rank_of(due[-1]) > 0
                if not due:
                    self._awake.discard(priority)
                if not ids:
                    return None
            if ids[0] not in self.out:
                row = self.frontier.rows.get(ids[0])
                if row.priority == priority and queue.is_due(row):  # it may have moved since its id was read
                    return row
            ids.popleft()

    def ready_at(self, row: Row, job: Job) -> float:
        # The pace hears of a request only when it reaches the pace middleware.
        after_last = self._handed_out_at + self.pace.gap if self.out else 0.0
        own = (row.ready_at or 0.0) if row.priority == Priority.RETRY else 0.0
        return max(self.pace.ready_at(job.min_gap), after_last, own)

    def hand_out(self, row: Row, job: Job, now: float) -> None:
        self.out[job.id], self._handed_out_at = job, now
        if (ids := self._ids[row.priority]) and ids[0] == row.id:
            ids.popleft()
        if row.priority in _IN_TURNS:  # so that a budget starves neither new URLs nor revisits
            self._order = _NEW_FIRST if row.priority == Priority.REVISIT else _REVISIT_FIRST

    def take_back(self, job: Job) -> None:
        del self.out[job.id]
        if job.result:
            self._has_answered = True
        else:  # it is still due, and first in line
            self._ids.clear()
