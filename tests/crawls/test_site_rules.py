"""Rules for each site: scope=path, and the seeds table's arguments."""

import pytest

from sitecrawler.exceptions import BadArgument
from sitecrawler.params import Params
from tests.harness import lines_with
from tests.server import SLACK, page, prose, redirect, sitemap


def leaf(hit):
    return page(title=hit.path, text=f"{prose(hit.path)} <b>9 yen</b>")


def table(folder, *rows):
    (path := folder / "sites.csv").write_text("url,arguments\n" + "".join(f"{url},{own}\n" for url, own in rows))
    return path


def test_scope_path_keeps_to_the_seeds_folders(serve, crawl):
    links = "a", "/%7Etaro/b", "/~taro2/", "/~hanako/", "/", "/~jiro/c"
    site = serve({"/~taro/": page(*links)}, leaf)
    site.pages["/sitemap.xml"] = sitemap(site.url + "/~taro/listed", site.url + "/~hanako/listed")
    log = crawl(f"{site.url}/~taro/ {site.url}/~jiro/index.html", scope="path")
    assert set(crawl.pages()) == {"/~taro", "/~taro/a", "/~taro/b", "/~taro/listed", "/~jiro/index.html", "/~jiro/c"}
    assert crawl.urls("reason")["/~taro2"] == "excluded"
    assert "outside /~jiro/ /~taro/" in crawl.json("why", "/~saburo/")["rule"]
    assert "scope=path" not in log
    assert "/~taro/; scope=path keeps it inside" in crawl(f"{site.url}/~taro/")
    assert "/~hanako" in crawl.pages()
    crawl(f"{site.url}/~taro/", scope="path")
    assert "/~hanako" not in crawl.pages()


def test_a_seed_that_redirects_out_of_its_folder_says_so(serve, crawl):
    site = serve({"/old/": redirect("/new/"), "/new/": page("a")}, leaf)
    assert f"seed={site.url}/new/" in crawl(site.url + "/old/", scope="path")
    assert site.paths == ["/old/", "/new/"]


def test_a_rows_arguments_hold_in_place_of_the_runs(serve, crawl):
    paths = ["/a", "/b", "/tag/x", "/q/q/q/q/q/q/q"]
    plain, shop, small, flat = sites = [serve({"/": page(*paths)}, leaf) for _ in range(4)]
    own = "", "'extract=price=p b' exclude=/b delay=0.2 allow_trap=/q/", "max_pages=2", "max_depth=0"
    seeds = table(crawl.folder, *zip((site.url for site in sites), own, strict=True))
    crawl(None, seeds=seeds, exclude="/tag/")
    assert sorted(plain.paths) == ["/", "/a", "/b"]
    assert sorted(shop.paths) == ["/", "/a", paths[-1], "/tag/x"] and min(shop.gaps) > 0.15
    assert (len(small.paths), flat.paths) == (2, ["/"])
    assert crawl.outcomes == ["budget"]
    assert crawl.sql("SELECT url FROM pages WHERE fields LIKE '%9 yen%' AND url LIKE '%/a'") == [shop.url + "/a"]
    assert "exclude=/b" in crawl.json("why", shop.url + "/b")["rule"]


def test_a_sites_own_budget_is_apart_from_the_runs(serve, crawl):
    quick, slow = (serve({"/": page(*"abcdef")}, leaf) for _ in range(2))
    crawl(None, seeds=table(crawl.folder, (quick.url, ""), (slow.url, "max_pages=4 delay=0.2")), max_pages=2)
    assert (len(quick.paths), len(slow.paths)) == (2, 4)


def test_the_summary_names_hosts_that_are_no_longer_seeded(serve, crawl):
    kept, dropped = serve({"/": page()}), serve({"/": page()})
    assert not lines_with("Not seeded", crawl(f"{kept.url} {dropped.url}"))
    (line,) = lines_with("Not seeded", crawl(kept))
    assert dropped.url[7:] in line and kept.url[7:] not in line


def own_arguments(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "sites.csv").write_bytes(text.encode(encoding))
    return {host: site.own for host, site in Params.parse({"seeds": path}).sites.items()}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("url,arguments\nhttps://a.example/,delay=5\nhttps://b.example/,\n", "utf-8"),
        ("Arguments;URL\r\ndelay=5;a.example\r\n;b.example\r\n", "utf-8-sig"),
        ("名前\tURL\targuments\r\n店\ta.example\t delay=5\u3000\r\n庭\tb.example\r\n", "utf-16"),
        ('Our sites\n"url","arguments"\na.example,"delay=5\n"\na.example/x,\na.example/y,delay=5s\nb.example', "cp932"),
    ],
)
def test_the_table_as_people_save_it(tmp_path, text, encoding):
    assert own_arguments(tmp_path, text, encoding) == {"a.example": {"delay": "5"}, "b.example": {}}


@pytest.mark.parametrize(
    ("rows", "error"),
    [
        ("a.example,dealy=3", "line 2: unknown argument 'dealy'; did you mean 'delay'"),
        ("a.example,\nb.example,delay=soon", "line 3: bad delay='soon'"),
        ("a.example,robots=ignore", "line 2: robots holds for a whole run"),
        ("a.example,delay 5", "line 2: expected name=value"),
        ("a.example,exclude='a", "line 2: in its arguments: no closing quotation"),
        ("a.example,exclude=a{1,2}", "line 2: it has more cells"),
        ("a.example,exclude=a exclude=b", "line 2: exclude is given twice"),
        ("a.example/x,delay=1\na.example/y,delay=2", "line 3: delay='2' disagrees with delay='1' on line 2"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, error):
    with pytest.raises(BadArgument, match=error):
        own_arguments(tmp_path, "url,arguments\n" + rows)


def test_download_delay_is_a_floor_for_a_sites_own_delay(tmp_path):
    params = Params.parse({"seeds": table(tmp_path, ("a.example", "delay=1"))}, least_delay=3)
    assert params.of_site("a.example").delay == 3


@pytest.mark.parametrize(("of_the_run", "its_own"), [(30, 0.05), (0, 0.1)])
def test_a_sites_own_delay_replaces_that_of_the_run(serve, crawl, of_the_run, its_own):
    site = serve({"/": page("/a", "/b")}, page())
    (crawl.folder / "seeds.csv").write_text(f"url,arguments\n{site.url},delay={its_own}\n")
    crawl(None, seeds="seeds.csv", delay=of_the_run, max_time="20s")
    assert sorted(site.paths) == ["/", "/a", "/b"]
    assert min(site.gaps) > its_own * SLACK
