"""Four real sites, each crawled by us, stock Scrapy, Crawlee and wget2."""

import os
import shutil
import sys
from pathlib import Path
from statistics import geometric_mean

from tests.benchmarks.measure import measure, measure_crawl, scratch
from tests.benchmarks.nginx import nginx
from tests.harness import ROOT

SITES = {
    "postgresql-doc-15": "/usr/share/doc/postgresql-doc-15/html",
    "python3.11-doc": "/usr/share/doc/python3.11/html",
    "apache2-doc": "/usr/share/doc/apache2-doc/manual",
    "sqlite3-doc": "/usr/share/doc/sqlite3",
}
ROUNDS = int(os.environ.get("ROUNDS", 3))
CRAWLEE_PYTHON = ROOT / ".venv/crawlee/bin/python"  # apart, since Scrapy would load its pydantic
WGET2 = ["wget2", "--no-config", "-q", "-r", "-l", "0", "--max-threads=16", "--follow-tags=a/href", "--delete-after"]
CRAWLERS = {
    "sitecrawler": lambda url, folder: measure_crawl(folder, seed=url),
    "Scrapy": lambda url, folder: measure(sys.executable, "-m", "tests.benchmarks.peer_scrapy", url, folder=folder),
    "Crawlee": lambda url, folder: measure(CRAWLEE_PYTHON, "-m", "tests.benchmarks.peer_crawlee", url, folder=folder),
    "wget2": lambda url, folder: measure(*WGET2, url, folder=folder, statuses=(0, 8)),  # 8: a link was broken
}


def crawl_once(crawl, url, log):
    log.write_text("")
    with scratch() as folder:
        cost = crawl(url, folder)
    return cost, {line.split(" ", 2)[2] for line in log.read_text().splitlines() if line.startswith("200 text/html")}


def main():
    if not shutil.which("wget2") or not all(Path(root).exists() for root in SITES.values()):
        sys.exit(f"First: apt install nginx-light wget2 {' '.join(SITES)}")
    cpu, unfair = {name: [] for name in CRAWLERS}, 0
    print(f"{'':<18}{'':<12}{'pages':>6}{'CPU s':>8}{'wall s':>8}{'MB':>6}   (the median of {ROUNDS} runs)")
    for site, root in SITES.items():
        with nginx(root, "$status $sent_http_content_type $uri") as (port, log):
            url = f"http://127.0.0.1:{port}/"
            rounds = [{name: crawl_once(crawl, url, log) for name, crawl in CRAWLERS.items()} for _ in range(ROUNDS)]
        for name in CRAWLERS:
            cost, pages = sorted((one[name] for one in rounds), key=lambda run: run[0].cpu)[ROUNDS // 2]
            cpu[name].append(cost.cpu)
            odd = pages ^ rounds[0]["sitecrawler"][1]
            unfair += len(odd)
            note = f"   differs in {len(odd)}, such as {min(odd)}" if odd else ""
            print(f"{site:<18}{name:<12}{len(pages):>6}{cost.cpu:>8.2f}{cost.wall:>8.2f}{cost.megabytes:>6.0f}{note}")
    means = {name: geometric_mean(seconds) for name, seconds in cpu.items()}
    for peer in ("Scrapy", "Crawlee"):
        yield f"Our CPU time, in % of {peer}'s", 100 * means["sitecrawler"] / means[peer]
    yield "Pages that not every crawler fetched", unfair
