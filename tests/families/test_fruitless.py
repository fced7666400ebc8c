"""Families of URLs that give nothing are sampled and left, and no real page is lost by it."""

import pytest

from sitecrawler.units import DAY
from tests.server import Reply, page, plain, prose, redirect, sitemap

NOINDEX = '<meta name="robots" content="noindex">'
NOTES = [f"/メモ/{prose(n, 1)}".replace("メモ", "%E3%83%A1%E3%83%A2") for n in range(100)]


def note(path, *links, head=""):
    return page(*links, title=path, text=prose(path), head=head)


def application(serve, views):
    """Each note offers these views, each of which is a function of the note's path."""
    pages = {path: note(path, *(path + suffix for suffix in views)) for path in NOTES}
    pages |= {path + suffix: view(path) for path in NOTES for suffix, view in views.items()}
    return serve({"/": page(*NOTES), **pages})


def asked(site, suffix):
    return sum(path.endswith(suffix) for path in site.paths)


def test_views_are_learnt_from_their_answers(serve, crawl):
    empty_views = {
        "?mode=1": lambda path: page(path, text=prose(path + "source"), head=NOINDEX),
        "/print": lambda path: note(path, head=f'<link rel="canonical" href="{path}">'),
        "?mode=2": redirect,
        "?action=edit": lambda path: page(head=NOINDEX),
        "?mode=3": lambda path: Reply(status=403),
    }
    site = application(serve, empty_views | {"?mode=4": lambda path: note(path + " part two")})
    log = crawl(site)
    assert len(crawl.urls(where="role != 'copy'", view="pages", columns="role")) == 201
    assert [asked(site, suffix) for suffix in empty_views] == [16, 30, 16, 4, 32]
    assert "/メモ/*?mode=1" in log
    assert "84 URLs of /メモ/*?mode=1: 16 answers in a row gave nothing (16 noindex)" in crawl.ask("status")
    why = crawl.json("why", crawl.sql("SELECT url FROM urls WHERE url LIKE '%/print' AND state = 'skipped'")[0])
    assert why["reason"] == "fruitless"
    assert "/メモ/*/print" in why["rule"] and "30 copy" in why["rule"]
    crawl(site, allow_trap="mode=1|action=")
    assert [asked(site, suffix) for suffix in empty_views][:4] == [
        100,
        30,
        16,
        102,
    ]  # two again: they are alike


def test_a_family_is_sampled_again_and_opens_when_it_gives_content(sim):
    site = application(sim.site, {"?tab=more": lambda path: page(path, head=NOINDEX)})
    sim(site)
    for days, count in [(1, 18), (2, 18), (2, 20)]:
        sim.age(days * DAY)
        sim(site)
        assert asked(site, "more") == count
    site.pages |= {path + "?tab=more": note(path + " more") for path in NOTES}
    sim.age(8 * DAY)
    sim(site)
    assert not sim.urls(where="state = 'skipped'")
    assert len(sim.pages()) >= 101 + 80


@pytest.mark.parametrize(
    "is_real", [lambda n: n >= 70, lambda n: n % 8 == 7, lambda n: n == 0], ids=["last", "scattered", "first"]
)
def test_a_family_with_some_real_pages_is_fetched_whole(sim, is_real):
    pages = {f"/item/{n}": note(str(n)) if is_real(n) else page(head=NOINDEX) for n in range(100)}
    sim(sim.site({"/": page(*pages), **pages}))
    assert set(sim.pages()) == {"/", *(f"/item/{n}" for n in range(100) if is_real(n))}


def hidden(*links):
    return page(*links, head=NOINDEX)


