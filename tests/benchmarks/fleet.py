"""Small sites through three workers, each to be crawled whole and once; then one job for a site with a large file.

FLEET_SITES=1000 sets how many.
"""

import os
import resource
import selectors
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.benchmarks.generated import generated_site
from tests.benchmarks.measure import family, kilobytes, scratch
from tests.fleet.cluster import Fleet, Postgres, find_postgres
from tests.harness import Crawls, query
from tests.server import SIDE_FILES, page

SITES = int(os.environ.get("FLEET_SITES", "100"))
PATHS = ("/", "/1", "/2", "/3", "/4")
OPTIONS = ("--jobs", "2", "--failover", "5m")  # on a busy machine, no lease is to lapse for want of CPU


@contextmanager
def small_sites():
    """Yields their hosts, and the paths asked of each. One thread listens for all, as `Site`s would each poll."""
    asked, is_over = defaultdict(Counter), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host = self.headers["Host"]
            asked[host][self.path] += 1
            self.send_response(200 if self.path in PATHS else 404)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page(*PATHS, title=host + self.path).encode())

        def log_message(self, *args):
            pass

    def listen():
        while not is_over.is_set():
            for key, _ in selector.select(0.5):
                key.fileobj.handle_request()

    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        servers = [stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) for _ in range(SITES)]
        for server in servers:
            selector.register(server, selectors.EVENT_READ)
        listener = threading.Thread(target=listen)
        listener.start()
        try:
            yield [f"127.0.0.1:{server.server_port}" for server in servers], asked
        finally:
            is_over.set()
            listener.join()


def cpu_seconds(pid):
    """Its own, and that of its ended children."""
    ticks = [int(field) for field in Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]]
    return sum(ticks[:2]) / os.sysconf("SC_CLK_TCK"), sum(ticks[2:]) / os.sysconf("SC_CLK_TCK")


def finish_all(fleet, workers):
    """Returns the seconds that it took, and the largest child's megabytes."""
    began, peak = time.time(), 0
    while fleet.postgres.rows("SELECT 1 FROM sitecrawler_sites WHERE next_run_at <= now() LIMIT 1"):
        assert all(worker.poll() is None for worker in workers), fleet.log
        children = [pid for worker in workers for pid in family(worker.pid)[1:]]
        peak = max([peak, *(kilobytes(pid, "status", "VmHWM") / 1024 for pid in children)])
        time.sleep(0.5)
    return time.time() - began, peak


def is_whole(site):
    titles = sorted(site["host"] + path for path in PATHS)
    return site["outcome"] == "finished" and query(site["snapshot"], "SELECT title FROM pages ORDER BY 1") == titles


def many_sites(fleet, workers):
    with small_sites() as (hosts, asked):
        fleet("add", *(f"http://{host}/" for host in hosts), "--delay", "0")
        wall, peak = finish_all(fleet, workers)
    own, children = map(sum, zip(*(cpu_seconds(worker.pid) for worker in workers), strict=True))
    sites = fleet.sites()
    whole = [host for host in hosts if is_whole(sites[host])]
    once = [
        host
        for host in whole
        if asked[host] == Counter(PATHS + SIDE_FILES) and query(sites[host]["snapshot"], "SELECT id FROM runs") == [1]
    ]
    shares = [log.read_text().count(": finished") for log in fleet.logs]
    print(f"{SITES:,} sites of {len(PATHS)} pages: {len(whole):,} whole, {len(once):,} of them crawled exactly once")
    print(f"The workers did {shares} in {wall:.0f} s, with {own:.0f} s of CPU and {children:.0f} s in their children")
    yield "Sites that were not crawled whole and exactly once", SITES - len(once)
    yield "Seconds of CPU for each site", (own + children) / SITES
    yield "MB of the largest child", peak


def large_file(fleet, workers):
    with generated_site(20_000) as seed:
        for concurrency in (16, 15):  # a change makes it due again
            fleet("add", seed, "--delay", "0", "--concurrency", concurrency)
            wall, _ = finish_all(fleet, workers)
    yield "Seconds for a job with nothing due, on a file of 20,000 pages", wall


def main():
    postgres = Postgres(find_postgres())
    with scratch() as folder:
        crawls = Crawls(folder)
        try:
            fleet = Fleet(crawls, postgres)
            fleet("init")
            workers = [fleet.worker(*OPTIONS) for _ in range(3)]
            yield from many_sites(fleet, workers)
            yield from large_file(fleet, workers)
        finally:
            crawls.close()
            postgres.close()
