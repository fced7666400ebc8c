"""A good copy is replaced only by a good copy."""

import itertools

import pytest

from tests.server import Reply, page, prose, redirect, sitemap

PATHS = [f"/p{n}" for n in range(40)]
NOINDEX = '<meta name="robots" content="noindex,nofollow">'
RAYS = itertools.count(10**9)


def leaf(hit):
    return page("/", title=hit.path, text=prose(hit.path))


def healthy(paths=PATHS):
    return {"/": page(*paths, title="Home", text=prose("home")), **dict.fromkeys(paths, leaf)}


def stored(crawl):
    kept = ("url, title, text, changed_at FROM pages", "* FROM links", "source, target FROM entries")
    return [crawl.sql(f"SELECT {rows}") for rows in kept]


def login(hit):
    return page("/join", title="Log in") if hit.path.startswith("/login") else redirect(f"/login?to={hit.path}", 302)


OUTAGES = {
    "maintenance": lambda hit: page("/status", title="Back soon", text=f"{hit.path} is resting", head=NOINDEX),
    "login": login,
    "challenge": lambda hit: page(title="Just a moment", text=f"Checking your browser. Ray ID: 8f{next(RAYS):x}"),
    "accepted": lambda hit: Reply(status=202),
    "empty": lambda hit: "",
    "missing": lambda hit: Reply(status=404),
    "notice and missing": lambda hit: page(title="Moving house") if hit.path == "/" else Reply(status=404),
}


ALL_DUE = {"refresh": "all", "concurrency": 4}


@pytest.mark.parametrize(
    ("name", "how"), [*((name, {}) for name in OUTAGES), *((name, ALL_DUE) for name in ("login", "maintenance"))]
)
def test_an_outage_is_noticed_soon_and_leaves_no_trace(sim, name, how):
    site = sim.site(healthy())
    site.pages["/sitemap.xml"] = listed = sitemap(site.url + "/p1")
    sim(site)
    before, site.pages, site.fallback = stored(sim), {}, OUTAGES[name]
    site.log.clear()
    assert ("HTTP 202" if name == "accepted" else "sitewide=believe") in sim(site, status=1, **how)
    assert len(site.paths) <= (24 if name == "accepted" else 14)
    assert stored(sim) == before
    site.pages, site.fallback = healthy() | {"/sitemap.xml": listed}, leaf
    sim(site)
    assert stored(sim) == before
    assert sim.sql("SELECT * FROM changes WHERE run > 1") == []


def test_what_a_notice_links_to_is_not_asked_for_after_two_outages(sim):
    site = sim.site(healthy())
    sim(site)
    site.pages, site.fallback = {}, lambda hit: page("/status", title="Back soon")
    for _ in range(2):
        sim(site, status=1)
        assert "/status" not in sim.urls()
    site.pages, site.fallback = healthy(), None
    site.log.clear()
    sim(site)
    assert "/status" not in site.paths


@pytest.mark.parametrize("name", ["maintenance", "login", "missing"])
def test_one_behind_a_seed_that_redirects(sim, name):
    good = healthy() | {"/": redirect("/en/", 302), "/en/": healthy()["/"]}
    site = sim.site(good)
    sim(site)
    before, site.pages, site.fallback = stored(sim), {}, OUTAGES[name]
    assert "sitewide=believe" in sim(site, status=1)
    assert stored(sim) == before
    site.pages, site.fallback = good, None
    sim(site)
    assert sim.sql("SELECT * FROM changes WHERE run > 1") == []
    site.pages |= {"/": redirect("/fr/", 302), "/fr/": page(title="Accueil")}
    sim(site)
    assert sim.changes() == {"/fr": "added"}


def test_a_refetch_asks_witnesses_but_believes_deletions(serve, crawl):
    site = serve(healthy())
    crawl(site)
    before, site.pages, site.fallback = stored(crawl), {}, OUTAGES["maintenance"]
    site.log.clear()
    assert "Back soon" in crawl.ask("refetch", PATHS[0], status=1)
    assert stored(crawl) == before and len(site.paths) <= 14
    site.pages, site.fallback = healthy() | dict.fromkeys(PATHS[:6]), None
    assert crawl.ask("refetch", *PATHS[:6]).count("removed: gone") == 6


@pytest.mark.parametrize("name", ["maintenance", "missing"])
def test_one_that_begins_in_mid_run(sim, name):
    site = sim.site(healthy())
    sim(site)
    before, asked = stored(sim), len(site.paths)
    site.pages = {}
    site.fallback = lambda hit: (
        OUTAGES[name](hit)
        if len(site.paths) > asked + 10
        else leaf(hit)
        if hit.path in PATHS
        else healthy().get(hit.path)
    )
    sim(site, refresh="all", status=1)
    assert stored(sim) == before


