"""With no option given, nothing leaks or lingers."""

import os
import re
import shutil
import time

import pytest

from sitecrawler.search import Searcher
from sitecrawler.search.ranking import Narrowing
from sitecrawler.units import DAY, format_time
from sitecrawler.web.live import IndexState, LiveSearch, Unavailable
from tests.server import page, prose


def found(crawl, word):
    return ["/" + hit["url"].split("/", 3)[3] for hit in crawl.json("search", word)["results"]]


def public(crawl, word):
    searcher = Searcher([crawl.db], shows_private=False)
    searcher.refresh()
    results = searcher.search(word)
    return results.total, [hit.title for hit in results.results + results.related]


def others_rights(folder):
    return {file.name: file.stat().st_mode & 0o077 for file in folder.rglob("*") if file.stat().st_mode & 0o077}


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_a_private_site_and_its_links_stay_out_of_public_search(serve, crawl):
    open_site = serve({"/": page(title="Open", text="salaries")})
    closed = serve({"/": page(title="Payroll", text=f'salaries <a href="{open_site.url}">layoffs</a>')})
    crawl(open_site, header="Accept-Language: ja")
    crawl(closed.url.replace("//", "//ann:secret@"))
    assert (public(crawl, "salaries"), public(crawl, "layoffs")) == ((1, ["Open"]), (0, []))
    assert crawl.json("search", "salaries")["total"] == 2


def test_a_site_is_public_again_only_once_all_its_pages_were_fetched_openly(serve, crawl):
    site = serve({"/": page("/a"), "/a": page(title="A", text="salaries")})
    crawl(site, header="Cookie: id=1")
    for arguments in ({}, {"refresh": "all"}, {}):
        assert public(crawl, "salaries") == (0, [])
        crawl(site, **arguments)
    assert public(crawl, "salaries") == (1, ["A"])


def test_a_crawl_with_a_secret_makes_private_files(serve, crawl, usual_umask):
    site, out = serve({"/": page(text="salaries")}), crawl.folder / "out"
    crawl.db = out / "site.db"
    crawl(site)
    crawl.db.chmod(0o644)
    crawl(site, "-o", str(out / "pages.jsonl"), header="X-Key: 1", warc=out / "warc")
    crawl.ask("search", "salaries")
    crawl.ask("export", "documents", "--cursor", out / "cursor", "-o", out / "documents.jsonl")
    assert others_rights(out) == {}
    crawl.db.chmod(0o640)  # its owner's choice stands
    crawl(site, header="X-Key: 1")
    assert crawl.db.stat().st_mode & 0o077 == 0o040


@pytest.mark.parametrize("link", ["/a?PHPSESSID=5ec12e7", "/a?session_id=5ec12e7aaaaaaa", "/(S(5ec12e7))/a"])
def test_search_hands_out_no_session_id(serve, crawl, link):
    crawl(serve({"/": page(link)}, page(text="salaries")))
    assert found(crawl, "salaries") == ["/a"]
    assert "5ec12e7" not in crawl.ask("search", "salaries", "--json")


def test_a_mistyped_pattern_costs_no_history(sim):
    site = sim.site({"/": page("/a"), "/a": page(text=f"{prose(1)}<p>5 yen")})
    sim(site)
    site.pages["/a"] = page(text=f"{prose(1)}<p>7 yen")
    sim(site, refresh="all")
    sim(site, exclude="a$")
    assert set(sim.pages()) == {"/"}
    sim(site)
    assert set(sim.pages()) == {"/", "/a"}
    assert "+7 yen" in sim.ask("changes", "--since", "1", "--diff")


def test_another_seed_or_depth_removes_nothing(sim):
    site = sim.site({"/taro/": page("/taro/a"), "/hana/": page()}, page(text="Diary"))
    for seed, depth in (("/taro/", 5), ("/hana/", 5), ("/hana/", 4), ("/taro/", 0)):
        sim(site.url + seed, scope="path", max_depth=depth)
    assert set(sim.pages()) == {"/taro", "/taro/a", "/hana"}


@pytest.mark.parametrize("same_host", [False, True])
def test_a_site_leaves_with_its_row_and_comes_back(sim, same_host):
    first = sim.site({"/taro/": page("/taro/a"), "/hana/": page("/hana/a")}, lambda hit: page(text=prose(hit.path)))
    second, seeds = first if same_host else sim.site(first.pages, first.fallback), sim.folder / "sites.txt"
    both = [first.url + "/taro/", second.url + "/hana/"]
    for urls, count in ((both, 4), (both[:1], 2), (both[:1], 2), (both, 4)):
        seeds.write_text("\n".join(urls))
        sim(None, seeds=seeds, scope="path")
        assert len(sim.sql("SELECT url FROM pages")) == count


