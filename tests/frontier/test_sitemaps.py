import gzip
import json

from sitecrawler.units import DAY
from tests.server import Reply, page, plain, prose


def sitemap(site, dates, root="urlset", entry="url"):
    entries = (
        f"<{entry}><loc>{site.url}{path}</loc><lastmod>2020-01-{day:02}T09:00:00Z</lastmod></{entry}>"
        for path, day in dates.items()
    )
    return Reply(f"<{root}>{''.join(entries)}</{root}>", type="application/xml")


def listed_site(serve, size=30):
    site = serve({"/": page(), **{f"/p{n}": page(text=prose(n)) for n in range(size)}})
    return site, {f"/p{n}": 1 for n in range(size)}


def next_day(crawl, site):
    crawl.age(DAY)
    site.log.clear()
    crawl(site)
    return site.paths


def test_an_index_named_in_robots_txt_leads_to_gzip_and_text_sitemaps(serve, crawl):
    site = serve({"/": page(), "/a": page(text="A"), "/b": page(text="B")})
    site.pages |= {
        "/robots.txt": plain(f"Sitemap: {site.url}/index.xml"),
        "/index.xml": sitemap(site, {"/one.gz": 1, "/two.txt": 1}, "sitemapindex", "sitemap"),
        "/one.gz": Reply(gzip.compress(sitemap(site, {"/a": 1}).body.encode()), type="application/octet-stream"),
        "/two.txt": plain(f"{site.url}/b\nhttp://elsewhere.invalid/c"),
    }
    crawl(site)
    assert crawl.urls("depth") == {"/": 0, "/a": 1, "/b": 1}
    assert not site.hits("/sitemap.xml")
    site.log.clear()
    crawl(site)
    assert site.paths == ["/", "/index.xml"]


def test_an_honest_sitemap_makes_a_quiet_day_cheap_and_a_change_prompt(sim):
    site, dates = listed_site(sim.site)
    site.pages["/sitemap.xml"] = sitemap(site, dates)
    sim(site)
    assert len(next_day(sim, site)) <= 4
    site.pages |= {"/p20": page(text=prose(20) + " News."), "/sitemap.xml": sitemap(site, dates | {"/p20": 2})}
    assert len(next_day(sim, site)) <= 5
    assert sim.changes() == {"/p20": "changed"}


def test_dates_that_always_move_stop_being_believed(sim):
    site, dates = listed_site(sim.site)
    asked = []
    for day in range(1, 4):
        site.pages["/sitemap.xml"] = sitemap(site, dict.fromkeys(dates, day))
        site.log.clear()
        sim(site)
        asked.append(len(site.paths))
    assert asked[0] == 31
    assert 1 < asked[1] < 15
    assert asked[2] == 1


def test_a_sitemap_that_hides_changes_is_caught(sim):
    site, dates = listed_site(sim.site)
    site.pages["/sitemap.xml"] = sitemap(site, dates)
    sim(site)
    site.pages |= {path: page(title=path, text=prose(f"rewritten {path}")) for path in dates}
    next_day(sim, site)
    assert len(sim.changes()) == 30


def test_a_seeds_feed_is_read_in_every_run_and_other_feeds_when_due(sim):
    def with_feed(href, *links):
        return page(*links, head=f'<link rel="alternate" type="application/feed+json" href="{href}">')

    def feed(*paths):
        items = [{"url": path} for path in paths]
        return Reply(json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items}), type="text/plain")

    site = sim.site({"/": with_feed("/feed"), "/feed": feed("/a"), "/a": with_feed("/comments"), "/comments": feed()})
    sim(site)
    site.pages["/feed"] = feed("/a", "/b")
    sim(site)
    assert site.paths == ["/", "/feed", "/a", "/comments", "/", "/feed", "/b"]


def test_a_sitemap_can_be_the_seed_and_can_be_switched_off(sim):
    site, dates = listed_site(sim.site, 2)
    site.pages["/sitemap.xml"] = sitemap(site, dates)
    sim(site, sitemaps="off")
    assert not site.hits("/sitemap.xml")
    sim(site.url + "/sitemap.xml")
    assert set(sim.pages()) == {"/", "/p0", "/p1"}


def test_a_listing_is_watched_only_if_it_leads_to_what_the_sitemap_lacks(sim):
    def listing(name):
        teasers = (f'<article><h2><a href="/{name}{n}">Post {n}</a></h2><p>{prose(n, 5)}</article>' for n in range(8))
        return f"<title>{name}</title><main>{''.join(teasers)}</main>"

    pages = {"/": page("/tag/a", "/tag/b"), "/tag/a": listing("a"), "/tag/b": listing("b")}
    site = sim.site(pages, lambda hit: page(text=prose(hit.path)))
    site.pages["/sitemap.xml"] = sitemap(site, {f"/{name}{n}": 1 for name in "ab" for n in range(8)} | {"/": 1})
    site.pages["/tag/b"] = listing("b").replace("/b7", "/unlisted")
    for _ in range(2):
        sim(site, refresh="all")
    waits = sim.urls("round(julianday(due_at) - julianday(fetched_at))", "url LIKE '%/tag/%'")
    assert waits["/tag/a"] == 30 and waits["/tag/b"] <= 6


def test_an_unchanged_sitemap_is_downloaded_only_once(sim):
    site = sim.site({"/": page(), "/p": page()})
    site.pages["/sitemap.xml"] = Reply(sitemap(site, {"/p": 1}).body, type="application/xml", headers={"ETag": '"1"'})
    for _ in range(4):
        sim(site)
        sim.age(DAY)
    assert [hit.status for hit in site.hits("/sitemap.xml")] == [200, 304, 304, 304]
