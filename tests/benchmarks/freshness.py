"""The real revisit policy on a simulated clock: 1,000 pages, no sitemap, 120 daily runs."""

import math
import random

from sitecrawler.policy.revisits import History, RevisitPolicy, ready_time
from sitecrawler.policy.units import DAY, MINUTE

# A page's chance of changing between two runs.
CHANCES = [1.0] * 50 + [1 - math.exp(-1 / 7)] * 100 + [1 - math.exp(-1 / 30)] * 250 + [0.0] * 600
RUNS, MEASURED = 120, 90


def simulate(seed):
    """The share of pages that are fresh after a run, and the share that a run requests."""
    chance_source, revisit = random.Random(seed), RevisitPolicy()
    starts = [day * DAY + chance_source.uniform(0, 5 * MINUTE) for day in range(RUNS)]
    fresh = requests = 0
    for position, chance in enumerate(CHANCES):
        history, fetched_at, ready_at, is_stale = History(), None, 0, False
        for run, start in enumerate(starts):
            is_stale |= chance_source.random() < chance
            is_taken = ready_at <= start
            if is_taken:
                now = start + position  # a page a second
                history = History() if fetched_at is None else history.after(now - fetched_at, is_stale)
                fetched_at, is_stale = now, False
                ready_at = ready_time(now, now + revisit.interval(history))
            if run >= RUNS - MEASURED:
                fresh += not is_stale
                requests += is_taken
    return fresh / MEASURED / len(CHANCES), requests / MEASURED / len(CHANCES)


def main():
    fresh, cost = zip(*map(simulate, range(10)), strict=True)
    print(f"Over 10 seeds: {min(fresh):.2%} to {max(fresh):.2%} fresh, {min(cost):.2%} to {max(cost):.2%} of requests")
    return min(fresh) >= 0.97 and max(cost) <= 0.2
