"""Peak memory while the queue grows to a million URLs."""

from tests.benchmarks.generated import generated_site
from tests.benchmarks.measure import measure_crawl, scratch
from tests.harness import query


def peak(fan_out):
    with scratch() as folder, generated_site(10**9, fan_out) as seed:
        cost = measure_crawl(folder, seed=seed, max_pages=1_020_000 // fan_out)
        (queued,) = query(folder / "site.db", "SELECT count(*) FROM urls WHERE state = 'queued'")
    memory = f"{cost.megabytes:.0f} MB ({cost.main_megabytes:.0f} in the main process)"
    print(f"{fan_out:>6,} links a page: {memory} with {queued:,} URLs queued, in {cost.wall:.0f} s")
    assert queued >= 1_000_000
    return cost.megabytes


def main():
    yield "MB with a million URLs queued, at 100 links a page", peak(100)
    yield "MB at 10,000 links a page, with the parser's child process", peak(10_000)