def test_real_pages_beside_a_family_that_gives_nothing_are_found(sim):
    first = '<link rel="canonical" href="/album/0">'
    real = {f"/board/2/thread/{n}": note(f"thread {n}") for n in range(5)}
    real |= {f"/node/{n}": note(f"node {n}") for n in range(100, 110)}
    real |= {f"/step/{n}": note(f"step {n}", f"/step/{min(n + 1, 44)}") for n in range(35, 45)}
    real |= {f"/album/{n}": note(f"album {n}", head=first) for n in range(50)}
    real |= {f"/recipes.cgi?share={n}": note(f"recipe {n}") for n in range(5)}
    real |= {f"/view?photo={n}": page(f"/view?photo={min(n + 1, 29)}", text=f'<img src="/{n}.jpg">') for n in range(30)}
    empty = [pattern.format(n) for pattern in ("/board/1/thread/{}", "/node/{}", "/a?share={}") for n in range(50)]
    steps = {f"/step/{n}": hidden(f"/step/{n + 1}") for n in range(35)}
    albums = [path for path in real if path.startswith("/album")]
    site = sim.site({"/": page(*empty, *albums, "/step/0", "/view?photo=0"), **dict.fromkeys(empty, hidden())})
    site.pages |= real | steps
    sim(site)
    later = [path for path in real if path.startswith(("/board", "/node", "/recipes"))]
    site.pages["/"] = page(*later)
    sim(site)
    assert set(sim.pages()) == {"/", *real}


def test_what_a_sitemap_lists_is_always_asked_for(sim):
    paths = [f"/item/{n}" for n in range(50)]
    site = sim.site({"/": page()}, page(head=NOINDEX))
    site.pages["/sitemap.xml"] = sitemap(*(site.url + path for path in paths))
    sim(site)
    assert site.paths == ["/", *paths]


def test_redirects_and_noindex_lists_that_lead_to_pages_are_followed(sim):
    pages = {f"/item/{n}": note(str(n)) for n in range(150)}
    pages |= {f"/go?to={n}": redirect(f"/item/{n}") for n in range(100, 150)}
    # The first sixty lists name only what the home page does.
    pages |= {f"/list?page={n}": page(f"/item/{n}", f"/list?page={min(n + 1, 99)}", head=NOINDEX) for n in range(100)}
    home = page(*list(pages)[:60], "/list?page=0", *(f"/go?to={n}" for n in range(100, 150)))
    sim(sim.site({"/": home, **pages}))
    assert len(sim.pages()) == 151


def test_a_budget_goes_to_likely_content(sim):
    chain = {f"/{n}": note(str(n), *(f"/{n}?at={k}" for k in range(9)), f"/{n + 1}") for n in range(30)}
    sim(sim.site({"/": page("/0"), **chain}, lambda hit: note(hit.path)), max_pages=31, sitemaps="off")
    assert set(sim.pages()) == {"/", *chain}


def test_feeds_of_known_pages_are_sampled_and_fade(sim):
    pages = {}
    for path in NOTES:
        pages[path] = note(path, head=f'<link rel="alternate" type="application/rss+xml" href="{path}/feed">')
        item = f"<item><link>{path}#comment-1</link><pubDate>Mon, 02 Mar 2026 10:00:00 GMT</pubDate></item>"
        pages[path + "/feed"] = Reply(f'<rss version="2.0"><channel>{item}</channel></rss>', type="text/xml")
    site = sim.site({"/": page(*NOTES), **pages})
    sim(site)
    assert asked(site, "/feed") == 8
    sim.age(5 * DAY)
    sim(site)
    assert asked(site, "/feed") == 10 and len(site.paths) == len({*site.paths}) + 101
    assert set(sim.pages("published_at").values()) == {None}


def test_out_of_scope_pages_leave_unless_kept_and_a_former_seed_is_one_of_them(serve, crawl):
    site = serve({"/": redirect("/ja"), "/ja": page("/tag/a", "/post"), "/post": page("/deep")}, page())
    crawl(f"{site.url} {site.url}/tag/seed")
    assert "2 stored pages out of" in crawl(site, exclude="/tag/|/ja", max_depth=1, out_of_scope="keep")
    assert len(crawl.pages()) == 5
    crawl(site, exclude="/tag/|/ja", max_depth=1)
    assert set(crawl.pages()) == {"/ja", "/post", "/deep"}
    assert crawl.urls("what", "change = 'removed'", "changes") == dict.fromkeys(["/tag/a", "/tag/seed"], "excluded")
    crawl(site)
    assert len(crawl.pages()) == 5


