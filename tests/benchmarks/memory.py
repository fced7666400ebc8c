"""Peak memory while the queue grows to a million URLs."""

from tests.benchmarks.generated import generated_site
from tests.benchmarks.measure import measure_crawl, scratch
from tests.harness import query


def main():
    passed = True
    for fan_out in (100, 10_000):  # the larger pages also start the parser's child process
        with scratch() as folder, generated_site(10**9, fan_out) as seed:
            cost = measure_crawl(folder, seed=seed, max_pages=1_020_000 // fan_out)
            (queued,) = query(folder / "site.db", "SELECT count(*) FROM urls WHERE state = 'queued'")
        print(f"{fan_out:>6,} links a page: {cost.megabytes:.0f} MB with {queued:,} URLs queued ({cost.wall:.0f} s)")
        passed &= queued >= 1_000_000 and cost.megabytes <= 150
    return passed
