"""What makes a page due, or lets it wait, beside its own history."""

from sitecrawler.units import DAY
from tests.server import Reply, page, plain, prose, sitemap

OLD = '<meta property="article:published_time" content="2015-03-02T09:00:00Z">'


def listing(*items, older=""):
    teasers = "".join(
        f'<article><h2><a href="{path}">{name}</a></h2><p>About {path}.</p></article>' for path, name in items
    )
    return f'<title>Posts</title><main>{teasers}</main><nav><a href="{older}">Older</a></nav>'


def post(name, head="", more=""):
    return f"<title>{name}</title>{head}<main><article><h1>{name}</h1><p>{prose(name)}</p>{more}</article></main>"


def again(crawl, site, days=0):
    crawl.age(days * DAY)
    site.log.clear()
    crawl(site)
    return set(site.paths)


def test_a_changed_listing_makes_due_what_it_dropped_or_renamed_and_its_later_pages(serve, crawl):
    first, second = ([(f"/{name}", f"The post {name}") for name in names] for names in ("abcd", "efgh"))
    site = serve({"/": listing(*first, older="/page/2"), "/page/2": listing(*second)}, lambda hit: post(hit.path))
    crawl(site, sitemaps="off")
    site.pages |= {"/sitemap.xml": None, "/": listing(("/a", "Its new title"), *first[2:], older="/page/2")}
    assert again(crawl, site) == {"/", "/a", "/b", "/page/2"}


def test_a_new_post_makes_its_own_tags_due(serve, crawl):
    items = [(f"/{name}", f"The post {name}") for name in "abcd"]
    tags = dict.fromkeys(["/tag/tea", "/tag/rice"], listing(*items))
    site = serve({"/": page(*tags), "/sitemap.xml": None, **tags}, lambda hit: post(hit.path))
    crawl(site)
    site.pages |= {"/": page(*tags, "/new"), "/new": post("new", more='<p>Filed under <a href="/tag/tea">tea</a>.')}
    assert again(crawl, site) == {"/", "/new", "/tag/tea"}


def test_a_page_that_leaves_the_sitemap_is_looked_at(serve, crawl):
    site = serve({"/": page(), "/a": page(text="A"), "/b": page(text="B")})
    site.pages["/sitemap.xml"] = sitemap(site.url + "/a", site.url + "/b")
    crawl(site)
    site.pages |= {"/sitemap.xml": sitemap(site.url + "/a"), "/b": None}
    assert again(crawl, site) == {"/", "/b"}
    assert crawl.changes() == {"/b": "removed"}


def test_old_pages_wait_until_their_family_is_seen_to_have_changed(serve, crawl):
    paths = [f"/manual/{n}" for n in range(60)]
    site = serve({"/": page(*paths), **{path: post(path, OLD) for path in paths}})
    crawl(site)
    assert again(crawl, site, days=2) == {"/"}
    site.pages |= {path: post(path, OLD, "<p>Version 2.</p>") for path in paths}
    assert again(crawl, site, days=7) == {"/", *paths}


def test_a_feed_dates_a_page_that_does_not_date_itself(serve, crawl):
    def feed(*paths):
        date = "<pubDate>Mon, 02 Mar 2026 19:00:00 +0900</pubDate>"
        items = "".join(f"<item><link>{path}</link>{date}</item>" for path in paths)
        return Reply(f'<rss version="2.0"><channel>{items}</channel></rss>', type="text/xml")

    home = page(head='<link rel="alternate" type="application/rss+xml" href="/feed">')
    site = serve({"/": home, "/feed": feed("/a", "/b"), "/a": post("a"), "/b": post("b", OLD)})
    crawl(site)
    site.pages["/feed"] = feed()
    crawl(site)
    assert crawl.pages("published_at") == {"/": None, "/a": "2026-03-02T10:00:00Z", "/b": "2015-03-02T09:00:00Z"}


def test_the_etag_that_apache_gives_a_compressed_page(serve, crawl):
    site = serve({"/": Reply(page(), headers={"ETag": '"v1-gzip"'})})
    crawl(site)
    crawl(site)
    assert site.hits("/")[1].headers["If-None-Match"] == '"v1-gzip", "v1"'


def test_an_absent_sitemap_is_not_guessed_at_in_every_run(serve, crawl):
    site = serve({"/": page()})
    for _ in range(4):
        crawl(site)
    assert [hit.path for hit in site.log].count("/sitemap.xml") == 3
    site.pages |= {"/sitemap.xml": sitemap(site.url + "/new"), "/new": page()}
    site.pages["/robots.txt"] = plain("Sitemap: /sitemap.xml")
    crawl(site)
    assert "/new" in site.paths