def test_an_index_and_a_feed_that_robots_txt_names_on_another_host(sim):
    site, other = sim.site(fallback=page()), sim.site()

    def feed(path):
        return Reply(f'<rss version="2.0"><channel><item><link>{site.url}{path}</link></item></channel></rss>')

    site.pages["/robots.txt"] = plain(f"Sitemap: {other.url}/index.xml\nSitemap: {other.url}/news.xml")
    other.pages = {
        "/index.xml": Reply(f"<sitemapindex><sitemap><loc>{other.url}/1.xml</loc></sitemap></sitemapindex>"),
        "/1.xml": sitemap(site.url + "/a", other.url + "/theirs"),
        "/news.xml": feed("/b"),
    }
    sim(site)
    other.pages["/news.xml"] = feed("/c")
    sim(site)
    assert set(sim.pages()) == {"/", "/a", "/b", "/c"}
    assert not other.hits("/theirs")


def test_a_sitemap_of_another_host_is_reported(proxy, crawl):
    proxy.pages["http://www.shop.test/"] = page()
    proxy.pages["http://www.shop.test/sitemap.xml"] = sitemap("http://store.test/a", "http://store.test/b")
    log = crawl("http://www.shop.test/")
    assert "All 2 URLs of http://www.shop.test/sitemap.xml are on store.test" in log
    assert "seed=http://store.test" in log


def test_each_item_of_a_list_is_fetched_once_and_the_poor_ones_last(sim):
    dead, sold = [f"/old/{prose(n, 1)}" for n in range(100)], [f"/item?id={n}" for n in range(200)]
    site = sim.site({"/": page(*dead, *sold, "/item", "/about"), "/about": note("about"), "/item": page()})
    site.pages |= dict.fromkeys(sold, hidden()) | {path: note(path) for path in sold[77::50]}
    sim(site)
    assert list(sim.urls().values()).count("gone") == 100
    assert set(sold[77::50]) < set(sim.pages())
    assert site.paths.index("/about") < 20


def test_a_crawl_that_checks_links_asks_for_every_dead_view(sim):
    site = application(sim.site, {"?old": lambda path: None})
    sim(site)
    assert asked(site, "?old") < 100
    sim(site, check="assets")
    assert asked(site, "?old") >= 100


def test_a_language_whose_pages_are_mostly_untranslated_is_crawled_whole(sim):
    names = [prose(n, 1) for n in range(60)]
    pages = {
        f"/{lang}/mod/{name}.html": page(title=name, text=prose(name)) for lang in ("en", "pt-br") for name in names
    }
    site = sim.site({"/": page(*pages), **pages})
    sim(site)
    assert len(sim.pages()) == 121


def test_one_new_reply_does_not_reopen_the_permalinks(sim):
    def topic(number, posts):
        return page(
            title=number,
            text="".join(
                f'<p><a href="?post={number * 9 + n}">#</a>{prose((number, n).__repr__())}' for n in range(posts)
            ),
        )

    site = sim.site({"/": page(*(f"/topic/{n}" for n in range(30)))})
    site.fallback = lambda hit: topic(int(hit.path.split("?")[0][7:]), 4) if "topic" in hit.path else None
    sim(site)
    assert len(site.paths) < 60
    site.fallback = lambda hit: topic(int(hit.path.split("?")[0][7:]), 5) if "topic" in hit.path else None
    sim.age(DAY)
    sim(site, refresh="all")
    assert list(sim.changes().values()).count("added") <= 6


def test_items_that_look_like_views_and_differ_only_in_a_figure_are_all_fetched(sim):
    branches = {f"/shops?branch={n}": page(title="Branch", text=f"Telephone 03-5501-{1000 + n * 7}") for n in range(60)}
    site = sim.site({"/": page("/shops"), "/shops": page(*branches), **branches})
    sim(site)
    assert set(branches) < set(sim.pages())
