"""What counts as a change, and the versions that show it."""

import pytest

from tests.harness import path_of
from tests.server import Reply, page, plain, prose, redirect, tagged

NOINDEX, NOARCHIVE = (f'<meta name="robots" content="{word}">' for word in ("noindex", "noarchive"))
DAY = 86400


def article(*paragraphs, menu="Home", title="Title", head=""):
    main = "".join(f"<p>{text}</p>" for text in (prose("start"), *paragraphs))
    return page(title=title, head=head).replace("<p></p>", f'<nav><a href="/">{menu}</a></nav><main>{main}</main>')


def what(crawl):
    return crawl.urls("change, what", "run = (SELECT max(id) FROM runs)", "changes")


def edits(crawl):
    """The lines that each diff adds and removes, by run."""
    found = crawl.json("changes", "--since", "0", "--diff")
    diffs = {row["run"]: row["diff"].split("\n")[2:] for row in found if row["diff"]}
    return {run: [line for line in lines if line[0] in "+-"] for run, lines in diffs.items()}


def test_a_change_is_a_change_of_content_and_says_what_changed(serve, crawl):
    versions = {
        "/furniture": (article(), article(menu="Sale")),
        "/token": (article('<a href="//x.test/?nonce=1">a</a>'), article('<a href="//x.test/?nonce=2">a</a>')),
        "/figure": (article("980 yen"), article("990 yen")),
        "/links": (article('<a href="//x.test/1">a</a>'), article('<a href="//x.test/2">a</a>')),
        "/several": (article(), article("More", title="New", head='<meta name="description" content="D">')),
        "/canonical": (article(), article(head='<link rel="canonical" href="/figure">')),
        "/noindex": (article(), article(head=NOINDEX)),
        "/gone": (article(), Reply(status=404)),
        "/moved": (article(), redirect("/")),
        "/blocked": (article(), article()),
    }
    site = serve({"/": page(*versions)} | {path: both[0] for path, both in versions.items()})
    crawl(site)
    before = crawl.pages("changed_at")
    site.pages |= {path: both[1] for path, both in versions.items()}
    site.pages["/robots.txt"] = plain("User-agent: *\nDisallow: /blocked")
    crawl(site, refresh="all")
    assert what(crawl) == {
        "/figure": ("changed", "text"),
        "/links": ("changed", "links"),
        "/several": ("changed", "title,description,text"),
        "/canonical": ("changed", "canonical"),
        "/noindex": ("removed", "noindex"),
        "/gone": ("removed", "gone"),
        "/moved": ("moved", None),
        "/blocked": ("removed", "robots_txt"),
    }
    assert {path for path, at in crawl.pages("changed_at").items() if at == before[path]} == {
        "/",
        "/furniture",
        "/token",
    }
    assert crawl.pages("text")["/furniture"].startswith("Sale\n")
    assert crawl.json("search", "Sale")["total"] == 0
    assert "(text)\n" in (shown := crawl.ask("changes", "--diff"))
    assert "    -980 yen\n    +990 yen\n" in shown


def test_changing_furniture_does_not_hasten_revisits(sim):
    site = sim.site({"/": page("/furniture", "/still", "/content")})
    for day in range(4):
        site.pages |= {"/furniture": article(menu=f"Day {day}"), "/still": article(), "/content": article(day)}
        sim(site, refresh="all")
        sim.age(DAY)
    waits = sim.urls("round((julianday(due_at) - julianday(fetched_at)) * 24)")
    assert waits["/furniture"] == waits["/still"] > waits["/content"]


def test_every_diff_outlasts_later_edits_and_a_time_away(sim):
    site = sim.site({"/": page("/a")})
    for answer in (article("one"), article("two"), article("three"), Reply(status=404), article("4"), article("5")):
        site.pages["/a"] = answer
        sim(site, refresh="all")
    assert edits(sim) == {2: ["-one", "+two"], 3: ["-two", "+three"], 6: ["-4", "+5"]}


def test_versions_take_the_room_of_their_edits_and_expire(sim):
    site = sim.site()
    long = [prose(number) for number in range(1000)]
    for edit in range(3):
        site.pages["/"] = article(*long[:500], edit, *long[500:])
        sim(site)
        sim.age(10 * DAY)
    sizes = sim.sql("SELECT length(packed) FROM versions")
    assert len(sizes) == 2 and max(sizes) < 200
    for _ in range(2):  # one run alone does not trust its clock
        sim(site, keep_history="15d")
    assert edits(sim) == {3: ["-1", "+2"]}
    assert sim.sql("SELECT count(*) FROM versions") == [1]


@pytest.mark.parametrize(
    "later",
    [
        [article("Third", head=NOINDEX)],
        [article("Third", head=NOARCHIVE)],
        [Reply(article("Second"), headers={"ETag": '"1"', "X-Robots-Tag": "noarchive"})],
        [Reply(article("Second"), headers={"ETag": '"1"', "X-Robots-Tag": "noindex"})],
        [Reply(status=404), article("Third", head=NOARCHIVE)],
        [redirect("/"), article("Third", head=NOINDEX)],
    ],
)
def test_versions_are_erased_with_a_page_that_may_not_be_kept(sim, later):
    site = sim.site({"/": page("/a")})
    for answer in (article("First"), tagged(article("Second"))):
        site.pages["/a"] = answer
        sim(site, refresh="all")
    assert edits(sim) == {2: ["-First", "+Second"]}
    for answer in later:
        site.pages["/a"] = answer
        sim(site, refresh="all")
    assert sim.sql("SELECT count(*) FROM versions") == [0]
    assert sim.pages("text, main_text").get("/a") in (None, (None, None))


def test_copies_stand_for_the_same_page_in_any_order(sim):
    def naming(path, *paragraphs, title="Title"):
        return article(*paragraphs, title=title, head=f'<link rel="canonical" href="{path}">')

    pages = {
        "/a": article("Tea"),
        "/mirror/a": article("Tea", menu="Mirror"),
        "/a?print=1": naming("/a", "Tea", "Printed", title="Print"),
        "/b": article("Rice"),
        "/b/own": naming("/b/own", "Rice"),
        "/other-title": article("Tea", title="Other"),
        "/careless": naming("/", "Its own words"),
        "/names-a-dead-page": naming("/dead", "Its own too"),
        "/ring-1": naming("/ring-2", "One"),
        "/ring-2": naming("/ring-1", "Two"),
        "/photo-1": page(),
        "/photo-2": page(),
        **{f"/in-a-section-{n}": naming("/other-title", n, title=f"Part {n}") for n in range(5)},
    }
    for order in (list(pages), list(reversed(pages))):
        sim.db = sim.folder / f"{len(order[0])}.db"
        sim(sim.site({"/": page(*order), **pages}))
        copies = sim.urls("copy_of", "role = 'copy'", "pages")
        assert {path: path_of(url) for path, url in copies.items()} == {
            "/mirror/a": "/a",
            "/a?print=1": "/a",
            "/b": "/b/own",
        }
        assert sim.urls("role", "copy_of IS NOT NULL", "pages") == dict.fromkeys(copies, "copy")
