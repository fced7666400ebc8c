from collections import defaultdict

from tests.harness import free_port
from tests.server import SLACK, Reply, page, plain, prose, redirect

NOINDEX = '<meta name="robots" content="noindex">'
OF_BARE_PAGES = ("missing_description", "missing_h1", "duplicate_title")  # which every page() has


def findings(crawl, site, *options, status=0):
    found = defaultdict(dict)
    for one in crawl.json("audit", *options, status=status)["findings"]:
        target = one["target"] and (one["target"].removeprefix(site.url) or "/")
        found[one["check"]][one["url"].removeprefix(site.url) or "/", target] = one
    return found


def summary(found):
    return {check: set(some) for check, some in found.items() if check not in OF_BARE_PAGES}


def canonical(path, text):
    return page(text=text, head=f'<link rel="canonical" href="{path}">')


def test_links_and_redirects(serve, crawl):
    others = ["httpis://a.test", "http://[", "ftp://a.test/fine", "mailto:a@b", "/hop1", "/once", "/loop", "/to-gone"]
    site = serve(
        {
            "/": page(*others, "/members", text='<a href="/gone">お知らせ</a>'),
            "/hop1": redirect("/hop2"),
            "/hop2": redirect("/"),
            "/once": redirect("/"),
            "/loop": redirect("/loop"),
            "/to-gone": redirect("/gone"),
            "/members": Reply(status=401),
        }
    )
    crawl(site)
    found = findings(crawl, site)
    assert summary(found) == {
        "broken_link": {("/", "/gone"), ("/", "/to-gone"), ("/", "/loop")},
        "malformed_link": {("/", "httpis://a.test"), ("/", "http://[")},
        "link_to_redirect": {("/", "/hop1"), ("/", "/once")},
        "redirect_chain": {("/hop1", "/")},
        "redirect_loop": {("/loop", "/loop")},
        "refused_link": {("/", "/members")},
    }
    assert f"HTTP 404: {site.url}/gone “お知らせ”" in crawl.ask("audit")


def test_copies_and_canonicals_despite_a_large_menu(serve, crawl):
    menu = f"<p>{prose('menu', 400)}</p>"
    japanese = "".join(f"第{n}節では設定の方法を説明します。" for n in range(40))
    pages = {
        **{f"/p{n}": page(text=menu + prose(n)) for n in range(10)},
        "/copy": page(text=menu + prose(0)),
        "/long": page(text=prose("long", 200)),
        "/edited": page(text=prose("long", 200) + " and one more sentence"),
        "/ja": page(text=japanese),
        "/ja2": page(text=japanese + "以上です。"),
        "/declared": canonical("/p1", menu + prose(1)),
        "/to-gone": canonical("/gone", "a"),
        "/to-other": canonical("/declared", "b"),
        "/gone": Reply(status=410),
    }
    site = serve({"/": page(*pages), **pages})
    crawl(site)
    assert summary(findings(crawl, site)) == {
        "broken_link": {("/", "/gone")},
        "duplicate": {("/copy", "/p0")},
        "near_duplicate": {("/edited", "/long"), ("/ja2", "/ja")},
        "canonical_conflict": {("/to-gone", "/gone"), ("/to-other", "/declared")},
    }


def test_sitemaps_robots_and_speed(serve, crawl):
    rules = "User-agent: *\nDisallow: /shut\n\nUser-agent: Googlebot\nDisallow: /slow"
    pages = {"/orphan": page("/orphan"), "/hidden": page(head=NOINDEX), "/slow": Reply(page(), wait=1.1)}
    site = serve({"/robots.txt": plain(rules), "/": page("/slow", text="home"), **pages})
    site.pages["/sitemap.xml"] = plain("\n".join(site.url + path for path in ["/", "/shut", "/gone", *pages]))
    crawl(site)
    assert summary(findings(crawl, site)) == {
        "sitemap_entry": {(path, "/sitemap.xml") for path in ("/shut", "/gone", "/hidden")},
        "sitemap_orphan": {("/orphan", "/sitemap.xml")},
        "slow_page": {("/slow", None)},
        "closed_to_googlebot": {("/slow", None)},
    }


