"""Search over 100,000 pages: the index, single queries, an update, and the server under load during a crawl."""

import json
import random
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from sitecrawler.search import Searcher
from tests.benchmarks.generated import crawled, generated_site, some_words
from tests.benchmarks.measure import running, scratch
from tests.harness import free_port, is_listening, query, wait_until

PAGES, RATE, SECONDS = 100_000, 50, 60


def queries(count):
    """Words as common as in the pages: one to three keywords, or a question of 8 to 20 words, in either language."""
    source = random.Random(count)
    for number in range(count):
        is_question, is_japanese = number % 4 < 2, number % 2
        words = some_words(source, is_japanese, source.randint(8, 20) if is_question else source.randint(1, 3))
        if is_japanese:
            yield "".join(words) if is_question else " ".join(word[:2] for word in words)
        else:
            yield " ".join(words)


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def index_and_queries(db):
    searcher = Searcher([db])
    yield "Seconds to build the index", timed(searcher.refresh, True)
    yield "MB of the index", searcher.index_path.stat().st_size / 2**20
    milliseconds = [1000 * timed(searcher.search, one) for one in queries(1000)]
    yield "Milliseconds for the median query", median(milliseconds)
    yield "Milliseconds within which 95% of queries end", quantiles(milliseconds, n=20)[-1]
    for count in (100, 1000):
        query(db, "UPDATE meta SET value = value + ? WHERE key = 'revision'", PAGES)
        revision = "(SELECT value FROM meta WHERE key = 'revision') - rowid"
        query(db, f"UPDATE contents SET revision = {revision} WHERE id % ? = 0", PAGES // count)
        yield f"Seconds to update {count:,} pages", timed(searcher.refresh)
    query(db, "DELETE FROM contents WHERE id = (SELECT max(id) FROM contents)")
    query(db, "UPDATE resources SET digest = NULL, etag = NULL WHERE id NOT IN (SELECT id FROM contents)")
    query(db, "UPDATE meta SET value = value + 1 WHERE key = 'revision'")
    yield "Seconds to erase a removed page", timed(searcher.refresh)


def under_load(db):
    """A crawl adds another site's pages to the same file, at 20 a second."""
    port, program, opener = free_port(), (sys.executable, "-m", "sitecrawler"), build_opener(ProxyHandler({}))

    def ask(number, text):
        time.sleep(max(began + number / RATE - time.perf_counter(), 0))
        with opener.open(f"http://127.0.0.1:{port}/api/search?{urlencode({'q': text})}", timeout=30) as answer:
            json.load(answer)  # any error ends the benchmark
        return time.perf_counter() - began - number / RATE

    with generated_site(PAGES) as seed, running(*program, "serve", db, "--port", port):
        wait_until(lambda: is_listening(port))
        with running(*program, "crawl", seed, "--db", db, "--delay=0.05", "-q"), ThreadPoolExecutor(32) as pool:
            began = time.perf_counter()
            seconds = list(pool.map(ask, range(RATE * SECONDS), queries(RATE * SECONDS)))
    yield (
        f"Queries a second that `serve` answers during a crawl, of {RATE} sent",
        len(seconds) / (SECONDS + seconds[-1]),
    )


def main():
    with scratch() as folder:
        db = folder / "site.db"
        shutil.copy(crawled(PAGES).db, db)
        yield from index_and_queries(db)
        yield from under_load(db)
