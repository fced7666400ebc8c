"""The reading commands on a database of 100,000 pages."""

import sys

from tests.benchmarks.generated import generated_site
from tests.benchmarks.measure import measure, measure_crawl, scratch

# Each with its limit in seconds.
QUESTIONS = [
    (["status"], 1),
    (["why", "/page/99999"], 1),
    (["audit"], 10),
    (["report"], 10),
    (["export", "pages"], None),
    (["export", "links", "--json"], None),
    (["export", "-o", "sitemap.xml"], None),
]


def main():
    passed = True
    with scratch() as folder:
        with generated_site(100_000) as seed:
            measure_crawl(folder, seed=seed)
        for (command, *rest), limit in QUESTIONS:
            cost = measure(sys.executable, "-m", "sitecrawler", command, "site.db", *rest, folder=folder)
            print(f"{cost.wall:>7.2f} s {cost.megabytes:>5.0f} MB  {command} {' '.join(rest)}")
            passed &= cost.wall <= (limit or cost.wall) and (command != "export" or cost.megabytes < 100)
        print(", ".join(f"{file.name} {file.stat().st_size / 2**20:.0f} MB" for file in sorted(folder.glob("[sr]*"))))
    return passed
