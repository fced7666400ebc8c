"""CPU and wall time per page as a site grows tenfold, and a run that finds nothing due."""

from statistics import median

from tests.benchmarks.generated import generated_site
from tests.benchmarks.measure import measure_crawl, scratch
from tests.harness import query


def main():
    cpu, wall, idle = {}, {}, {}
    for size in (1, 50_000, 500_000):
        with scratch() as folder, generated_site(size) as seed:
            cost = measure_crawl(folder, seed=seed)
            assert query(folder / "site.db", "SELECT count(*) FROM pages")[0] >= size
            cpu[size], wall[size] = cost.cpu / size, cost.wall / size
            idle[size] = median(measure_crawl(folder, seed=seed).wall for _ in range(5))
            on_disk = (folder / "site.db").stat().st_size / 2**20
        first = f"{1000 * cpu[size]:.3f} ms of CPU a page, {cost.megabytes:.0f} MB, {on_disk:,.0f} MB on disk; "
        print(f"{size:>7,} pages: {first * (size > 1)}a run with nothing due takes {idle[size]:.2f} s")
    in_cpu, in_wall, idling = cpu[500_000] / cpu[50_000], wall[500_000] / wall[50_000], idle[500_000] / idle[1]
    print(f"Per page, CPU time grows {in_cpu:.2f} times and wall time {in_wall:.2f} times")
    print(f"An idle run takes {idling:.2f} times the start-up")
    return max(in_cpu, in_wall) <= 1.3 and idling <= 3
