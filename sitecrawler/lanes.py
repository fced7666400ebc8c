"""One host's share of the queue: which of its rows goes next."""

from collections import defaultdict, deque
from dataclasses import dataclass, field

from sitecrawler.items import Job
from sitecrawler.policy.bans import Health
from sitecrawler.policy.codes import SITEMAP_KINDS, Priority
from sitecrawler.policy.pace import HostPace
from sitecrawler.store.frontier import Frontier
from sitecrawler.store.rows import Row

_BATCH = 64
_NEW_FIRST = tuple(Priority)
_REVISIT_FIRST = (
    Priority.FIRST,
    Priority.SITEMAP,
    Priority.REVISIT,
    Priority.NEW,
    Priority.RETRY,
    Priority.HEAVY,
    Priority.CHECK,
)


@dataclass(eq=False)
class Lane:
    site: int
    host: str
    gate: HostPace
    frontier: Frontier
    health: Health = field(default_factory=Health)
    out: dict[int, Job] = field(default_factory=dict)  # handed out, and not yet committed
    handed_out_at: float = 0.0
    is_warm: bool = False  # its robots.txt, and so its pace, is known
    is_stopped: bool = False
    probe: int | None = None  # a row that worked, to be asked again
    closed_origins: set[str] = field(default_factory=set)
    open_bands: set[int] = field(default_factory=set)
    _ids: dict[int, deque[int]] = field(default_factory=lambda: defaultdict(deque))
    _order: tuple[Priority, ...] = _NEW_FIRST

    def close_origin(self, origin: str) -> None:
        self.closed_origins.add(origin)
        self._ids.clear()

    def peek(self) -> Row | None:
        """None if it has no work, or none that can start before an answer comes in."""
        if self.is_stopped or len(self.out) >= (self.gate.concurrency if self.is_warm else 1):
            return None
        if self.probe is not None:
            return None if self.out else self.frontier.row(self.probe)
        for band in self._order:
            if band in self.open_bands and (row := self._head(band)):
                return None if self._must_wait(band) else row
        return None

    def _must_wait(self, band: Priority) -> bool:
        if band == Priority.HEAVY:  # last of all, and one at a time
            return bool(self.out)
        # Seeds and sitemaps decide what is due.
        return band in (Priority.NEW, Priority.REVISIT) and any(
            job.is_seed or job.kind in SITEMAP_KINDS for job in self.out.values()
        )

    def _head(self, band: Priority) -> Row | None:
        ids = self._ids[band]
        while True:
            if not ids:
                due = self.frontier.due_ids(self.site, band, _BATCH + len(self.out), self.closed_origins)
                ids.extend(id for id in due if id not in self.out)
                if not ids:
                    self.open_bands.discard(band)
                    return None
            if ids[0] not in self.out and (row := self.frontier.due_row(ids[0], band)):
                return row
            ids.popleft()

    def ready_at(self, row: Row, job: Job) -> float:
        # The gate hears of a request only when it reaches the pace middleware.
        after_last = self.handed_out_at + self.gate.gap if self.out else 0.0
        own = (row.ready_at or 0.0) if row.band == Priority.RETRY else 0.0
        return max(self.gate.ready_at(job.least_gap), after_last, own)

    def hand_out(self, row: Row, job: Job, now: float) -> None:
        self.out[job.id], self.handed_out_at = job, now
        if (ids := self._ids[row.band]) and ids[0] == row.id:
            ids.popleft()
        if row.band in (Priority.NEW, Priority.REVISIT):  # they take turns, so that a budget starves neither
            self._order = _REVISIT_FIRST if row.band == Priority.NEW else _NEW_FIRST

    def take_back(self, job: Job) -> None:
        """A job that was not fetched is still due."""
        del self.out[job.id]
        self.open_bands.update(Priority)
        self._ids.clear()
