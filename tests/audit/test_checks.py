"""Each check finds what is planted, and leaves its lookalikes alone."""

from collections import defaultdict

from sitecrawler.audit import audit
from sitecrawler.audit.causes import causes_of
from sitecrawler.audit.findings import UNDER_ANOTHER_CANONICAL, Check, Finding
from sitecrawler.store.readers import open_for_reading
from tests.harness import path_of
from tests.server import Reply, page, plain, prose, redirect


def sound(name, *links, body="", head="", title=None):
    head += f'<meta name="description" content="About {name}">'
    return page(*links, title=title or name, head=head, text=f"<h1>{name}</h1>{prose(name)}{body}")


def audited(crawl):
    with open_for_reading(crawl.db) as db:
        return audit(db)


def found(crawl, only_new=False):
    """By check, each page's path and its target's."""
    result, pairs = audited(crawl), defaultdict(set)
    for check, some in result.findings.items():
        for one in some:
            if check != "slow_page" and (result.is_new(one) or not only_new):
                pairs[check].add((path_of(one.url), one.target and path_of(one.target)))
    return pairs


def alternate(language, href):
    return f'<link rel="alternate" hreflang="{language}" href="{href}">'


def test_fragments(serve, crawl):
    fine = ["#%E6%97%A5", "#日", "#old", "#TOP", "#:~:text=a", "#old:~:text=a", "#!/a", "#/a", "#a=1", "#"]
    unknown = ["/cut#late", "/a.txt#x", "/shut#x", "/app#x", "/to-anchor#x", "/cdn-cgi/l/email-protection#1a"]
    links = [*(f"/a{one}" for one in fine), *unknown, "/a#nope", "/a#Old", "/via#old", "/via#lost"]
    site = serve(
        {
            "/robots.txt": plain("User-agent: *\nDisallow: /shut"),
            "/": sound("home", *links),
            "/a": sound(
                "a", *fine, "#own", "/a#own2", body='<b id="日"></b><a name=old></a><a href=#b role=button>b</a>'
            ),
            "/via": redirect("/a", 302),
            "/to-anchor": redirect("/a#old", 302),
            "/cut": sound("cut", body=f'<a href="#late">a</a><!--{"x" * 30_000}--><b id="late"></b>'),
            "/a.txt": plain("text"),
            "/app": "<title>App</title><meta name=description content=App><div id=root></div><script>1</script>",
        }
    )
    crawl(site, max_bytes=20_000)
    errors = {check: some for check, some in found(crawl).items() if check.startswith(("broken", "missing"))}
    on_a = {("/a", "/a#own"), ("/a", "/a#own2")}
    assert errors == {"broken_fragment": {("/", "/a#nope"), ("/", "/a#Old"), ("/", "/via#lost"), *on_a}}


def test_assets_of_every_kind_and_stylesheets(serve, crawl):
    body = '<img alt="" srcset="/ok 1x,/big 2x"><video poster="/poster"></video><i style="background:url(/back)"></i>'
    head = '<link rel="icon" href="/old"><link rel="stylesheet" href="/css/a.css">'

    def endless(hit):
        return Reply(f'@import "{hit.path}x";', type="text/css") if hit.path.startswith("/deep") else None

    site = serve(
        {
            "/": sound("home", body=body, head=head),
            "/ok": "",
            "/old": redirect("/new"),
            "/css/a.css": Reply('@import "b.css"; @import "/deep"; a { b: url(/ok) }', type="text/css"),
            "/css/b.css": Reply("a { b: url(font) }", type="text/css"),
        },
        fallback=endless,
    )
    crawl(site)
    assert site.paths == ["/"]
    crawl(site, check="assets")
    on_the_page = {("/", path) for path in ("/big", "/poster", "/back", "/old")}
    assert found(crawl) == {"broken_asset": {*on_the_page, ("/css/b.css", "/css/font")}}
    assert crawl.sql("SELECT count(*) FROM links") == [0]
    site.pages |= {"/css/b.css": Reply("", type="text/css"), "/old": ""}
    crawl(site, check="assets", refresh="all")
    assert found(crawl) == {"broken_asset": on_the_page - {("/", "/old")}}


