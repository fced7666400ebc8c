import sqlite3

import pytest

from sitecrawler.families.paging import first_page
from sitecrawler.families.templates import template_of, templates_shared
from sitecrawler.revisits.intervals import History, RevisitPolicy, Signals
from sitecrawler.units import DAY

SITE = "http://a.test"


def shared(*paths):
    *earlier, newest = (template_of(SITE + path) for path in paths)
    return templates_shared(newest, earlier)


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("/{}?op=source", "/*?op=source"),
        ("/w.php?mode=3&title={}", "/w.php?mode=3&title=*"),
        ("/2026/01/{}/feed", "/*/*/*/feed"),
        ("/wiki/%E3%83%88%E3%83%BC%E3%82%AF:{}", "/wiki/トーク:*"),
        ("/docs/{}.txt", "/docs/*.txt"),
        ("/a[1]/{}?x", "/a[1]/*?x"),
        ("?p={}", "/?p=*"),
        ("/board/1/{}", "/board/1/*"),
    ],
)
def test_a_template_opens_only_what_varies(pattern, name):
    paths = [pattern.format(word) for word in ("tea", "rice", "miso", "soba")]
    (template,) = shared(*paths)
    assert template.name == name
    assert not shared(*paths[:3])
    assert sqlite3.connect(":memory:").execute("SELECT ? GLOB ?", (SITE + paths[0], template.glob)).fetchone() == (1,)


def test_a_few_actions_do_not_stand_for_all():
    paths = [f"/w?action={action}&title=t{n}" for n in range(9) for action in ("edit", "history", "info")]
    assert [template.name for template in shared(*paths)] == ["/w?action=info&title=*"]


@pytest.mark.parametrize(
    ("one", "other", "is_same_list"),
    [
        ("", "/page/2", True),
        ("/tag/tea", "/tag/tea/page/13", True),
        ("/list?cat=1", "/list?cat=1&page=2", True),
        ("/list?sort=a", "/list?page=2&sort=a", True),
        ("/news/index.html", "/news/index_2.html", True),
        ("/tag/tea", "/tag/rice/page/2", False),
    ],
)
def test_the_pages_of_one_list(one, other, is_same_list):
    assert (first_page(SITE + one) == first_page(SITE + other)) == is_same_list


QUIET, BUSY, SEEN_ONCE = History(40, 0, 800 * DAY), History(40, 30, 40 * DAY), History(1, 0, DAY)


@pytest.mark.parametrize(
    ("history", "signals", "least", "most"),
    [
        (SEEN_ONCE, Signals(), 1, 2),
        (SEEN_ONCE, Signals(age=DAY), 1, 3),
        (SEEN_ONCE, Signals(age=1000 * DAY), 30, 30),
        (SEEN_ONCE, Signals(family=QUIET), 10, 20),
        (SEEN_ONCE, Signals(age=DAY, family=QUIET), 1, 3),
        (History(2, 0, 4 * DAY), Signals(age=4 * DAY, family=QUIET), 10, 20),
        (History(2, 0, 4 * DAY), Signals(age=4 * DAY, family=BUSY), 1, 4),
        (SEEN_ONCE, Signals(age=1000 * DAY, family=BUSY), 1, 2),
        (History(1, 1, DAY), Signals(age=1000 * DAY, family=QUIET), 0, 1),
        (SEEN_ONCE, Signals(family=QUIET, is_listing=True), 6, 6),
        (SEEN_ONCE, Signals(is_listing=True, gives_little=True), 30, 30),
        (History(), Signals(age=1000 * DAY, spread=0), 2, 3),
    ],
)
def test_days_until_a_revisit(history, signals, least, most):
    assert least <= RevisitPolicy().revisit(history, signals) / DAY <= most