def test_one_slow_answer_is_timed_again(serve, crawl):
    site = serve({"/": Reply(page(), headers={"ETag": '"1"'}, wait=1.1)})
    crawl(site)
    site.pages["/"].wait = 0
    crawl(site)
    assert summary(findings(crawl, site)) == {}


def test_what_a_2_mb_crawler_misses(serve, crawl):
    half = "x" * 1024 * 1024
    cut = f"<script>{half}</script><title>Late</title><style>{half * 2}</style><link rel=canonical href=/>"
    site = serve({"/": page("/cut", "/near"), "/cut": cut, "/near": f"<title>T</title><style>{half * 2}"[:1_900_000]})
    crawl(site)
    details = {check: [one["detail"] for one in some.values()] for check, some in findings(crawl, site).items()}
    assert details["cut_page"] == ["cut at 2.0 MB, of which 50% inline script and 50% inline style"]
    assert details["near_cap"] == ["1.8 MB, of which 0% inline script and 100% inline style"]
    (late,) = details["late_signal"]
    assert late.startswith("late: title at 1.0 MB; not before the cut, if it has them: description, canonical")


def test_only_what_is_new_in_the_last_run_fails(serve, crawl):
    site = serve({"/": page("/old", "/a", "/b", "/c"), "/a": page(text="1"), "/b": page(text="1"), "/c": page()})
    crawl(site)
    crawl.ask("audit", "--fail-on-new", status=3)
    site.pages |= {"/a": page(text="2"), "/b": page(text="2")}
    crawl(site, refresh="all")
    assert crawl.ask("audit", "--fail-on-new", "--quiet") == ""
    site.pages |= {"/c": None, "/a": page("/old")}
    crawl(site, refresh="all")
    new = findings(crawl, site, "--fail-on-new", "--quiet", status=3)
    assert summary(new) == {"broken_link": {("/", "/c"), ("/a", "/old")}}


def test_outside_links_and_assets_are_checked_once_and_politely(serve, crawl):
    other = serve({"/robots.txt": plain("User-agent: *\nDisallow: /shut"), "/ok": page("/no"), "/go": redirect("/no")})
    dead = f"http://127.0.0.1:{free_port()}/x"
    outside = [dead, *(other.url + path for path in ("/ok", "/gone", "/shut", "/go"))]
    head = '<link rel="stylesheet" href="/lost.css"><script src="/app.js"></script>'
    site = serve({"/": page("/a", *outside, head=head), "/a": page(other.url + "/ok", head=head), "/app.js": ""})
    crawl(site)
    assert not other.log
    crawl(site, check="external,assets", delay=0.2)
    assert sorted(other.paths) == ["/go", "/gone", "/no", "/ok"]
    assert min(other.gaps) > 0.2 * SLACK
    assert len(site.hits("/app.js")) == 1
    assert summary(findings(crawl, site)) == {
        "broken_link": {("/", other.url + "/gone"), ("/", other.url + "/go"), ("/", dead)},
        "broken_asset": {("/", "/lost.css"), ("/a", "/lost.css")},
    }


def test_an_audit_says_when_assets_were_not_checked(serve, crawl):
    site, remark = serve({"/": page()}), "stylesheets were not checked"
    crawl(site)
    assert remark in crawl.ask("audit")
    crawl(site, check="assets")
    assert remark not in crawl.ask("audit")


def test_a_url_or_a_folder_in_place_of_a_database(crawl):
    assert "not a URL" in crawl.run("sitecrawler", "changes", "https://tea.test/", status=1).stderr
    assert "give its URL and --source" in crawl.run("sitecrawler", "audit", crawl.folder, status=1).stderr