def test_a_wall_behind_a_working_home_page_is_doubted_until_believed(serve, crawl):
    site = serve(healthy())
    crawl(site)
    site.pages |= dict.fromkeys(PATHS, page(title="Members only"))
    assert "'Members only'" in crawl(site, refresh="all", status=1)
    assert "Members only" not in crawl.pages().values()
    crawl(site, sitewide="believe")
    assert list(crawl.pages().values()).count("Members only") == 40


@pytest.mark.parametrize(
    ("change", "pages_left"),
    [
        (dict.fromkeys(PATHS), 1),
        (dict.fromkeys(PATHS[:2], redirect("/p9")), 39),
        (dict.fromkeys(PATHS[10:], page(title="Not found")), 41),
        ({path: redirect(f"/new{path}") for path in ["/", *PATHS]}, 41),
        ({path: redirect(f"/view?id={n}") for n, path in enumerate(["/", *PATHS])}, 41),
        ({path: page(title=path, text=prose(path), head=NOINDEX) for path in PATHS}, 1),
        ({path: page(title=f"New {path}", text=prose(path + "new")) for path in ["/", *PATHS]}, 41),
    ],
    ids=["deleted", "merged", "soft 404s", "moved", "moved to queries", "noindex", "rewritten"],
)
def test_real_changes_are_believed(sim, change, pages_left):
    site = sim.site(healthy(), lambda hit: leaf(hit) if hit.path.startswith(("/new", "/view")) else None)
    sim(site)
    site.pages |= change
    sim(site, refresh="all")
    assert set(sim.changes()) >= set(change)
    assert len(sim.pages()) == pages_left


@pytest.mark.parametrize("name", ["maintenance", "missing"])
def test_a_site_of_three_pages_keeps_them(sim, name):
    site = sim.site(healthy(PATHS[:2]))
    sim(site)
    before, site.pages, site.fallback = sim.pages("text"), {}, OUTAGES[name]
    for _ in range(2):
        sim(site, status=1)
        assert sim.pages("text") == before
    site.pages, site.fallback = healthy(PATHS[:2]), None
    sim(site)
    assert sim.pages("text") == before


def test_an_answer_that_is_not_the_page_leaves_the_copy(sim):
    statuses = dict(zip(PATHS, (202, 204, 206), strict=False))
    site = sim.site(healthy(statuses))
    sim(site)
    site.pages |= {path: Reply("" if code == 204 else "<title>Part", status=code) for path, code in statuses.items()}
    sim(site, refresh="all")
    assert [sim.pages()[path] for path in statuses] == list(statuses)
    assert {sim.urls("state, reason")[path] for path in statuses} == {("failed", "http_error")}


def test_a_crawl_that_could_not_look_names_the_remedy(serve, crawl):
    site = serve({"/": page("/a", head=NOINDEX), "/a": page(text='<a rel="nofollow" href="/b">b</a>'), "/b": page()})
    assert "directives=ignore" in crawl(site, "-L", "WARNING")
    assert "directives=ignore" in crawl(site, directives="ignore")
    assert set(crawl.pages()) == {"/", "/a", "/b"}
    assert crawl.urls("noindex, nofollow")["/"] == (1, 1)
    assert crawl.sql("SELECT count(*) FROM links WHERE nofollow AND target LIKE '%/b'") == [1]
    crawl(site, max_pages=1)
    assert "/" not in crawl.pages()
    site.pages["/"] = '<div id="root"></div><script src="/app.js"></script>'
    assert "render=auto" in crawl(site, "-L", "WARNING")


def test_a_robots_header_that_is_lifted_is_noticed(serve, crawl):
    site = serve(
        {"/": Reply(page("/a", text="Words"), headers={"ETag": '"1"', "X-Robots-Tag": "nofollow, noarchive"})}, page()
    )
    crawl(site)
    del site.pages["/"].headers["X-Robots-Tag"]
    crawl(site)
    assert crawl.pages("text") == {"/": "Words\nlink", "/a": ""}


def test_a_new_page_that_is_answered_before_the_seed_is_asked_again(sim):
    site = sim.site(healthy() | {"/": page(*PATHS, "/new", title="Home", text=prose("home"))}, leaf)
    sim(site, exclude="/new")
    sim(site, max_pages=1)
    sim.sql("UPDATE resources SET priority = 0, ready_at = 0 WHERE url LIKE '%/new'")  # as a redirect leaves it
    good, site.pages, site.fallback = site.pages, {}, login
    site.log.clear()
    sim(site, status=1)
    assert site.paths[0] == "/new"
    site.pages, site.fallback = good, leaf
    sim(site)
    assert sim.pages()["/new"] == "/new"
