from tests.server import Reply, page, plain, redirect


def test_every_spelling_of_a_url_is_one_row_and_one_request(serve, crawl):
    spellings = ["/a?x=1&y=2", "/a?y=2&x=1#top", "/b/../a?x=1&y=2&utm_source=z", "/%61/?x=1&y=2"]
    site = serve({"/": page(*spellings)}, page("/"))
    crawl(site, sitemaps="off")
    assert site.paths == ["/", "/a?x=1&y=2"]
    assert crawl.urls() == {"/": "ok", "/a?x=1&y=2": "ok"}


def test_the_linked_spelling_is_requested_and_links_resolve_from_it(sim):
    site = sim.site({"/": page("/docs/", "/q?b=%2B&a&b=1"), "/docs/": page("intro")}, page())
    sim(site, sitemaps="off")
    assert set(site.paths) == {"/", "/docs/", "/docs/intro", "/q?b=%2B&a&b=1"}


def test_a_redirect_that_adds_a_slash_stays_one_row(sim):
    site = sim.site({"/": page("/a"), "/a": redirect("/a/"), "/a/": page()})
    sim(site)
    assert sim.urls("state, fetch_url")["/a"] == ("ok", site.url + "/a/")


def test_the_other_slash_spelling_is_tried_after_a_404(sim):
    site = sim.site({"/": page("/a", "/a/"), "/a/": page(title="Found")})
    sim(site)
    assert sim.pages()["/a"] == "Found"


def test_an_allowed_spelling_replaces_a_blocked_one(sim):
    rules = plain("User-agent: *\nDisallow: /*utm_")
    site = sim.site({"/robots.txt": rules, "/": page("/a?utm_source=x", "/b"), "/b": page("/a"), "/a": page()})
    sim(site)
    assert site.paths == ["/", "/b", "/a"]


def test_identity_options_are_inherited_and_cannot_change(serve, crawl):
    site = serve({"/": page("/a", "/a/", "/b?ref=1", "/b?ref=2")}, page())
    crawl(site, trailing_slash="keep", drop_params="ref", sitemaps="off")
    crawl(site, refresh="all", sitemaps="off")
    assert set(crawl.urls()) == {"/", "/a", "/a/", "/b"}
    assert "trailing_slash='strip'" in crawl(site, trailing_slash="strip", status=2)


def test_a_shift_jis_page_gives_its_text_and_encodes_queries_its_own_way(serve, crawl):
    body = page("/日本?名=値", title="表示", text="日本語の本文です。").encode("cp932")
    site = serve({"/": Reply(body, type="text/html; charset=Shift_JIS")})
    crawl(site)
    assert site.paths[1] == "/%E6%97%A5%E6%9C%AC?%96%BC=%92l"
    assert crawl.pages("title, text")["/"] == ("表示", "日本語の本文です。\nlink")


def test_odd_links_are_recorded_and_never_stall_the_crawl(serve, crawl):
    odd = ["/a[1]|^", "/100%", "//", "http://[bad", "httpis://x", "file:///etc/passwd", "/" + "x" * 9000, "/%00", "/;x"]
    site = serve({"/": page(*odd, "mailto:a@b", "/" + "y" * 3000, "/last")}, page())
    crawl(site, sitemaps="off")
    assert {"/last", "/100%", "/" + "y" * 3000} < set(site.paths)
    assert {"httpis://x", "http://[bad", "file:///etc/passwd"} < set(crawl.sql("SELECT target FROM links"))
    assert crawl.sql("SELECT reason FROM urls WHERE state != 'ok'") == ["url_too_long"]
