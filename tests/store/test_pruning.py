"""The file levels off."""

from sitecrawler.units import DAY
from tests.server import Reply, page, plain, prose, redirect


def test_rows_that_nothing_refers_to_go_with_the_history(sim):
    site, counts = sim.site(), []
    site.fallback = lambda hit: redirect(f"http://shop.test{hit.path}", 302) if "click" in hit.path else None
    for day in range(7):
        varying = f"http://ad{day}.test/", f"/click{'abcdefg'[day]}", f"http://bad host/{day}", f"/dead{'abcdefg'[day]}"
        head = f'<link rel="stylesheet" href="http://127.0.0.1:9/{day}.css">'
        site.pages = {"/": page(*varying, "/a", *["/orphan"] * (day == 0), head=head), "/a": page("http://b.test/")}
        site.pages["/orphan"] = page("http://kept.test/", text=prose("orphan"))
        sim(site, keep_history="36h")
        counts.append(sim.sql("SELECT (SELECT count(*) FROM resources), (SELECT count(*) FROM hosts)")[0])
        sim.age(DAY)
    assert counts[1] < counts[2] and counts[4] == counts[5] == counts[6]
    assert "/orphan" in sim.pages()
    assert sim.json("why", "http://kept.test/")["path"] == [site.url, site.url + "/orphan", "http://kept.test"]
    for table in ("edges", "attachments", "entries"):
        assert not sim.sql(f"SELECT 1 FROM {table} WHERE target NOT IN (SELECT id FROM resources)")
    assert not sim.sql("SELECT 1 FROM resources WHERE found_on NOT IN (SELECT id FROM resources)")


def test_the_way_to_a_stored_page_outlives_its_links(sim):
    site = sim.site({"/": page("/old"), "/old": redirect("/new"), "/new": page(text=prose("new"))})
    sim(site)
    site.pages["/"] = page()
    for _ in range(3):
        sim(site, keep_history="1h")
        sim.age(DAY)
    assert len(sim.json("why", "/new")["path"]) == 3


def test_a_removed_pages_links_go_with_it_and_space_is_given_back(serve, crawl):
    big = {path: page(f"http://far.test{path}", text=prose(path, 30_000)) for path in ("/a", "/b", "/c", "/d")}
    site = serve({"/": page(*big), **big})
    crawl(site)
    size = crawl.db.stat().st_size
    site.pages |= {"/robots.txt": plain("User-agent: *\nDisallow: /a"), "/b": Reply(status=403)}
    for _ in range(2):
        crawl(site, refresh="all", exclude="/c", out_of_scope="remove")
    assert crawl.sql("SELECT target FROM links WHERE NOT internal") == ["http://far.test/d"]
    assert crawl.db.stat().st_size < size * 0.7
