import pytest

from sitecrawler.revisits.intervals import History, RevisitPolicy, ready_time
from sitecrawler.units import DAY, HOUR
from tests.benchmarks.freshness import simulate
from tests.server import Reply, page, plain, prose, redirect


def test_97_percent_of_pages_stay_fresh_for_a_fifth_of_the_requests():
    fresh, cost = simulate(seed=0)
    assert fresh >= 0.97
    assert cost <= 0.2


def test_intervals_stay_within_their_bounds_and_a_page_due_soon_does_not_slip_a_day():
    revisit, busy, still = RevisitPolicy(2 * HOUR, 3 * DAY), History(), History()
    for _ in range(200):
        busy, still = busy.after(60, True), still.after(30 * DAY, False)
    assert (revisit.interval(busy), revisit.interval(still)) == (2 * HOUR, 3 * DAY)
    assert ready_time(fetched_at=600, due_at=600 + DAY) < DAY


def test_only_seeds_and_due_pages_are_asked_and_a_304_keeps_everything(serve, crawl):
    site = serve({"/": page("/a"), "/a": Reply(page("/", title="A"), headers={"ETag": '"1"', "Last-Modified": "then"})})
    crawl(site)
    crawl(site)
    assert site.paths == ["/", "/a", "/"]
    crawl.age(2 * DAY)
    crawl(site, "-o", "out.jsonl")
    assert '"status": 304, ' in (export := (crawl.folder / "out.jsonl").read_text())
    assert '"title": "A"' in export
    revisit = site.hits("/a")[1]
    assert (revisit.status, revisit.headers["If-Modified-Since"]) == (304, "then")
    assert crawl.pages()["/a"] == "A"
    assert len(crawl.sql("SELECT * FROM links")) == 2
    assert crawl.changes() == {}


def test_changes_are_judged_on_text_title_and_links(sim):
    after = {
        "/text": page(text="new"),
        "/title": page(title="New"),
        "/links": page("/added"),
        "/noise": page(head="<script>token=2</script><!-- 12:00 -->", text='<input type="hidden" value="2">'),
        "/moved": redirect("/text"),
        "/gone": Reply(status=410),
        "/hidden": page(head='<meta name="robots" content="noindex">'),
        "/broken": Reply(status=500),
        "/closed": Reply(status=403),
    }
    site = sim.site({"/": page(*after), **dict.fromkeys([*after, "/added"], page())})
    sim(site)
    site.pages |= after
    sim(site, refresh="all")
    assert sim.changes() == {
        **dict.fromkeys(["/text", "/title", "/links"], "changed"),
        **{"/added": "added", "/moved": "moved", "/gone": "removed", "/hidden": "removed"},
    }
    sim(site, refresh="all")
    assert sim.changes() == {"/closed": "removed"}
    assert "/broken" in sim.pages()


def test_an_outage_removes_nothing(serve, crawl):
    site = serve({"/": page("/a"), "/a": page()})
    crawl(site)
    site.close()
    crawl(site, refresh="all", status=1)
    assert set(crawl.pages()) == {"/", "/a"}


def test_under_a_budget_new_urls_and_revisits_take_turns(sim):
    old, new = [f"/old{n}" for n in range(10)], [f"/new{n}" for n in range(10)]
    site = sim.site({"/": page(*old)}, page())
    sim(site)
    site.pages["/"] = page(*old, *new)
    site.log.clear()
    sim(site, refresh="all", max_pages=9)
    assert (len(set(site.paths) & set(old)), len(set(site.paths) & set(new))) == (4, 4)


def test_changed_rules_apply_to_what_is_stored(sim):
    site = sim.site({"/robots.txt": plain("User-agent: *\nDisallow: /a"), "/": page("/a", "/b", "/c")}, page())
    sim(site, exclude="/c")
    site.pages["/robots.txt"] = plain("User-agent: *\nDisallow: /b")
    sim(site)
    assert sim.changes() == {"/a": "added", "/b": "removed", "/c": "added"}
    assert len(site.hits("/b")) == 1


@pytest.mark.parametrize(("days", "asked"), [(2, 1), (8, 2)])
def test_a_gone_page_is_rechecked_less_often(sim, days, asked):
    site = sim.site({"/": page("/gone")})
    sim(site)
    sim.age(days * DAY)
    sim(site)
    assert len(site.hits("/gone")) == asked


def test_a_first_crawl_that_is_resumed_asks_for_no_listing_again(sim):
    def shelf(name):
        books = "".join(f'<li><a href="/book/{name}/{n}">{prose(f"{name}{n}", 6)}</a>' for n in range(5))
        return f"<title>Shelf {name}</title><main><h1>Shelf {name}</h1><ul>{books}</ul></main>"

    site = sim.site({"/": page(*(f"/shelf/{name}" for name in "abcdef"))})
    site.pages |= {f"/shelf/{name}": shelf(name) for name in "abcdef"}
    site.fallback = lambda hit: (
        page("/shelf/" + hit.path.split("/")[2], text=prose(hit.path)) if "book" in hit.path else None
    )
    sim(site, max_pages=7)
    sim(site)
    assert len(sim.pages()) == 37
    assert {path for path in site.paths if site.paths.count(path) > 1} == {"/"}
