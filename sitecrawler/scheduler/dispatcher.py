"""Chooses the host first, then its URL, within the run's budgets. It only reads the database."""

import heapq
import itertools
import math
from collections.abc import Callable

from sitecrawler import clock
from sitecrawler.codes import Kind, Outcome
from sitecrawler.frontier import Frontier
from sitecrawler.frontier.queue import Woken
from sitecrawler.items import Job
from sitecrawler.params import Params
from sitecrawler.policy.pace import HostPace
from sitecrawler.scheduler.monitor import Monitor
from sitecrawler.scheduler.queue import Budget, HostQueue


class Dispatcher:
    def __init__(
        self, frontier: Frontier, params: Params, pace_of: Callable[[str], HostPace], monitor: Monitor, deadline: float
    ) -> None:
        self._frontier, self._pace_of, self._monitor = frontier, pace_of, monitor
        self._max_wait = params.max_wait
        self.queues: dict[str, HostQueue] = {}
        self._by_site: dict[int, HostQueue] = {}
        self.deadline = deadline
        self._budget = Budget(params.max_pages or math.inf)
        self._own_budgets = {
            host: Budget(site.params.max_pages or math.inf)
            for host, site in params.sites.items()
            if "max_pages" in site.own
        }
        self.in_flight = 0
        self.ending: Outcome | None = None
        self._heap: list[tuple[float, int, HostQueue]] = []
        self._wakes: dict[HostQueue, float] = {}  # heap entries that disagree with this are stale
        self._over_budget: set[HostQueue] = set()
        self._order = itertools.count()

    def add_site(self, site: int) -> HostQueue:
        """Of hosts that are ready at once, the first to be added goes first."""
        if (queue := self._by_site.get(site)) is None:
            host = self._frontier.hosts.name(site)
            ours = self._frontier.hosts.sites.get(site)
            budget = self._own_budgets.get(ours.seed_host if ours else host, self._budget)
            queue = HostQueue(site, host, self._pace_of(host), self._frontier, budget)
            self.queues[host] = self._by_site[site] = queue
            self._look_at(queue)
        return queue

    def wake(self, woken: Woken) -> None:
        for site, priority in sorted(woken):
            queue = self.add_site(site)
            queue.wake(priority)
            self._look_at(queue)

    def next_job(self) -> Job | None:
        now = clock.now()
        while self.wake_at() <= now < self.deadline:
            queue = heapq.heappop(self._heap)[2]
            del self._wakes[queue]
            if (row := queue.peek()) is None:
                continue
            if row.kind == Kind.PAGE and queue.budget.pages_left <= 0:
                self._over_budget.add(queue)
                continue
            job = self._frontier.jobs.job_for(row)
            if (ready_at := queue.ready_at(row, job)) > now:
                self._look_at(queue, ready_at)
                continue
            queue.hand_out(row, job, now)
            self.in_flight += 1
            queue.budget.pages_left -= row.kind == Kind.PAGE
            if len(queue.out) < queue.pace.concurrency:
                self._look_at(queue)
            return job
        return None

    def release(self, job: Job) -> None:
        queue, visit = self.queues[job.host], job.item and job.item.visit
        job.item = None  # they refer to each other, and the visit may be large
        self.in_flight -= 1
        queue.take_back(job)
        self._look_at(queue)
        if visit and job.result:
            self._monitor.note(queue, visit, job.result)
        if job.kind == Kind.PAGE and not (visit and visit.requested):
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

    def next_queue(self) -> HostQueue | None:
        return self._heap[0][2] if self.wake_at() < math.inf else None

    def has_work(self) -> bool:
        """With nothing in flight. If there is none to wait for, `ending` says why."""
        self.ending = self._ending(clock.now())
        return self.ending is None

    def _ending(self, now: float) -> Outcome | None:
        queue = self.next_queue()
        if self._over_budget and not any(waiting.budget.pages_left > 0 for waiting in self._wakes):
            return Outcome.BUDGET if queue is None or self.wake_at() > now else None
        if queue is None:
            return Outcome.FINISHED
        if now >= self.deadline:
            return (
                Outcome.BUDGET if self._over_budget or any(queue.peek() for queue in self._wakes) else Outcome.FINISHED
            )
        # The user's own delay is no reason to give up, however small max_wait is.
        is_ordinary = queue.pace.why_waiting(now) == "delay" and self.wake_at() - now < 60
        if self.wake_at() - now > self._max_wait and not is_ordinary:
            return Outcome.DEFERRED
        return Outcome.BUDGET if self.wake_at() >= self.deadline else None

    @property
    def pages_left(self) -> float:
        return sum(budget.pages_left for budget in (self._budget, *self._own_budgets.values()))

    def queued(self) -> int:
        return sum(map(self._frontier.queue.count_due, self._by_site))