def test_nofollow_links_are_checked_but_not_crawled(serve, crawl):
    other = serve(
        {"/wall": Reply(status=406)}, fallback=lambda hit: redirect(hit.path + "x") if "/e" in hit.path else None
    )
    targets = ["/lost", "/fine", "/shut", *(other.url + path for path in ("/out", "/wall", "/e"))]
    body = "".join(f'<a rel="nofollow" href="{target}">a</a>' for target in targets)
    rules = plain("User-agent: *\nDisallow: /shut")
    site = serve({"/robots.txt": rules, "/": sound("home", body=body), "/fine": sound("fine", "/beyond")})
    crawl(site, check="assets")
    assert (site.paths, other.log) == (["/"], [])
    crawl(site, check="external")
    assert (set(site.paths), set(crawl.pages())) == ({"/", "/lost", "/fine"}, {"/"})
    assert found(crawl) == {
        "broken_link": {("/", "/lost"), ("/", "/out"), ("/", "/e")},
        "refused_link": {("/", "/wall")},
    }
    site.pages["/"] = sound("home", "/fine", body=body)
    crawl(site, check="external")
    assert set(crawl.pages()) == {"/", "/fine"}


def test_an_outside_site_that_refuses_its_robots_txt_is_no_error(serve, crawl):
    other = serve(fallback=Reply(status=503))
    crawl(serve({"/": sound("home", other.url + "/a")}), check="external")
    assert found(crawl) == {"refused_link": {("/", "/a")}}


def test_leftovers_of_localhost(serve, crawl):
    body = '<a href="http://localhost:8000/meant">http://localhost:8000</a>'
    head = '<link rel="canonical" href="http://localhost:4000/home">'
    proxy = serve({"http://a.test/": sound("home", "http://127.0.0.1:3000/left", body=body, head=head)})
    crawl.environment["http_proxy"] = proxy.url
    crawl("http://a.test/")
    assert found(crawl) == {"malformed_link": {("/", "/left")}, "canonical_conflict": {("/", "/home")}}


def test_metadata_and_hreflang(serve, crawl):
    pages = {
        "/bare": f'{prose(1)}<img src="/i.png">',
        "/one": sound("one", title="Same"),
        "/two": sound("two", title="Same"),
        "/one?page=2": sound("later", title="Same"),
        "/print": sound("print", title="Same", head='<link rel="canonical" href="/one">'),
        "/hidden": page(title="Same", head='<meta name="robots" content="noindex">'),
        "/soft": page(title="Page not found | Shop"),
        "/404.html": page(title="Page not found | Shop"),
        "/sent-away": redirect("/404.html", 302),
        "/en": sound("en", head=alternate("de", "/de") + alternate("fr", "/one") + alternate("ja", "/ja")),
        "/de": sound("de", head=alternate("en", "/to-en") + alternate("x-default", "/to-en")),
        "/to-en": redirect("/en", 302),
    }
    crawl(serve({"/": sound("home", *pages), **pages}))
    assert found(crawl) == {
        **{f"missing_{part}": {("/bare", None)} for part in ("title", "description", "h1")},
        "missing_alt": {("/bare", "/i.png")},
        "duplicate_title": {("/one", "/two"), ("/two", "/one")},
        "soft_404": {("/soft", None), ("/sent-away", "/404.html")},
        "hreflang": {("/en", "/one"), ("/en", "/ja")},
    }


def test_what_generators_write_on_purpose(serve, crawl):
    def regional(language, name, folder):
        head = alternate("en-US", "/us/") + alternate("en-GB", "/gb/index.html") + alternate("de", "/de/")
        html = sound(name, head=f'{head}<link rel="canonical" href="{folder}">')
        return html.replace("<html>", f'<html lang="{language}">')

    lists = {f"/{name}.html": sound(name, title="Tag") for name in ("tag/py3", "tag/py32", "tag/py310")}
    pages = {
        **lists,
        "/index2.html": sound("older", title="home"),
        "/step2.html": sound("step 2", title="Step"),
        "/step3.html": sound("step 3", title="Step"),
        "/us/": regional("en-US", "prices", "/us/"),
        **dict.fromkeys(("/gb/", "/gb/index.html"), regional("en-GB", "prices", "/gb/")),
        "/de/": regional("de", "Preise", "/de/"),
        "/long": sound("long", body=" " + prose(1, 200)),
        "/_sources/long.rst.txt": plain(f"long\n{prose('long')} {prose(1, 200)}"),
        "/errors/file-not-found": sound("File not found"),
    }
    crawl(serve({"/": sound("home", *pages, "com.example.app://open", "example.com:80/a"), **pages}))
    result = found(crawl)
    assert len(result.pop("malformed_link")) == 1
    assert result == {"duplicate_title": {("/step2.html", "/step3.html"), ("/step3.html", "/step2.html")}}


