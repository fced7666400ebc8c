"""Peak memory while the queue grows to a million URLs."""

from tests.benchmarks.generated import generated_site
from tests.benchmarks.measure import measure_crawl, scratch
from tests.harness import query


def main():
    with scratch() as folder, generated_site(10**9, fan_out=100) as (seed, _):
        cost = measure_crawl(folder, seed=seed, max_pages=10_200)
        (queued,) = query(folder / "site.db", "SELECT count(*) FROM urls WHERE state = 'queued'")
    print(f"{cost.megabytes:.0f} MB with {queued:,} URLs queued, after {cost.wall:.0f} s")
    return queued >= 1_000_000 and cost.megabytes <= 150
