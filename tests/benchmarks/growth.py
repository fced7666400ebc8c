"""Crawls each odd answer at three sizes up to the cap. Time, memory and stored bytes may grow only as the size does."""

import os

from tests.benchmarks import patterns
from tests.benchmarks.measure import measure_crawl, scratch
from tests.harness import query
from tests.odd_pages import PAGES, SITEMAPS
from tests.server import Reply, Site, page, plain

KB, MB = 1024, 1024**2
PAGE_SIZES = (120 * KB, 500 * KB, 2000 * KB)  # the first may be parsed in the main process
SITEMAP_SIZES = (12 * MB, 48 * MB)
_TOLERANCE = 2  # times linear, where quadratic is 4
_NOISE = (0.5, 20, 0.5)  # seconds, MB of memory and MB stored


def crawl(path, reply):
    """Seconds of CPU, MB of memory and MB stored; the main process's MB; and the answer's reason."""
    site = Site({"/": page("/1/odd"), "/robots.txt": plain("User-agent: *\nDisallow: /x"), path: reply})
    try:
        with scratch() as folder:
            cost = measure_crawl(folder, seed=site.url, max_pages=3, concurrency=1)
            stored = sum(file.stat().st_size for file in folder.glob("site.db*")) / MB
            (reason,) = query(folder / "site.db", "SELECT reason FROM resources WHERE url = ?", site.url + path)
    finally:
        site.close()
    assert site.hits(path)
    return (cost.cpu, cost.megabytes, stored), cost.main_megabytes, reason


def is_linear(idle, smaller, larger, ratio):
    return all(
        large - base <= _TOLERANCE * ratio * max(small - base, noise)
        for base, small, large, noise in zip(idle, smaller, larger, _NOISE, strict=True)
    )


def measure_shape(name, path, make, sizes, idle):
    costs, mains, reasons = zip(*(crawl(path, Reply(make(size))) for size in sizes), strict=True)
    steps = range(len(sizes) - 1)
    passed = all(is_linear(idle, costs[n], costs[n + 1], sizes[n + 1] / sizes[n]) for n in steps)
    passed &= "too_complex" not in reasons
    columns = "".join(f"{cpu:>6.1f} s{memory:>5.0f} MB{stored:>6.1f} MB |" for cpu, memory, stored in costs)
    print(f"{name:<22}{columns} main {max(mains):>3.0f} MB {reasons[-1] or ''} {'' if passed else 'FAILED'}")
    return passed, max(mains)


def main():
    """SHAPES=digits,fonts measures only those."""
    only = set(filter(None, os.environ.get("SHAPES", "").split(",")))
    idle, _, _ = crawl("/1/odd", page())
    print(f"An ordinary page: {idle[0]:.1f} s of CPU, {idle[1]:.0f} MB of memory, {idle[2]:.1f} MB stored")
    results = [
        measure_shape(name, path, make, sizes, idle)
        for shapes, path, sizes in ((PAGES, "/1/odd", PAGE_SIZES), (SITEMAPS, "/sitemap.xml", SITEMAP_SIZES))
        for name, make in shapes.items()
        if not only or name in only
    ]
    yield "Odd pages whose cost grows faster than their size, or that are given up", sum(not ok for ok, _ in results)
    yield "MB in the main process, at most", max(megabytes for _, megabytes in results)
    yield "Regular expressions that take more than linear time", len(patterns.slow_patterns())
