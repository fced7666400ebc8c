import sqlite3
import sys
from contextlib import closing

import pytest

from sitecrawler.policy.forgotten import Forgotten, Target
from sitecrawler.store.lock import WriterLock
from tests.server import page, plain, prose, redirect, sitemap

SECRETS = ("secrettitle", "secrettext", "secretearlier", "secretanchor", "secretaddress")


def secret(hit, words="secrettext"):
    links = '<a href="/a">secretanchor</a> <a href="http://ads.test/secretaddress">ad</a>'
    return page(title="secrettitle", text=f"{words} {prose(hit.path, 3000)} {links}")


def host(site):
    return site.url.removeprefix("http://")


def test_a_host_leaves_no_bytes_and_is_never_asked_again(serve, crawl):
    paths = [f"/p{n}" for n in range(12)]
    gone = serve({"/": page("/a", *paths)}, lambda hit: secret(hit, "secretearlier"))
    head = f'<img src="{gone.url}/i.png">'
    kept = serve({"/": page(gone.url + "/a", gone.url + "/new", "/go", head=head), "/go": redirect(gone.url + "/b")})
    crawl(seeds := f"{gone.url} {kept.url}")
    gone.fallback = secret
    crawl(seeds, refresh="all")
    assert crawl.json("search", "secrettext")["total"]
    size, pages = crawl.db.stat().st_size, len(crawl.sql("SELECT 1 FROM pages")) - 1
    assert f"would erase {pages} pages, {pages - 1} earlier versions" in crawl.ask("forget", host(gone), "--dry-run")
    assert crawl.holders("secrettext")

    assert "WARC" in crawl.ask("forget", host(gone))
    assert [crawl.holders(word) for word in SECRETS] == [set()] * len(SECRETS)
    assert crawl.db.stat().st_size < size * 0.7
    assert [change["what"] for change in crawl.json("changes")] == ["forgotten"] * pages
    assert crawl.json("search", "secrettext")["total"] == 0
    assert [site["host"] for site in crawl.json("health")] == [host(kept)]

    gone.log.clear()
    kept.pages["/robots.txt"] = plain(f"Sitemap: {gone.url}/map.xml\nSitemap: {kept.url}/map.xml")
    kept.pages["/map.xml"] = sitemap(gone.url + "/listed")
    assert "was forgotten" in crawl(seeds, refresh="all", check="external,assets")
    crawl(kept, refresh="all", check="external,assets")
    assert "forgotten" in crawl.ask("refetch", gone.url + "/a", status=1)
    assert gone.log == []
    assert crawl.json("why", gone.url + "/never-seen")["reason"] == "forgotten"

    assert host(gone) in crawl.ask("forget", "--list")
    crawl.ask("forget", "--undo", host(gone))
    crawl(seeds)
    assert len(crawl.sql("SELECT 1 FROM pages")) > pages


def test_a_url_and_a_prefix(serve, crawl):
    paths = "/~taro/", "/~taro/a?x=1", "/~taro2", "/one", "/one/more", "/日記/1"
    site = serve({"/": page(*paths)}, lambda hit: page(title=hit.path))
    crawl(site)
    crawl.ask("forget", f"{host(site)}/%7etaro/*", f"https://{host(site)}/one/#top", f"{site.url}/日記*")
    crawl(site, refresh="all")
    assert set(crawl.pages()) == {"/", "/~taro2", "/one/more"}
    assert [len(site.hits(path)) for path in ("/~taro/", "/one", "/one/more")] == [1, 1, 2]


def test_other_addresses_of_the_same_page_are_named(serve, crawl):
    same = page(text=prose("same"))
    others = {"/part": page(head='<link rel="canonical" href="/a">'), "/print": same, "/new": page(text="New")}
    site = serve({"/": page("/a", "/old", *others), "/a": same, "/old": redirect("/new"), **others})
    crawl(site)
    said = crawl.ask("forget", site.url + "/a", site.url + "/old")
    assert (said.count("went with it"), said.count("stored as"), f"stored as {site.url}/new." in said) == (2, 1, True)