def test_folders_of_copies_under_their_own_canonicals_are_one_cause():
    def conflict(name, detail):
        return Finding(Check.CANONICAL, f"https://a.test/v1/{name}", detail, 1, f"https://a.test/v2/{name}")

    findings = [*(conflict(name, UNDER_ANOTHER_CANONICAL) for name in "abc"), conflict("d", "its canonical is gone")]
    assert [cause.detail for cause in causes_of(findings)] == ["the same pages are under /v1/", "its canonical is gone"]


def test_dead_seeds_and_sitemaps(serve, crawl):
    site = serve({"/": sound("home"), "/old": redirect("/new"), "/html.xml": sound("html")})
    site.pages["/robots.txt"] = plain(f"Sitemap: {site.url}/lost.xml\nSitemap: {site.url}/html.xml")
    crawl(f"{site.url} {site.url}/old")
    sitemaps = {("/lost.xml", "/robots.txt"), ("/html.xml", "/robots.txt")}
    assert found(crawl) == {"broken_seed": {("/old", None)}, "broken_sitemap": sitemaps}
    crawl(site)
    assert found(crawl) == {"broken_sitemap": sitemaps}


def test_only_the_anchor_that_went_is_new_and_other_runs_do_not_hide_it(serve, crawl):
    site = serve({"/": sound("home", "/a#never", "/a#once", "/b", "/c"), "/b": sound("b"), "/c": sound("c", title="b")})
    site.pages["/a"] = sound("a", "#own", body='<b id="once"></b>')
    crawl(site)
    site.pages |= {"/a": sound("a", "#own", body="edited"), "/b": sound("b", body="edited")}
    crawl(site, refresh="all")
    assert found(crawl, only_new=True) == {"broken_fragment": {("/", "/a#once")}}
    crawl.ask("refetch", site.url + "/b")
    crawl.ask("forget", site.url + "/c")
    assert found(crawl, only_new=True) == {"broken_fragment": {("/", "/a#once")}}
    assert crawl.sql("SELECT count(*) FROM markups") == [3]
    crawl(site, refresh="all")
    assert found(crawl, only_new=True) == {}


def test_no_text_of_a_private_page_is_kept(serve, crawl):
    body = '<h1 id="swordfish">swordfish</h1><script type="application/ld+json">{"swordfish",}</script>'
    crawl(
        serve(
            {"/": page("#swordfish", "/#swordfish", "#dead", text=body, head='<meta name="robots" content="noindex">')}
        )
    )
    assert found(crawl) == {"broken_fragment": {("/", "/")}}
    assert not crawl.holders("swordfish")


def test_one_cause_is_one_entry(serve, crawl):
    def chapter(number):
        footer = '<footer><a href="/everywhere">Contact</a></footer>'
        text = f'<main><h1>{number}</h1><p>{prose(number)} <a href="cited">a</a><a href="#own">b</a></p></main>{footer}'
        return page(title="Twice" if number < 2 else number, text=text)

    pages = {f"/{folder}/{number}": chapter(number) for folder in ("en", "de", "fr") for number in range(4)}
    crawl(serve({"/": sound("home", *pages), **pages}))
    causes = causes_of(one for check, some in audited(crawl).findings.items() if check != "slow_page" for one in some)
    assert {
        (one.check, one.subject and one.subject.split("/", 3)[-1], len(one.findings), one.in_template) for one in causes
    } == {
        ("broken_link", "everywhere", 12, True),
        *(("broken_link", f"{folder}/cited", 4, False) for folder in ("en", "de", "fr")),
        ("broken_fragment", "#own", 3, False),
        ("duplicate", "en/", 8, False),
        ("duplicate_title", "Twice", 2, False),
        ("missing_description", None, 12, True),
    }
    assert [one.check for one in causes[8:]] == ["duplicate", "duplicate_title", "missing_description"]
