"""What a fleet's job costs: 100 one-page sites through one worker, then one job for a site with a large file."""

import os
import time
from pathlib import Path

from tests.benchmarks.generated import generated_site
from tests.benchmarks.measure import family, kilobytes, scratch
from tests.fleet.cluster import Fleet, Postgres, find_postgres
from tests.harness import Crawls, wait_until
from tests.server import Site, page

SITES = 100


def cpu_seconds(pid):
    """Its own, and that of its ended children."""
    ticks = [int(field) for field in Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]]
    return sum(ticks[:2]) / os.sysconf("SC_CLK_TCK"), sum(ticks[2:]) / os.sysconf("SC_CLK_TCK")


def finish_all(fleet, worker):
    began, before, peak = time.time(), cpu_seconds(worker.pid), 0
    sql = "SELECT 1 FROM sitecrawler_sites WHERE next_run_at <= now() OR outcome IS DISTINCT FROM 'finished'"
    while fleet.postgres.rows(sql):
        peak = max([peak, *(kilobytes(pid, "status", "VmHWM") / 1024 for pid in family(worker.pid)[1:])])
        time.sleep(0.2)
    own, children = (after - start for after, start in zip(cpu_seconds(worker.pid), before, strict=True))
    return time.time() - began, own, children, peak


def main():
    postgres, sites = Postgres(find_postgres()), [Site({"/": page()}) for _ in range(SITES)]
    with scratch() as folder, generated_site(20_000) as seed:
        crawls = Crawls(folder)
        try:
            fleet = Fleet(crawls, postgres)
            fleet("init")
            worker = fleet.worker("--jobs", "1")
            wait_until(lambda: "is ready" in fleet.log)
            fleet("add", *(site.url for site in sites), "--delay", "0")
            wall, own, children, peak = finish_all(fleet, worker)
            jobs = f"{wall / SITES:.2f} s, {children / SITES:.2f} s of CPU and {peak:.0f} MB in the child"
            print(f"A job with no work: {jobs}, {1000 * own / SITES:.0f} ms of CPU in the worker")
            for concurrency in (16, 15):  # a change makes it due again
                fleet("add", seed, "--delay", "0", "--concurrency", concurrency)
                wall, *_ = finish_all(fleet, worker)
            size = max(Path(site["snapshot"]).stat().st_size for site in fleet.sites().values()) / 2**20
            print(f"The same with a file of {size:.0f} MB (20,000 pages) in a local folder: {wall:.1f} s")
        finally:
            crawls.close()
            postgres.close()
    return True
