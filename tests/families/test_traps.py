import itertools
import random
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from tests.server import Reply, page, prose


def months(hit):
    year, month = map(int, hit.path.split("/")[2:4])
    if hit.path.count("/") == 4:
        return page(f"/cal/{year}/{month}", title=f"{year}年{month}月の予定", text="予定はありません")
    near = [f"/cal/{n // 12}/{n % 12 + 1}" for n in (year * 12 + month - 2, year * 12 + month)]
    days = "".join(f'<a href="/cal/{year}/{month}/{day}">{day}</a> ' for day in range(1, 29))
    return page(*near, title=f"{year}年{month}月", text=days)


def days(hit):
    day = date.fromisoformat(hit.path[-10:])
    return page(*(f"/events?date={day + timedelta(step)}" for step in (-1, 1)), text=f"No events on {day:%A %d %B %Y}")


def weekly(hit):
    lesson = ("Yoga", "Judo", "Closed", "Tennis", "Judo", "Swimming", "Closed")[
        date.fromisoformat(hit.path[-10:]).weekday()
    ]
    return days(hit).replace("No events", lesson)


def pager(hit):
    now = int(hit.path.partition("=")[2])
    near = "".join(f'<a href="/found?page={n}">{n}</a> ' for n in range(max(now - 4, 1), now + 5))
    return page(text=f"Showing {now * 20 - 19} to {now * 20} of 0 results. {near}")


def printable_months(hit):
    year = int(hit.path.partition("=")[2][:4])
    return page(f"/plan?month={year + 1}-01", text=f'No plans. <a href="http://files.test/{year}-01.pdf">Print</a>')


def filters(hit):
    chosen = dict(parse_qsl(urlsplit(hit.path).query))
    links = [f"/shop?{urlencode(chosen | {name: value})}" for name in "abcdef" for value in "wxyz"]
    items = random.Random(hit.path).sample(range(20), 5)
    return page(*links, text="".join(f"<p>{prose(item, 5)}</p>" for item in items))


def sessions(hit, serial=itertools.count(10**9)):  # noqa: B008
    token = next(serial)
    return page(*(f"/board/{name}?visit={token:x}" for name in "abcde"), text=prose(urlsplit(hit.path).path))


def repeats(hit):
    return page("faq/", text="Help")


@pytest.mark.parametrize(
    ("start", "trap", "most"),
    [
        ("/cal/2026/1", months, 300),
        ("/events?date=2026-01-01", days, 300),
        ("/events?date=2026-01-01", weekly, 300),
        ("/found?page=1", pager, 100),
        ("/plan?month=2026-01", printable_months, 100),
        ("/shop", filters, 300),
        ("/board/a", sessions, 300),
        ("/help/", repeats, 15),
    ],
)
def test_a_trap_ends_by_itself_stays_ended_and_spares_the_rest(sim, start, trap, most):
    story = {f"/story{n}": page(f"/story{min(n + 1, 9)}", text=prose(n)) for n in range(10)}
    site = sim.site({"/": page(start, "/story0"), "/robots.txt": None, **story}, trap)
    sim(site, sitemaps="off", max_pages=1000)
    assert len(site.paths) - 11 <= most
    assert set(story) < set(sim.pages())
    asked = set(site.paths)
    site.log.clear()
    sim(site, sitemaps="off", max_pages=1000)
    assert set(site.paths) <= asked
    assert len(site.paths) <= 11  # the seed, and a few of the pages that are alike, since they may be notices


def test_a_trap_is_named_and_can_be_overridden(serve, crawl):
    site = serve({"/": page("/events?date=2026-01-01"), "/robots.txt": None}, days)
    assert "/events?date" in crawl(site, sitemaps="off")
    assert "trap" in crawl.urls("reason").values()
    crawl(site, sitemaps="off", allow_trap="/events", max_pages=200)
    assert crawl.outcomes == ["finished", "budget"]


@pytest.mark.parametrize(
    "content",
    [
        lambda n: prose(n),
        lambda n: "".join(f"<tr><td>{x}<td>{x * 7 % 1000}.5" for x in random.Random(n).sample(range(10**5), 20)),
        lambda n: "".join(random.Random(n).choices("日本語の本文を書きます。", k=80)),
    ],
    ids=["prose", "tables", "japanese"],
)
def test_long_real_pagination_is_no_trap(sim, content):
    pages = {
        f"/list?page={n}&s0rt=a": page(f"/list?page={n + 1}&s0rt=a", text=f"<table>{content(n)}") for n in range(500)
    }
    sim(sim.site({"/": page("/list?page=0&s0rt=a"), **pages}))
    assert len(sim.pages()) == 501


