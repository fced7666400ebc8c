"""Chooses the host first, then its URL, within the run's budgets. It only reads the database."""

import heapq
import itertools
import math
import time

from sitecrawler.items import Job
from sitecrawler.lanes import Lane
from sitecrawler.middlewares.commons import Commons
from sitecrawler.policy.codes import Kind, Outcome, Priority
from sitecrawler.store.writer import Store


class Dispatch:
    def __init__(self, store: Store, commons: Commons) -> None:
        self._store = store
        self._commons = commons
        self._params = params = store.context.params
        self.lanes: dict[str, Lane] = {}
        self._by_site: dict[int, Lane] = {}
        self.deadline = store.context.started_at + (params.max_time or math.inf)
        self.pages_left: float = params.max_pages or math.inf
        self.in_flight = 0
        self._heap: list[tuple[float, int, Lane]] = []
        self._wakes: dict[Lane, float] = {}  # heap entries that disagree with this are stale
        self._over_budget: set[Lane] = set()
        self._order = itertools.count()
        for site in sorted(store.seed_ages, key=lambda site: store.seed_ages[site]):
            self._look_at(self._lane(site))
        if params.check:
            for site in store.frontier.sites_with_checks():
                store.context.stirred |= {(site, Priority.CHECK), (site, Priority.RETRY)}
        self.take_news()

    def _lane(self, site: int) -> Lane:
        if (lane := self._by_site.get(site)) is None:
            host = self._store.hosts.name(site)
            lane = Lane(site, host, self._commons.gate(host), self._store.frontier)
            self.lanes[host] = self._by_site[site] = lane
        return lane

    def take_news(self) -> None:
        """Call after a commit."""
        stirred = self._store.context.stirred
        for site, band in sorted(stirred):
            lane = self._lane(site)
            lane.open_bands.add(band)
            self._look_at(lane)
        stirred.clear()

    def settle(self, job: Job, requested: bool, recorded: bool) -> None:
        lane = self.lanes[job.host]
        self.in_flight -= 1
        if recorded:
            del lane.out[job.id]
            lane.is_warm = True
        else:
            lane.take_back(job)
        self._look_at(lane)
        if not requested and job.kind == Kind.PAGE:
            self.pages_left += 1
            while self._over_budget:
                self._look_at(self._over_budget.pop())

    def _look_at(self, lane: Lane, when: float = 0.0) -> None:
        if self._wakes.get(lane) != when:
            self._wakes[lane] = when
            heapq.heappush(self._heap, (when, next(self._order), lane))

    def next_job(self) -> Job | None:
        now = time.time()
        while self.wake_at() <= now < self.deadline:
            lane = heapq.heappop(self._heap)[2]
            del self._wakes[lane]
            if (row := lane.peek()) is None:
                continue
            if row.kind == Kind.PAGE and self.pages_left <= 0:
                self._over_budget.add(lane)
                continue
            job = self._store.frontier.job(row)
            if (ready_at := lane.ready_at(row, job)) > now:
                self._look_at(lane, ready_at)
                continue
            lane.hand_out(row, job, now)
            self.in_flight += 1
            self.pages_left -= row.kind == Kind.PAGE
            if len(lane.out) < lane.gate.concurrency:
                self._look_at(lane)
            return job
        return None

    def wake_at(self) -> float:
        while self._heap and self._wakes.get(self._heap[0][2]) != self._heap[0][0]:
            heapq.heappop(self._heap)
        return self._heap[0][0] if self._heap else math.inf

    def next_lane(self) -> Lane | None:
        return self._heap[0][2] if self.wake_at() < math.inf else None

    def ending(self) -> Outcome | None:
        """With nothing in flight: how the run ends, or None if it should wait."""
        now, lane = time.time(), self.next_lane()
        if self._over_budget:
            return Outcome.BUDGET if lane is None or self.wake_at() > now else None
        if lane is None:
            return Outcome.FINISHED
        if now >= self.deadline:
            return Outcome.BUDGET if any(lane.peek() for lane in self._wakes) else Outcome.FINISHED
        # The user's own delay is no reason to give up, however small max_wait is.
        is_ordinary = lane.gate.why_waiting(now) == "delay" and self.wake_at() - now < 60
        if self.wake_at() - now > self._params.max_wait and not is_ordinary:
            return Outcome.DEFERRED
        return Outcome.BUDGET if self.wake_at() >= self.deadline else None

    def queued(self) -> int:
        return sum(map(self._store.frontier.count_due, self._by_site))