def test_forget_takes_the_copies_but_not_a_neighbours_placeholder(sim):
    diary, canonical = f"diary {prose(1)}", '<link rel="canonical" href="/taro">'
    copies = {"/taro": page(text=diary), "/taro?print": page(text="diary", head=canonical), "/p/1": page(text=diary)}
    empty = dict.fromkeys(("/soon", "/hana"), page(text="Under construction"))
    site = sim.site({"/": page(*copies, *empty), **copies, **empty})
    sim(site)
    assert "Its copy site0.test/p/1 went with it" in sim.ask("forget", site.url + "/taro", site.url + "/soon")
    sim(site, refresh="all")
    assert (set(sim.pages()), found(sim, "diary")) == ({"/", "/hana"}, [])
    sim.ask("forget", "--undo", site.url + "/taro")
    sim(site)
    assert set(sim.pages()) == {"/", "/hana", *copies}


def test_forget_goes_by_the_text_and_not_by_a_shared_canonical(sim):
    head, text = '<link rel="canonical" href="/staff">', prose("ann")
    staff = {
        f"/staff/{name}": page(f"/print/{name}", title=name, text=prose(name), head=head) for name in ("ann", "bob")
    }
    others = {"/staff": page(*staff), "/print/ann": page(title="Print: ann", text=f"{text}<p>Printed today")}
    old = dict.fromkeys(("/a", "/old/a"), page(text=prose("a")))
    site = sim.site({"/": page("/staff", *old), **staff, **others, **old})
    sim(site)
    sim.ask("forget", site.url + "/staff/ann", site.url + "/old/*")
    assert set(sim.pages()) == {"/", "/a", "/staff", "/staff/bob"}


def test_a_restored_backup_undoes_no_takedown_and_reuses_no_run(sim):
    site = sim.site({"/": page("/taro"), "/taro": page(text="diary")})
    sim(site)
    shutil.copy(sim.db, sim.folder / "backup")
    sim(site)
    sim.ask("forget", site.url + "/taro")
    shutil.copy(sim.folder / "backup", sim.db)
    assert found(sim, "diary") == []
    assert "diary" not in sim.ask("export")
    sim(site, refresh="all")
    assert (site.paths.count("/taro"), set(sim.pages())) == (1, {"/"})
    assert "Give --since 1 " in sim.ask("changes", "--since", "2", status=2)
    assert [change["change"] for change in sim.json("changes", "--since", "1")] == ["removed"]


def test_an_expired_page_is_in_no_export(sim):
    head = f'<meta name="robots" content="unavailable_after: {format_time(time.time() + DAY)}">'
    sim(sim.site({"/": page("/sale"), "/sale": page(text="Sale", head=head)}))
    assert "/sale" in sim.ask("export", "--format", "sitemap")
    sim.sql("UPDATE contents SET expires_at = expires_at - 2 * 86400")
    assert not any(re.search("Sale|/sale<", sim.ask("export", "--format", form)) for form in ("sitemap", "csv"))


def test_health_fails_a_site_that_is_no_longer_crawled(serve, crawl):
    site = serve({"/": page()})
    site.pages["/"] = page(site.url.replace("http:", "https:") + "/")
    crawl(site)
    assert [row["state"] for row in crawl.json("health")] == ["ok"]
    crawl.age(9 * DAY)
    crawl.ask("refetch", "/")
    assert "not crawled for 9" in crawl.ask("health", status=3)
    crawl.ask("health", "--max-age", "10d")
    assert "bad --max-age" in crawl.ask("health", "--max-age", "soon", status=2)


def test_health_fails_a_site_with_no_page(sim):
    sim(sim.site({"/": page(head='<meta name="robots" content="noindex">')}))
    assert "no page is stored" in sim.ask("health", status=3)


def test_a_csv_file_that_lacks_a_column_is_refused_before_any_request(serve, crawl):
    site, file = serve({"/": page()}), crawl.folder / "pages.csv"
    file.write_text("title,url\n")
    assert "pages.csv has no column for fetch_url" in crawl(site, "-o", "pages.csv", status=1)
    assert (site.log, file.read_text()) == ([], "title,url\n")
    crawl(site, "-o", "pages.csv", "-s", "FEED_EXPORT_FIELDS=url,title")
    assert file.read_text().splitlines() == ["title,url", f"Title,{site.url}"]


def test_a_file_that_has_just_gone_is_not_called_ready(sim):
    sim(sim.site({"/": page(*(f"/{n}" for n in range(20)))}, lambda hit: page(text=f"tea {prose(hit.path)}")))
    live = LiveSearch([sim.db])
    live._refresh_if_due()
    assert live.search("tea", 10, 0, Narrowing())[1] is IndexState.READY
    sim.db.unlink()
    with pytest.raises(Unavailable):
        live.search("tea", 10, 0, Narrowing())
