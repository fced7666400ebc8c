"""A year of daily crawls of a site of steady size, on a shifted clock. Then `health` over 1,000 hosts."""

import random
import shutil
import sys
import time

from sitecrawler.units import DAY
from tests.benchmarks.generated import html
from tests.benchmarks.measure import crawl_on_day, measure, measure_crawl, scratch
from tests.benchmarks.nginx import nginx
from tests.server import Site, page, prose

PAGES, RUNS, HISTORY, HOSTS = 30, 365, 90, 1000
FULL = HISTORY + PAGES + 1  # until then the first day's pages, which have no past, are still in the history


def site_on(day):
    """Each day one page is added, one deleted and some edited, and every advertising link is new."""
    chance, paths = random.Random(day), {n: "/" + prose(n, 2).replace(" ", "-") for n in range(day, day + PAGES)}

    def article(number):
        ads = "".join(f'<a href="http://ad{chance.randrange(5000)}.test/?c={chance.random()}">Ad</a>' for _ in range(5))
        text = f"{prose(number, 300)} Edition {(day + number) // 10}."
        return f'<title>{number}</title><nav><a href="/">Home</a></nav><main><p>{text}</main><aside>{ads}</aside>'

    return {"/": page(*paths.values()), **{path: article(number) for number, path in paths.items()}}


def growth_in_a_year():
    site, sizes, began = Site(), [], time.time()
    with scratch() as folder:
        for day in range(RUNS):
            site.pages = site_on(day)
            crawl_on_day(began + day * DAY, site.url, folder / "site.db", "--refresh=all")
            sizes.append((folder / "site.db").stat().st_size // 1024)
    site.close()
    growth = max(sizes[FULL:]) / sizes[FULL] - 1
    print(*(f"day {day + 1}: {sizes[day]:,} KB" for day in (0, HISTORY, FULL, 180, 270, RUNS - 1)), sep=", ")
    yield "The file's growth in the rest of the year once its history is full, in %", 100 * growth


def health_of_many():
    addresses = [f"127.0.{1 + n // 250}.{1 + n % 250}" for n in range(HOSTS)]
    with scratch() as folder, nginx(folder, "$host", addresses) as (port, _):
        folder.chmod(0o755)
        (folder / "page").mkdir()
        for number in range(20):
            (folder / f"page/{number}").write_text(html(number, 20, 10))
        seeds = [f"http://{address}:{port}/page/0" for address in addresses]
        measure_crawl(folder, seed=" ".join(seeds))
        (many := folder / "many").mkdir()
        measure_crawl(many, seed=seeds[0])
        for number in range(1, HOSTS):
            shutil.copy(many / "site.db", many / f"{number}.db")
        command = sys.executable, "-m", "sitecrawler", "health"
        one, all = (measure(*command, db, folder=folder) for db in ("site.db", many))
    yield "Seconds for `health` over 1,000 hosts in one file", one.wall
    yield "Seconds for `health` over 1,000 files", all.wall


def main():
    yield from health_of_many()
    yield from growth_in_a_year()
