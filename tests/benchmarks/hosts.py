"""300 sites in one run at the default delay."""

from collections import defaultdict
from itertools import pairwise

from tests.benchmarks.generated import html
from tests.benchmarks.measure import measure_crawl, scratch
from tests.benchmarks.nginx import nginx

HOSTS, SECONDS = 300, 60


def main():
    addresses, arrivals = [f"127.0.{1 + n // 250}.{1 + n % 250}" for n in range(HOSTS)], defaultdict(list)
    with scratch() as folder, nginx(folder, "$host $msec", addresses) as (port, log):
        folder.chmod(0o755)
        (folder / "page").mkdir()
        for number in range(200):
            (folder / f"page/{number}").write_text(html(number, 200, 10))
        seeds = " ".join(f"http://{address}:{port}/page/0" for address in addresses)
        measure_crawl(folder, seed=seeds, delay=1, concurrency=1, max_time=SECONDS)
        for host, moment in map(str.split, log.read_text().splitlines()):
            arrivals[host].append(float(moment))
    moments = sorted(moment for some in arrivals.values() for moment in some)
    rate = (len(moments) - 2 * HOSTS) / (moments[-1] - moments[0])  # less robots.txt and the sitemap
    shortest = min(b - a for some in arrivals.values() for a, b in pairwise(some))
    assert len(arrivals) == HOSTS
    yield "Pages a second from 300 sites, at the default delay", rate
    yield "The shortest gap between two requests to one site, in seconds", shortest
