"""Answers that are held until other pages have been heard."""

import json
import random
from contextlib import suppress

import pytest

from sitecrawler.units import DAY
from tests import simulation
from tests.health.test_outages import NOINDEX, OUTAGES, PATHS, RAYS, healthy, leaf, stored
from tests.server import Reply, page, plain, prose, redirect

CHALLENGE = Reply(page(title="Wait"), headers={"cf-mitigated": "challenge"})
NOTICE = page(title="Back soon", text="This part is under maintenance.")
FORMS = {
    **{name: OUTAGES[name] for name in ("maintenance", "login", "challenge", "accepted", "empty")},
    "marked": lambda hit: CHALLENGE,
    "under its own title": lambda hit: page("/", title=hit.path, text="The database is not available."),
    "id in the title": lambda hit: page(title=f"Error {next(RAYS):x}a1", text="Something went wrong."),
    "a gate that keeps the name": lambda hit: redirect(f"/login{hit.path}", 302),
    "a queue": lambda hit: redirect(f"/login/{next(RAYS):x}", 302),
    "a session": lambda hit: redirect(f"/login;jsessionid={next(RAYS):x}", 302),
    "a loop": lambda hit: redirect(hit.path, 307),
    "a long error": lambda hit: page(title=hit.path, text="Error. " + prose("trace", 200)),
    "an id of letters": lambda hit: page(title="Error", text=f"Reference: {prose(next(RAYS), 1)}"),
    "503": lambda hit: Reply(status=503),
}


class Killed(Exception):
    pass


@pytest.mark.parametrize("seed", range(150))
def test_no_outage_spoils_a_page_however_the_run_ends(sim, monkeypatch, seed):
    chance = random.Random(seed)
    paths = [f"/{section}/{n}" for section in "abc" for n in range(chance.choice([2, 5, 15]))]
    good = healthy(paths)
    site = sim.site(dict(good), lambda hit: page(title="Log in") if hit.path.startswith("/login") else None)
    sim(site)
    before = sim.pages("title, text")
    part = chance.choice([["/", *paths], paths, [path for path in paths if "/b/" in path], paths[::5]])
    site.pages |= dict.fromkeys(part, FORMS[chance.choice(sorted(FORMS))])
    record = simulation._record
    for _ in range(3):
        ending, room = chance.choice(["all", "budget", "kill"]), iter(range(chance.randrange(1, 25)))

        def record_or_die(frontier, visit, ending=ending, room=room):
            if ending == "kill" and next(room, None) is None:
                raise Killed
            record(frontier, visit)

        monkeypatch.setattr(simulation, "_record", record_or_die)
        budget = {"max_pages": chance.randrange(1, 8)} if ending == "budget" else {}
        with suppress(Killed):
            sim(site, status=None, refresh="all", concurrency=chance.choice([1, 4]), **budget)
        assert {path: sim.pages("title, text").get(path) for path in before} == before
        sim.age(DAY)
    monkeypatch.undo()
    site.pages = good
    sim(site, refresh="all")
    assert sim.sql("SELECT url FROM changes WHERE run > 1 AND url NOT LIKE '%/login%'") == []
    assert not sim.urls(where="reason = 'doubted'")


@pytest.mark.parametrize("answer", [NOTICE, CHALLENGE, redirect("/")])
def test_on_part_of_a_site_it_is_believed_after_a_week(sim, answer):
    site = sim.site(healthy())
    sim(site)
    before = stored(sim)
    site.pages |= dict.fromkeys(PATHS[:5], answer)
    sim(site, refresh="all")
    for _ in range(2):
        sim.age(3 * DAY)
        sim(site)
    assert stored(sim) == before
    assert set(sim.urls(where="reason = 'doubted'")) == set(PATHS[:5])
    sim.age(2 * DAY)
    sim(site)
    assert set(sim.changes()) == set(PATHS[:5])


def test_on_the_whole_site_it_is_never_believed_unasked(sim):
    site = sim.site(healthy())
    sim(site)
    before, site.pages, site.fallback = stored(sim), {}, NOTICE
    for _ in range(4):
        sim(site, status=1)
        sim.age(5 * DAY)
    assert stored(sim) == before


def test_a_pages_own_news_is_exported_in_that_run_and_an_outage_is_not(serve, crawl):
    site = serve(healthy())
    crawl(site)
    site.pages |= dict.fromkeys(PATHS[:3], NOTICE) | {"/p30": page(title="/p30", text="The fair is cancelled.")}
    log = crawl(site, "-o", "out.jsonl", refresh="all")
    assert crawl.changes() == {"/p30": "changed"}
    exported = (crawl.folder / "out.jsonl").read_text()
    assert (exported.count("Back soon"), len([line for line in exported.splitlines() if "cancelled" in line])) == (0, 1)
    assert "WARNING: Doubting 3 pages with the notice 'Back soon'" in log
    assert "Back soon" in crawl.ask("why", "/p1")
    assert "doubting 3 pages with the notice 'Back soon'" in crawl.ask("health")


