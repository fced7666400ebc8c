"""CPU time per page as a site grows tenfold, and a run that finds nothing due."""

from statistics import median

from tests.benchmarks.generated import generated_site
from tests.benchmarks.measure import measure_crawl, scratch
from tests.harness import query


def main():
    per_page, idle = {}, {}
    for size in (1, 50_000, 500_000):
        with scratch() as folder, generated_site(size) as seed:
            cost = measure_crawl(folder, seed=seed)
            assert query(folder / "site.db", "SELECT count(*) FROM pages")[0] >= size
            per_page[size] = cost.cpu / size
            idle[size] = median(measure_crawl(folder, seed=seed).wall for _ in range(5))
            on_disk = (folder / "site.db").stat().st_size / 2**20
        first = f"{1000 * per_page[size]:.3f} ms of CPU a page, {cost.megabytes:.0f} MB, {on_disk:,.0f} MB on disk; "
        print(f"{size:>7,} pages: {first * (size > 1)}a run with nothing due takes {idle[size]:.2f} s")
    growth, idling = per_page[500_000] / per_page[50_000], idle[500_000] / idle[1]
    print(f"CPU time per page grows {growth:.2f} times; an idle run takes {idling:.2f} times the start-up")
    return growth <= 1.3 and idling <= 3