DISHES = ["カレー", "焼きそば", "親子丼", "肉じゃが", "唐揚げ", "うどん", "天ぷら", "コロッケ", "刺身", "おでん"]


@pytest.mark.parametrize(
    "content",
    [
        lambda n: f'<img src="/blank.gif" data-src="/photos/{n}.jpg" alt="photo">',
        lambda n: f'<video src="/clip.php?id={n}"></video>',
        lambda n: f'<a href="/scans/{n}.jpg">Full size</a>',
        lambda n: f"今日のお昼は{random.Random(n).choice(DISHES)}でした。",
        lambda n: "<table><tr>" + "".join(f"<td>{k}" for k in random.Random(n).sample(range(1, 10), 4)) + "</table>",
    ],
    ids=["lazy images", "videos", "files", "diary", "small numbers"],
)
def test_a_chain_of_pages_with_few_words_is_no_trap(sim, content):
    paths = [f"/log/{date(2020, 1, 1) + timedelta(n)}" for n in range(120)]
    pages = {path: page(*paths[n + 1 : n + 2], title=path[5:], text=content(n)) for n, path in enumerate(paths)}
    sim(sim.site({"/": page(paths[0]), **pages}))
    assert len(sim.pages()) == 121


def test_a_page_under_equal_folders_is_no_trap(sim):
    folders = ["/src/", "/src/src/", "/src/src/src/", "/src/src/src/main"]
    pages = {path: page(*folders[n + 1 : n + 2], title=f"Index of {path}") for n, path in enumerate(folders)}
    sim(sim.site({"/": page(folders[0]), **pages}))
    assert len(sim.pages()) == 5


def test_a_trap_is_sampled_again_and_opens_when_it_has_news(sim):
    site = sim.site({"/": page("/events?date=2026-01-01"), "/robots.txt": None}, days)
    sim(site, sitemaps="off")
    site.fallback = lambda hit: days(hit).replace("No events", prose(hit.path))
    sim.age(8 * 86400)
    sim(site, sitemaps="off", max_pages=300)
    assert sim.outcomes == ["finished", "budget"]


def test_a_catalogue_of_thin_pages_is_no_trap(sim):
    lists = {f"/list/{n}": page(*(f"/item/{n * 100 + k}" for k in range(100))) for n in range(6)}
    site = sim.site({"/": page(*lists), **lists}, lambda hit: page("/", title=f"Item {hit.path[6:]}", text="In stock"))
    sim(site, sitemaps="off", concurrency=4)
    assert len(sim.pages()) == 607


@pytest.mark.parametrize(("delay", "floor"), [(0.1, 0), (0, 0.1)])
def test_search_results_come_last_and_at_a_humans_pace(serve, crawl, delay, floor):
    site = serve({"/": page("/search?q=a", "/data.csv", "/a"), "/a": page("/b")}, page())
    crawl(site, "-s", f"DOWNLOAD_DELAY={floor}", delay=delay, sitemaps="off")
    assert site.paths == ["/", "/a", "/b", "/search?q=a", "/data.csv"]
    assert min(site.gaps[-2:]) > 0.45


def test_a_family_that_proves_slow_goes_behind_the_rest(sim):
    slow, quick = [f"/report/{n}" for n in range(5)], [f"/page/{n}" for n in range(5)]
    site = sim.site({"/": page(*slow, *quick), **dict.fromkeys(slow, Reply(page(), wait=0.6))}, page())
    sim(site, sitemaps="off")
    assert site.paths == ["/", *slow[:3], *quick, *slow[3:]]


def test_a_chain_of_daily_measurements_is_no_trap(sim):
    def table(n):
        chance = random.Random(n)
        return "<table>" + "".join(f"<tr><td>{hour}:00<td>{chance.randrange(100, 200) / 10}" for hour in range(24))

    paths = [f"/weather/{date(2020, 1, 1) + timedelta(n)}" for n in range(400)]
    pages = {path: page(*paths[n + 1 : n + 2], text=table(n) + "</table>") for n, path in enumerate(paths)}
    sim(sim.site({"/": page(paths[0]), **pages}))
    assert len(sim.pages()) == 401