def test_new_pages_that_show_one_notice_are_asked_for_again(sim):
    site = sim.site(healthy() | dict.fromkeys(PATHS[10:], page(title="Back soon", head=NOINDEX)))
    sim(site)
    site.pages = healthy()
    sim(site)
    assert sim.pages() == {"/": "Home", **{path: path for path in PATHS}}


@pytest.mark.parametrize("status", [402, 451])
def test_a_wall_of_refusals_fails_the_run(sim, status):
    site = sim.site(healthy())
    sim(site)
    site.pages |= dict.fromkeys(["/", *PATHS], Reply(status=status))
    assert f"HTTP {status}" in sim(site, status=1, refresh="all")
    assert len(sim.pages()) == 41


@pytest.mark.parametrize("wall", [Reply(status=406), CHALLENGE, NOTICE, plain("Back soon"), redirect("/robots.txt")])
def test_a_wall_in_place_of_robots_txt_wipes_no_rule(serve, crawl, wall):
    site = serve({"/": page("/closed"), "/robots.txt": plain("User-agent: *\nDisallow: /closed")}, leaf)
    crawl(site)
    crawl.age(2 * DAY)
    site.pages["/robots.txt"] = wall
    crawl(site, refresh="all")
    assert len(site.hits("/robots.txt")) > 1
    assert "/closed" not in site.paths


def test_a_page_that_says_not_found_is_no_result_or_document(serve, crawl):
    site = serve({"/": page("/a", text=prose("home")), "/a": page(title="Otters", text=f"Otters {prose('a')}")})
    crawl(site)
    assert "/a" in crawl.ask("search", "otters")
    site.pages["/a"] = page(title="Page not found", text="We could not find the otters page.")
    crawl(site, refresh="all")
    assert crawl.json("search", "otters")["results"] == []
    assert "not found" not in crawl.ask("export", "documents")
    assert json.loads(crawl.ask("export", "documents", "--since", "1"))["deleted"]


def test_one_run_whose_clock_is_ahead_deletes_no_history(sim):
    site = sim.site(healthy())
    sim(site)
    for days in (120, -120, 0):
        sim.age(days * DAY)
        sim(site)
    assert len(sim.sql("SELECT 1 FROM changes WHERE run = 1")) == 41


@pytest.mark.parametrize("days", [(0, 120, -120), (-30, 30, 0)])
def test_one_wrong_clock_does_not_end_the_week(sim, days):
    site = sim.site(healthy())
    sim(site)
    site.pages |= dict.fromkeys(PATHS[:5], NOTICE)
    for step in days:
        sim.age(step * DAY)
        sim(site, refresh="all")
        assert "Back soon" not in sim.pages().values()


def test_a_notice_may_quote_the_pages_title(sim):
    names = dict(zip(PATHS, ("Green tea", "Black tea", "Oolong"), strict=False))
    site = sim.site(healthy() | {path: page(title=f"{name} | Shop", text=prose(name)) for path, name in names.items()})
    sim(site)
    site.pages |= {path: page(title="Shop", text=f"Sorry, “{name}” is resting.") for path, name in names.items()}
    sim(site, refresh="all")
    assert sim.changes() == {}


def test_refusals_behind_a_working_home_page_remove_nothing_unasked(sim):
    site = sim.site(healthy(PATHS[:9]))
    sim(site)
    site.pages |= dict.fromkeys(PATHS, Reply(status=402))
    for _ in range(3):
        sim(site, refresh="all")
    assert len(sim.pages()) == 10
    assert "HTTP 402" in sim.ask("health", status=3)


def test_what_a_killed_run_has_held_is_judged_first(sim, monkeypatch):
    site = sim.site(healthy())
    sim(site)
    site.pages["/p0"], record = page(title="/p0", text="The fair is cancelled."), simulation._record

    def record_or_die(frontier, visit):
        if frontier.run.fetched == 20:
            raise Killed
        record(frontier, visit)

    monkeypatch.setattr(simulation, "_record", record_or_die)
    for _ in range(2):
        with suppress(Killed):
            sim(site, refresh="all")
    assert sim.changes() == {"/p0": "changed"}


def test_refetch_says_that_it_doubts(serve, crawl):
    site = serve(healthy())
    crawl(site)
    site.pages |= dict.fromkeys(PATHS[:5], NOTICE)
    assert "/p1  not believed yet" in crawl.ask("refetch", "/p1", status=1)


@pytest.mark.parametrize("answer", [Reply(status=302), redirect("http://[bad/", 302), redirect("mailto:a@b.test", 302)])
def test_a_redirect_that_names_no_page_is_only_a_failure(serve, crawl, answer):
    crawl(serve({"/": page("/a"), "/a": answer}))
    assert crawl.urls()["/a"] == "failed"
