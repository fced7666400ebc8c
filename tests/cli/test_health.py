import json
import shutil

from sitecrawler.units import DAY
from tests.server import Reply, page, prose


def healthy(count=3):
    paths = [f"/p{n}" for n in range(count)]
    return {"/": page(*paths), **{path: page(title=path, text=prose(path)) for path in paths}}


def rows(crawl, status=0):
    return {"http://" + row["host"]: row for row in crawl.json("health", status=status)}


def test_which_sites_fail_since_when_and_why(serve, crawl):
    good, banned, down, resting, behind = sites = [serve(healthy()) for _ in range(5)]
    (seeds := crawl.folder / "sites.txt").write_text("\n".join(site.url for site in sites))
    crawl(None, seeds=seeds)
    assert {(row["state"], row["pages"], row["cause"]) for row in rows(crawl).values()} == {("ok", 4, None)}
    assert crawl.json("status")["error_share"] == 0  # none of them has a sitemap

    banned.pages, banned.fallback = {}, Reply(status=403)
    down.close()
    resting.pages["/"] = Reply(status=429, headers={"Retry-After": "86400"})
    behind.pages, behind.fallback = {"/": behind.pages["/"]}, Reply(status=418)
    for _ in range(2):
        crawl.age(DAY)
        crawl(None, seeds=seeds, refresh="all")
    found = rows(crawl, status=3)
    assert [found[site.url]["state"] for site in sites] == ["ok", "failing", "failing", "waiting", "failing"]
    for site, cause in ((banned, "403"), (down, "refused"), (resting, "Retry-After"), (behind, "3 of 4 pages fail")):
        assert cause in found[site.url]["cause"]
    first, second, _ = crawl.sql("SELECT substr(started_at, 1, 16) FROM runs")
    assert found[banned.url]["since"].startswith(second) and first <= found[banned.url]["last_success"] < second
    assert " failing " in crawl.ask("health", status=3).splitlines()[1]

    crawl.age(7 * DAY)
    assert "no success for" in rows(crawl, status=3)[resting.url]["cause"]
    banned.pages = healthy()
    seeds.write_text(f"{good.url}\n{banned.url}")
    crawl(None, seeds=seeds)
    assert {url: row["state"] for url, row in rows(crawl).items()} == {good.url: "ok", banned.url: "ok"}


def test_many_files_of_which_one_is_damaged(serve, crawl):
    crawl(serve(healthy()))
    shutil.copy(crawl.db, crawl.folder / "copy.db")
    (crawl.folder / "bad.db").write_text("words")
    found = json.loads(crawl.run("sitecrawler", "health", ".", "site.db", "--json", status=3).stdout)
    assert [(row["database"], row["state"]) for row in found] == [
        ("bad.db", "failing"),
        ("copy.db", "ok"),
        ("site.db", "ok"),
    ]


def test_a_sitemap_that_has_gone_is_an_error(serve, crawl):
    site = serve({"/": page(), "/sitemap.xml": Reply("<urlset/>", type="application/xml")})
    crawl(site)
    del site.pages["/sitemap.xml"]
    crawl(site)
    assert crawl.json("status")["error_share"] == 0.5


def test_a_forgotten_seed_does_not_fail_for_ever(serve, crawl):
    folder, whole = serve({"/~taro/": page()}), serve(healthy())
    (seeds := crawl.folder / "sites.txt").write_text(f"{folder.url}/~taro/\n{whole.url}")
    crawl(None, seeds=seeds)
    folder.pages["/~taro/"] = whole.pages["/"] = Reply(status=403)
    crawl(None, seeds=seeds, status=1)
    crawl.ask("forget", f"{folder.host}/~taro/*", whole.url + "/")
    assert list(rows(crawl, status=3)) == [whole.url]
    crawl(None, seeds=seeds)
    assert rows(crawl)[whole.url]["state"] == "ok"
