"""A crawl of a hostile site, stopped again and again, must end with the database of an undisturbed one."""

import gzip
import os
import random
import signal
import sqlite3
import time
from collections import Counter
from contextlib import closing

from tests.benchmarks.measure import scratch
from tests.harness import Crawls, path_of, wait_until
from tests.server import Raw, Reply, Site, page, plain, prose, redirect

# All but times, history, and which of several pages a URL was first seen on.
LASTING = (
    "SELECT url, fetch_url, kind, state, reason, status, depth, redirect_to, bytes, truncated, noindex FROM urls",
    "SELECT url, title, description, canonical, text, main_text, role FROM pages",
    "SELECT * FROM links",
)
TROUBLES = (
    Raw(),
    Raw([b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9999\r\n\r\n<title>Half"]),
    Reply(wait=60),
    Reply(status=429, headers={"Retry-After": "0.2"}),
    Reply(status=500),
    Reply(status=502),
    Reply("<title>Wait", status=202),
    Reply("<title>Part", status=206),
    Reply(b"<title>Packed", headers={"Content-Encoding": "unknown"}),
    Reply(gzip.compress(page(text=prose("cut", 300)).encode())[:400], headers={"Content-Encoding": "gzip"}),
)
OUTAGES = (Reply(page("/status", title="Back soon")), Reply(status=503), Reply(""), redirect("/login", 302))
_COPIES = "SELECT url, title, text FROM pages"
STOPS = (signal.SIGKILL,) * 3 + (signal.SIGTERM, signal.SIGHUP)


def healthy(hit, size):
    if not hit.path.startswith("/n/"):
        return plain("User-agent: *\nDisallow: /n/*77$") if hit.path == "/robots.txt" else Reply(status=404)
    number = int(hit.path[3:])
    source = random.Random(number)
    targets = [*range(3 * number + 1, min(3 * number + 4, size)), *source.sample(range(size), 3)]
    if number % 19 == 18:
        return redirect(f"/n/{targets[0]}") if number % 2 else Reply(status=410)
    head = '<meta name="robots" content="noindex">' * (number % 23 == 22)
    return page(*(f"/n/{target}" for target in targets), title=number, text=prose(number), head=head)


def end_back_off(path):
    """A URL that has failed in two runs waits for hours."""
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE resources SET ready_at = 0, due_at = 0 WHERE state = 'failed'")


def still_whole(crawls, earlier, true_pages):
    """Checks that no stored page is lost or spoilt, and returns them."""
    now = set(crawls.sql(_COPIES))
    assert earlier <= now <= true_pages, (earlier - now, now - true_pages)
    return now


def soak(folder, kills, size, seed=0):
    """Returns the undisturbed crawl's rows, the disturbed one's, and how its runs ended."""
    chance, options = random.Random(seed), ("-s", "DOWNLOAD_TIMEOUT=2", "-L", "ERROR")
    site, calm, rough = Site(fallback=lambda hit: healthy(hit, size)), Crawls(folder), Crawls(folder)
    calm.db, start = folder / "calm.db", site.url + "/n/0"

    def hostile(hit):
        is_troubled = random.Random(f"{seed} {hit.path} {asked[hit.path]}").random() < 0.1
        asked[hit.path] += 1
        trouble = TROUBLES[asked.total() % len(TROUBLES)]
        return trouble if is_troubled and hit.path.startswith("/n/") else healthy(hit, size)

    def stop_after(requests, **arguments):
        goal, process = len(site.log) + requests, rough.start(start, *options, concurrency=8, **arguments)
        wait_until(lambda: len(site.log) > goal or process.poll() is not None)
        time.sleep(chance.uniform(0, 0.01))
        if process.poll() is None:
            os.killpg(process.pid, chance.choice(STOPS))
        process.communicate()

    try:
        calm(start, *options, concurrency=8)
        asked, site.fallback = Counter(), hostile
        pages, kept = set(calm.sql(_COPIES)), set()
        for number in range(kills):
            site.fallback = hostile
            stop_after(chance.randrange(size // kills))
            kept = still_whole(rough, kept, pages)
            if number % 5 == 4:  # the outage meets only stored pages, since a new page has no copy to spoil
                outage, part = OUTAGES[number // 5 % len(OUTAGES)], chance.choice([1, 3])
                struck = {path_of(url) for url, _, _ in sorted(kept)[::part]}
                site.fallback = lambda hit, day=outage, paths=struck: day if hit.path in paths else healthy(hit, size)
                stop_after(chance.randrange(1, 40), refresh="all")
                kept = still_whole(rough, kept, pages)
        site.fallback = hostile
        for _ in range(6):
            end_back_off(rough.db)
            rough.start(start, *options, concurrency=8, revisit_min=0.01).communicate()  # the seed may fail too
            if not rough.sql("SELECT 1 FROM urls WHERE state IN ('queued', 'failed') OR reason = 'doubted'"):
                break
        assert rough.sql("PRAGMA integrity_check") == ["ok"]
        return *([set(crawls.sql(sql)) for sql in LASTING] for crawls in (calm, rough)), Counter(rough.outcomes)
    finally:
        rough.close()
        site.close()


def main():
    with scratch() as folder:
        calm, rough, outcomes = soak(folder, kills=100, size=5000)
    print(f"Runs: {dict(outcomes)}")
    for name, expected, found in zip(("urls", "pages", "links"), calm, rough, strict=True):
        print(
            f"{name}: {len(expected):,} rows, {len(expected ^ found)} differ", *list(expected ^ found)[:6], sep="\n  "
        )
    yield "Rows that differ from an undisturbed crawl's", sum(len(a ^ b) for a, b in zip(calm, rough, strict=True))
