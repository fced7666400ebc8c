"""A site of any size, served from a process of its own: English and Japanese pages in a tree, with a menu."""

import asyncio
import atexit
import random
import sys
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from tests.benchmarks.measure import Cost, measure_crawl, running, scratch
from tests.harness import free_port, is_listening, query, wait_until

_source = random.Random(0)
_KANJI = [chr(code) for code in range(0x4E00, 0x5600)]
ENGLISH = ["network", *("".join(_source.choices("abcdefghiklmnoprstu", k=6)) for _ in range(20_000))]
JAPANESE = ["設定の", *("".join(_source.choices(_KANJI, k=2)) + _source.choice("のはをに。") for _ in range(20_000))]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(ENGLISH) + 1)))
_MENU = "".join(f'<li><a href="/page/{n}">Section {n}</a>' for n in range(10))
_FOLDERS = ExitStack()
atexit.register(_FOLDERS.close)


class Crawled(NamedTuple):
    db: Path
    cost: Cost
    idle: Cost  # of a second run, with nothing due


def some_words(source, is_japanese, count):
    return source.choices(JAPANESE if is_japanese else ENGLISH, cum_weights=_ZIPF, k=count)


def html(number, size, fan_out):
    source = random.Random(number)
    space = "" if number % 2 else " "
    title, *paragraphs = (space.join(some_words(source, number % 2, k)) for k in (4, 100, 100, 100))
    children = range(number * fan_out + 1, min((number + 1) * fan_out + 1, size))
    targets = [*children, *(source.randrange(number + 1) for _ in range(5)), *[-number] * (number % 100 == 99)]
    links = "".join(f'<li><a href="/page/{n}">Page {n}</a>' for n in targets)
    return f"<!doctype html><title>{title}</title><ul>{_MENU}</ul><p>{'<p>'.join(paragraphs)}<ul>{links}</ul>"


async def _serve(port, size, fan_out):
    async def answer(request):
        number = request.path.removeprefix("/page/")
        if not number.isdigit():
            return web.Response(status=404)
        return web.Response(text=html(int(number), size, fan_out), content_type="text/html")

    server = await asyncio.get_running_loop().create_server(web.Server(answer, access_log=None), "127.0.0.1", port)
    await server.serve_forever()


@contextmanager
def generated_site(size, fan_out=10):
    port = free_port()
    with running(sys.executable, "-m", __name__, port, size, fan_out):
        wait_until(lambda: is_listening(port))
        yield f"http://127.0.0.1:{port}/page/0"


@cache
def crawled(size):
    """Crawl a site of that size once for all the benchmarks of a run. Return the database and the cost."""
    folder = _FOLDERS.enter_context(scratch())
    with generated_site(size) as seed:
        cost = measure_crawl(folder, seed=seed)
        idle = measure_crawl(folder, seed=seed)
    assert query(folder / "site.db", "SELECT count(*) FROM pages")[0] >= size
    return Crawled(folder / "site.db", cost, idle)


if __name__ == "__main__":
    asyncio.run(_serve(*map(int, sys.argv[1:])))
