import os
import signal
import sqlite3
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from tests.harness import descendants, query, wait_until
from tests.server import SLACK, page

DELAY, PAGES = 0.5, 10


def test_fleet_survives_a_kill_a_freeze_and_a_postgresql_restart(serve, fleet):
    home = page(*(f"/{n}" for n in range(PAGES - 1)))
    sites = [serve({"/": home, "/robots.txt": None, "/sitemap.xml": None}, page()) for _ in range(30)]
    fleet("add", *(site.url for site in sites), "--delay", DELAY)
    killed, frozen, _ = workers = [fleet.worker("--jobs", "3", "--slice", "4", "--failover", "12") for _ in range(3)]
    history = defaultdict(list)  # each site's published snapshots, with what they hold

    def look():
        found = fleet.sites()
        for host, site in found.items():
            if site["snapshot"] and site["snapshot"] not in [name for name, _ in history[host]]:
                with suppress(sqlite3.OperationalError):  # pruned already
                    history[host].append((site["snapshot"], set(query(site["snapshot"], "SELECT url FROM pages"))))
        return found

    def until(condition):
        return wait_until(lambda: condition(look()), 400, pause=0.2)

    def held_by(worker, found):
        return {host: site["job"] for host, site in found.items() if f"{site['worker']}".endswith(f":{worker.pid}")}

    def crawling(worker, found):
        held = held_by(worker, found)
        return held if any(site.host in held and site.paths for site in sites) else None

    until(lambda found: all(crawling(worker, found) for worker in workers))
    killed.kill()
    family = [frozen.pid, *descendants(frozen.pid)[1:]]  # one child runs on, with its worker frozen
    for pid in family:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGSTOP)
    try:
        held = held_by(frozen, look())
        assert held
        until(lambda found: all(found[host]["job"] > job and found[host]["snapshot"] for host, job in held.items()))
    finally:
        for pid in family:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)
    wait_until(lambda: "handed on" in fleet.logs[1].read_text())
    until(lambda found: crawling(frozen, found))
    fleet.postgres.stop()
    fleet.postgres.start()
    until(lambda found: all(site["outcome"] == "finished" for site in found.values()))

    for site in sites:
        names, contents = zip(*history[site.host], strict=True)
        assert len(contents[-1]) == PAGES
        assert [Path(name).name for name in names] == sorted(Path(name).name for name in names)
        assert all(earlier <= later for earlier, later in pairwise(contents))
        assert min(site.gaps) > DELAY * SLACK
    assert "Traceback" not in fleet.log
