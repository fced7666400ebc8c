"""Handing out jobs: first a host that is ready, then its next row, within the run's budgets."""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from sitecrawler.codes import Kind, Outcome, Priority
from sitecrawler.frontier.host_queue import Budget, DueRows, HostQueue
from sitecrawler.frontier.jobs import Jobs
from sitecrawler.frontier.paces import Paces
from sitecrawler.health import Health
from sitecrawler.params import Params
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Sites
from sitecrawler.visits import Job, Visit


class Backlog(NamedTuple):
    """What a run has yet to do."""

    queued: int
    pages_left: float  # in its budgets
    next_host: str | None


class Dispatcher:
    """Keeps a queue for each host that has work, and a heap of the times at which they are ready."""

    def __init__(
        self,
        run: RunLog,
        rows: Rows,
        sites: Sites,
        params: Params,
        paces: Paces,
        health: Health,
        jobs: Jobs,
        now: Callable[[], float],
    ) -> None:
        self._sites, self._paces, self._health, self._jobs, self._now = sites, paces, health, jobs, now
        self._max_wait = params.max_wait
        self.due = DueRows(run, rows, sites, has_checks=bool(params.check))
        self.deadline = run.started_at + (params.max_time or math.inf)
        self.ending: Outcome | None = None  # why `has_work` last said no
        self._held_by_servers: set[HostQueue] = set()
        self._budget = Budget(params.max_pages or math.inf)
        self._own_budgets = {
            host: Budget(site.params.max_pages or math.inf)
            for host, site in params.sites.items()
            if "max_pages" in site.own
        }
        self._queues: dict[int, HostQueue] = {}
        self._out: dict[Job, Row] = {}
        self._heap: list[tuple[float, int, HostQueue]] = []
        self._wakes: dict[HostQueue, float] = {}  # heap entries that disagree with this are stale
        self._over_budget: set[HostQueue] = set()
        self._order = itertools.count()

    def wake(self, site: int, *priorities: int) -> None:
        """Look for a host's rows of these priorities, or of any. Of ready hosts, the first woken goes first."""
        if (queue := self._queues.get(site)) is None:
            host, ours = self._sites.host_of(site), self._sites.crawled.get(site)
            budget = self._own_budgets.get(ours.seed_host if ours else host, self._budget)
            queue = HostQueue(site, host, self._paces.get(host), self._health.watch(host), budget, self.due)
            self._queues[site] = queue
        for priority in priorities or Priority:
            queue.wake(priority)
        self._look_at(queue)

    def wake_hosts_with_checks(self) -> None:
        priorities = Priority.CHECK, Priority.RETRY
        for (site,) in self.due.rows.query(
            "SELECT id FROM sites WHERE EXISTS (SELECT 1 FROM resources"
            " WHERE site = sites.id AND priority IN (?, ?) AND ready_at <= ?)",
            *(*priorities, self.due.run.started_at),
        ).fetchall():
            self.wake(site, *priorities)

    def next_job(self) -> Job | None:
        now = self._now()
        while self.wake_at() <= now < self.deadline:
            queue = heapq.heappop(self._heap)[2]
            del self._wakes[queue]
            if (row := queue.peek()) is None:
                continue
            if queue.is_over_budget(row):
                self._over_budget.add(queue)
                continue
            job = self._jobs.job_for(row, is_witness=queue.watch.is_in_trial)
            if (ready_at := queue.ready_at(row, job)) > now:
                if ready_at == queue.server_is_free_at:
                    self._held_by_servers.add(queue)
                self._look_at(queue, ready_at)
                continue
            queue.hand_out(row, job, now)
            self._out[job] = row
            queue.budget.pages_left -= row.kind == Kind.PAGE and not job.is_witness
            if len(queue.out) < queue.pace.concurrency:
                self._look_at(queue)
            return job
        return None

    def is_out(self, job: Job) -> bool:
        return job in self._out

    @property
    def in_flight(self) -> int:
        return len(self._out)

    def take_back(self, job: Job, visit: Visit | None) -> None:
        """End a job, with the visit that was recorded for it, if any. One that made no request costs no budget."""
        queue = self._queues[self._out.pop(job).site]
        queue.take_back(job, is_recorded=visit is not None)
        self._look_at(queue)
        if job.kind == Kind.PAGE and not job.is_witness and not (visit and visit.requested):
            queue.budget.pages_left += 1
            while self._over_budget:
                self._look_at(self._over_budget.pop())

    def _look_at(self, queue: HostQueue, when: float = 0.0) -> None:
        if self._wakes.get(queue) != when:
            self._wakes[queue] = when
            heapq.heappush(self._heap, (when, next(self._order), queue))

    def wake_at(self) -> float:
        while self._heap and self._wakes.get(self._heap[0][2]) != self._heap[0][0]:
            heapq.heappop(self._heap)
        return self._heap[0][0] if self._heap else math.inf

    def _next_queue(self) -> HostQueue | None:
        return self._heap[0][2] if self.wake_at() < math.inf else None

    def has_work(self) -> bool:
        self.ending = self._ending(self._now())
        return self.ending is None

    def _ending(self, now: float) -> Outcome | None:
        """Say why the run ends now, or None if it goes on."""
        queue = self._next_queue()
        if self._over_budget and not any(waiting.may_go_on for waiting in self._wakes):
            return Outcome.BUDGET if queue is None or self.wake_at() > now else None
        if queue is None:
            return Outcome.FINISHED
        if now >= self.deadline:
            has_more = self._over_budget or any(waiting.peek() for waiting in self._wakes)
            return Outcome.BUDGET if has_more else Outcome.FINISHED
        # The user's own delay is no reason to give up, however small max_wait is.
        is_ordinary = queue.pace.why_waiting(now) == "delay" and self.wake_at() - now < 60
        if self.wake_at() - now > self._max_wait and not is_ordinary:
            return Outcome.DEFERRED
        return Outcome.BUDGET if self.wake_at() >= self.deadline else None

    def crowded_hosts(self) -> list[str]:
        """List the hosts that have had to wait, because more than `per_address` were busy on their address."""
        held = [(queue.host, queue.pace.server) for queue in self._held_by_servers if queue.pace.server]
        counts = Counter(id(queue.pace.server) for queue in self._queues.values())
        return sorted(host for host, server in held if counts[id(server)] > server.sites_at_once)

    def backlog(self) -> Backlog:
        pages_left = sum(budget.pages_left for budget in (self._budget, *self._own_budgets.values()))
        queue = self._next_queue()
        return Backlog(sum(map(self.due.count, self._queues)), pages_left, queue.host if queue else None)
