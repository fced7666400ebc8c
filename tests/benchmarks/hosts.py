"""300 sites in one run at the default delay."""

from itertools import pairwise

from tests.benchmarks.generated import generated_site
from tests.benchmarks.measure import measure_crawl, scratch

HOSTS, SECONDS = 300, 60


def main():
    addresses = [f"127.0.{1 + n // 250}.{1 + n % 250}" for n in range(HOSTS)]
    with scratch() as folder, generated_site(1000, addresses=addresses) as (seeds, arrivals):
        cost = measure_crawl(folder, seed=seeds, delay=1, concurrency=1, max_time=SECONDS)
    moments = sorted(moment for some in arrivals.values() for moment in some)
    rate = (len(moments) - 2 * HOSTS) / (moments[-1] - moments[0])  # less robots.txt and the sitemap
    shortest = min(b - a for some in arrivals.values() for a, b in pairwise(some))
    print(f"{len(arrivals)} hosts: {rate:.0f} pages a second over {SECONDS} s; the shortest gap was {shortest:.3f} s")
    print(f"{cost.cpu / cost.wall:.0%} of a core, {cost.megabytes:.0f} MB")
    return rate >= 0.9 * HOSTS and shortest >= 1
