"""The real revisit policy on a simulated clock: 1,000 pages of one family, no sitemap, no dates, 120 daily runs."""

import math
import random
from dataclasses import dataclass, field

from sitecrawler.revisits.intervals import History, RevisitPolicy, Signals, ready_time
from sitecrawler.units import DAY, MINUTE
from sitecrawler.urls import spread_of

# A page's chance of changing between two runs.
CHANCES = [1.0] * 50 + [1 - math.exp(-1 / 7)] * 100 + [1 - math.exp(-1 / 30)] * 250 + [0.0] * 600
RUNS, MEASURED = 120, 90


@dataclass
class Page:
    chance: float
    spread: float
    history: History = field(default_factory=History)
    fetched_at: float | None = None
    ready_at: float = 0
    is_stale: bool = False


def simulate(seed):
    """The share of pages that are fresh after a run, and the share that a run requests."""
    source, policy, family = random.Random(seed), RevisitPolicy(), History()
    chances = source.sample(CHANCES, len(CHANCES))
    pages = [Page(chance, spread_of(f"http://site.test/{number}")) for number, chance in enumerate(chances)]
    fresh = requests = 0
    for run in range(RUNS):
        now = start = run * DAY + source.uniform(0, 5 * MINUTE)
        for page in pages:
            page.is_stale |= source.random() < page.chance
            is_taken = page.ready_at <= start
            if is_taken:
                now += 1  # a page a second
                if page.fetched_at is not None:
                    if not page.history.has_changes:
                        family = family.after(now - page.fetched_at, page.is_stale)
                    page.history = page.history.after(now - page.fetched_at, page.is_stale)
                page.fetched_at, page.is_stale = now, False
                wait = policy.revisit(page.history, Signals(family=family, spread=page.spread))
                page.ready_at = ready_time(now, now + wait)
            if run >= RUNS - MEASURED:
                fresh += not page.is_stale
                requests += is_taken
    return fresh / MEASURED / len(CHANCES), requests / MEASURED / len(CHANCES)


def main():
    fresh, cost = zip(*map(simulate, range(10)), strict=True)
    yield "Fresh pages on a site without dates, in %", 100 * min(fresh)
    yield "Its requests, in % of a full daily crawl's", 100 * max(cost)
