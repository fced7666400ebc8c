"""An audit passes only what it has checked, and names each fix once."""

import json
import re

import pytest

from sitecrawler.audit.causes import causes_of
from sitecrawler.static_host.folder import Folder
from tests.audit.test_checks import alternate, audited, found, sound
from tests.server import Reply

HOME = "https://docs.example"
GOOGLEBOT = '<meta name="googlebot" content="noindex">'


def build(crawl, files):
    for name, text in files.items():
        (file := crawl.folder / "public" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return crawl.folder / "public"


def audit(crawl, files, *words, status=0):
    return crawl.run("sitecrawler", "audit", HOME, "--source", build(crawl, files), *words, status=status)


def xml(text):
    return Reply(f'<urlset xmlns:xhtml="x">{text}</urlset>', headers={"Content-Type": "application/xml"})


def test_a_build_for_another_host_fails_and_names_it(crawl):
    home = sound("home", "https://me.example/repo/a/", "https://me.example/repo/b")
    files = {"index.html": home, "a/index.html": sound("a"), "b.html": sound("b"), "404.html": ""}
    done = audit(crawl, files, "--fail-on=error", "--db", crawl.db, status=3)
    assert "made for https://me.example" in crawl.ask("report")
    assert "made for https://me.example" in done.stderr
    assert "2 HTML files of the folder not checked" in done.stdout


@pytest.mark.parametrize(("styles", "status"), [("https://me.example", 3), ("", 0)])
def test_a_canonical_elsewhere_fails_only_with_the_styles(crawl, styles, status):
    head = f'<link rel="canonical" href="https://me.example/"><link rel="stylesheet" href="{styles}/s.css">'
    done = audit(crawl, {"index.html": sound("home", head=head), "s.css": ""}, "--fail-on=error", status=status)
    assert ("made for https://me.example" in done.stderr) == bool(styles)


def test_an_outside_link_that_happens_to_name_a_file_is_no_failure(crawl):
    files = {"index.html": sound("home", "https://me.example/b.html"), "b.html": ""}
    assert "1 HTML file of the folder not checked" in audit(crawl, files, "--fail-on=error").stdout


def test_each_spelling_is_asked_for_and_the_dead_one_is_named(crawl):
    done = audit(crawl, {"index.html": sound("home", "/a", "/a/"), "a.html": sound("a")}, "--json")
    assert [one["target"] for one in json.loads(done.stdout)["findings"] if one["severity"] == "error"] == [
        f"{HOME}/a/"
    ]


@pytest.mark.parametrize(
    ("path", "status", "location"),
    [
        ("/old/", 301, "/a.html"),
        ("/old?x=1", 301, "/a.html?x=1"),
        ("/blog/2026/%E6%97%A5/", 302, "/news/2026/%E6%97%A5/"),
        ("/by/ann/tea", 301, "/tea/ann"),
        ("/a.html", 200, None),  # a file comes first
        ("/b.html", 308, "/a.html"),
        ("/app/any/thing", 200, None),
        ("/lost/x", 404, None),
        ("/local", 404, None),
        ("/older", 404, None),
    ],
)
def test_a_builds_redirects(crawl, path, status, location):
    rules = (
        "\ufeff/old  /a.html\r\n# moved\r\n/blog/* /news/:splat 302\n/by/:who/:what /:what/:who\n/a.html /x\n"
        "/b.html /a.html 308!\n/app/* /a.html 200\n/lost/* /a.html 404\n/local /a.html 302 Country=jp\n"
    )
    folder = build(crawl, {"index.html": "", "a.html": "", "b.html": "", "_redirects": rules})
    answer = Folder(folder, HOME).answer(HOME + path)
    assert (answer.status, answer.location) == (status, location)


def test_lazy_pictures_drawings_and_those_for_sharing(serve, crawl):
    body = '<img alt="" data-src="/lazy.png">'
    body += '<svg><use href="/icons.svg#a"/><use href="#b"/><image xlink:href="/c.png"/></svg>'
    crawl(serve({"/": sound("home", body=body, head='<meta property="og:image" content="/og.png">')}), check="assets")
    assert {target for _, target in found(crawl)["broken_asset"]} == {"/lazy.png", "/icons.svg", "/c.png", "/og.png"}


def test_canonicals_that_disagree_and_one_that_google_ignores(sim):
    two = '<link rel="canonical" href="/a"><link rel="canonical" href="/">'
    ignored = '<link rel="canonical" href="/gone" media="print"><link rel="canonical" href="/b">'
    ignored += '<link rel="canonical" href="b">'
    sim(sim.site({"/": sound("home", "/a", "/b"), "/a": sound("a", head=two), "/b": sound("b", head=ignored)}))
    assert found(sim)["canonical_conflict"] == {("/a", "/")}


def test_what_a_sitemap_returns_and_what_it_may_not_list(sim):
    site = sim.site({name: sound(name) for name in ("/ja", "/de")} | {"/hid": sound("hid", head=GOOGLEBOT)})
    site.pages["/"] = sound("home", "/hid", head=alternate("ja", "/ja") + alternate("de", "/de"))
    back = f'<xhtml:link rel="alternate" hreflang="en" href="{site.url}/"/>'
    site.pages["/sitemap.xml"] = xml(f"<url><loc>{site.url}/ja</loc>{back}</url><url><loc>{site.url}/hid</loc></url>")
    sim(site)
    assert found(sim)["hreflang"] == {("/", "/de")}
    assert found(sim)["sitemap_entry"] == {("/hid", "/sitemap.xml")}
    assert "/hid" not in sim.ask("export", "--format", "sitemap")


def test_an_exported_sitemap_has_one_site_and_no_noindex_page(proxy, crawl):
    proxy.pages["http://a.test/"] = sound("home", "/b", "/c", "/d?" + "x" * 2040)
    proxy.pages["http://a.test/d?" + "x" * 2040] = sound("d")
    proxy.pages["http://a.test/b"] = sound("b")
    proxy.pages["http://a.test/c"] = sound("c", head='<meta name="robots" content="noindex">')
    proxy.pages["http://b.test/"] = sound("other")
    (seeds := crawl.folder / "seeds.txt").write_text("http://b.test/\n")
    crawl("http://a.test/", seeds=seeds, directives="ignore")
    done = crawl.run("sitecrawler", "export", crawl.db, "--format", "sitemap")
    assert re.findall("<loc>(.*?)<", done.stdout) == ["http://a.test/", "http://a.test/b"]
    assert "1 other page" in done.stderr


def test_link_text_is_no_command_for_ci(sim):
    sim(sim.site({"/": sound("home", body='<a href="/dead">##[error]boo</a>')}))
    for form in ("--format=text", "--format=csv", "--format=github", "--format=junit", "--json"):
        assert "##[" not in sim.ask("audit", form)
    assert json.loads(sim.ask("audit", "--json"))["findings"][0]["anchor"] == "##[error]boo"


def test_one_fix_is_one_cause(sim):
    dead = [*(f"/matrix/{name}" for name in ("a", "b", "deep/c")), "/docs/x", "/docs/y", "/docs/z"]
    views = [f"/list?sort={name}" for name in ("a", "b", "c", "d", "e", "f")]
    feed = '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'
    pages = {view: sound(f"order {number % 2}") for number, view in enumerate(views)}
    site = sim.site({"/": sound("home", *dead, *views, "/docs/ok", "/feed.xml", head=feed), "/docs/ok": sound("ok")})
    site.pages |= pages
    sim(site)
    findings = [one for some in audited(sim).findings.values() for one in some if one.check != "slow_page"]
    causes = [one for one in causes_of(findings) if one.check.severity == "error" or one.check == "duplicate"]
    assert {one.subject.removeprefix(site.url): len(one.findings) for one in causes} == {
        "/matrix/": 3,
        **dict.fromkeys(["/docs/x", "/docs/y", "/docs/z", "/feed.xml"], 1),
        "/list": 4,
    }
    assert len(causes) == 6
