"""The cost of a rendered page, and whether memory stays level over 300 of them."""

import time
from pathlib import Path
from statistics import median

from tests.benchmarks.measure import family, kilobytes, scratch
from tests.harness import Crawls
from tests.server import Reply, Site, page, prose

PAGES = 300
SCRIPT = "fetch('/text' + location.pathname).then(r => r.text()).then(text => document.body.append(text))"


def answer(hit):
    if hit.path.startswith("/text/"):
        return prose(hit.path, 500)
    return page(f"/{min(int(hit.path[1:]) + 1, PAGES)}", head='<script defer src="/app.js"></script>')


def busy_seconds():
    """Of the whole machine, because nobody waits for most of Chromium's processes."""
    user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
    return (user + nice + system) / 100


def main():
    site = Site({"/robots.txt": None, "/app.js": Reply(SCRIPT, type="text/javascript")}, answer)
    with scratch() as folder:
        crawls, samples, began, busy = Crawls(folder), [], time.time(), busy_seconds()
        process = crawls.start(site.url + "/1", "-L", "WARNING", render="always", sitemaps="off")
        while process.poll() is None:
            samples.append(sum(kilobytes(pid, "smaps_rollup", "Pss") for pid in family(process.pid)) / 1024)
            time.sleep(1)
        wall, cpu = time.time() - began, busy_seconds() - busy
        (rendered,) = crawls.sql("SELECT count(*) FROM pages WHERE length(text) > 3000")
    site.close()
    fifth = len(samples) // 5
    levels = [median(samples[n * fifth : (n + 1) * fifth]) for n in range(5)]
    assert rendered == PAGES
    yield "Seconds for a rendered page", wall / PAGES
    yield "Its seconds of CPU", cpu / PAGES
    yield "MB in all processes, in the last fifth of the run", levels[-1]
    yield "That as a multiple of the second fifth's", levels[-1] / levels[1]