def test_a_prefix_covers_doubled_slashes():
    assert Forgotten([Target("a.test", "/x/staff/", is_prefix=True)]).target_for("http://a.test/x//staff/taro")


def test_bad_targets_change_nothing(serve, crawl):
    site = serve({"/": page()})
    crawl(site)
    for target in ("exmaple", f"{site.url}/nothing/*", "*.example.com", "ftp://example.com", ""):
        assert target[-8:] in crawl.ask("forget", host(site), target, status=2)
    assert "not among" in crawl.ask("forget", "--undo", "example.com", status=2)
    assert crawl.pages() and not crawl.ask("forget", "--list")
    assert "nothing is stored" in crawl.ask("forget", "example.com", "https://example.org/a")
    assert f"{host(site)} still has 1 page" in crawl.ask("forget", "127.0.0.1")
    assert crawl.outcomes == ["finished"]
    crawl.run("sitecrawler", "forget", "missing.db", "example.com", status=1)
    assert not (crawl.folder / "missing.db").exists()


def test_it_refuses_beside_a_crawl_and_owns_up_beside_a_reader(serve, crawl):
    site = serve({"/": secret})
    crawl(site)
    lock = WriterLock(crawl.db)
    assert "another crawl" in crawl.ask("forget", host(site), status=75)
    lock.release()
    with closing(sqlite3.connect(crawl.db)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM pages").fetchall()
        assert "run this again" in crawl.ask("forget", host(site), status=1)
    crawl.ask("forget", host(site))
    assert not crawl.holders("secrettext")


@pytest.mark.parametrize(("victim", "pages"), [("erasure.delete_unreferenced", 2), ("Database.shrink", 0)])
def test_a_kill_leaves_all_or_nothing(serve, crawl, victim, pages):
    site = serve({"/": secret, "/a": secret})
    crawl(site)
    program = (
        "import os, pathlib; from sitecrawler.forget import forget, erasure, Database;"
        f"{victim} = lambda *_, **__: os.kill(os.getpid(), 9); forget(pathlib.Path('site.db'), [{host(site)!r}])"
    )
    crawl.finish(crawl.spawn([sys.executable, "-c", program]), status=-9)
    assert (crawl.sql("PRAGMA integrity_check"), len(crawl.pages())) == (["ok"], pages)
    crawl.ask("forget", host(site))
    assert not crawl.holders("secrettext")


def test_other_codes_requests_are_refused_too(serve, crawl):
    site, gone = serve({"/": page()}), serve({"/": page()})
    crawl(site)
    crawl.ask("forget", host(gone))
    (crawl.folder / "own.py").write_text(
        "from scrapy import Request\nfrom sitecrawler.spiders import site\n"
        "class Own(site.SiteSpider):\n    name = 'own'\n    async def start(self):\n"
        f"        for url in {[gone.url, site.url + '/own']}: yield Request(url, callback=lambda response: None)"
    )
    crawl(site, spider="own.py")
    assert site.hits("/own") and gone.log == []


@pytest.mark.parametrize(
    ("target", "url", "is_covered"),
    [
        (Target("a.example"), "http://a.example/x", True),
        (Target("a.example"), "http://a.example.org/x", False),
        (Target("a.example", "/"), "https://a.example/", True),
        (Target("a.example", "/"), "https://a.example/x", False),
        (Target("a.example", "/x?a=1&b=2"), "https://a.example/x/?b=2&a=1&utm_source=c", True),
        (Target("a.example", "/x/", True), "https://a.example/x?page=2", True),
        (Target("a.example", "/x/", True), "https://a.example/xy", False),
        (Target("a.example", "/%E6%97%A5", True), "https://a.example/%93%FA/1", True),
    ],
)
def test_what_a_target_covers(target, url, is_covered):
    assert bool(Forgotten([target]).target_for(url)) == is_covered
