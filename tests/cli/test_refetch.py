from tests.server import Reply, page, plain, redirect, tagged


def test_only_these_urls_are_visited_under_their_sites_arguments(serve, crawl):
    site = serve({"/": page("/a", "/b", "/c", "/d", "/tag/x"), "/b": tagged(page())}, page(text="<b>1</b>"))
    (seeds := crawl.folder / "sites.csv").write_text(f"url,arguments\n{site.url},'extract=n=p b' exclude=/tag/\n")
    crawl(None, seeds=seeds, agent="teabot", contact="me@tea.example", refresh="all", max_pages=5)
    seeds.unlink()
    crawl.age(10**7)  # all is due
    site.pages |= {"/a": page("/new", title="Right", text="<b>2</b>"), "/c": Reply(status=410), "/d": redirect("/e")}
    site.log.clear()
    said = crawl.ask("refetch", site.url + "/a", "/b", "/c", "/d", "/unlinked")
    assert set(site.paths) == {"/a", "/b", "/c", "/d", "/unlinked", "/"}  # the last shows that the site works
    assert [line.split()[1] for line in said.splitlines()] == [
        "changed:",
        "unchanged",
        "removed:",
        "redirects",
        "added",
    ]
    assert site.log[-1].headers["User-Agent"] == "teabot/1.0.0 (+me@tea.example)"
    assert crawl.fields()["/a"] == {"n": "2"}
    assert {path for path, state in crawl.urls().items() if state == "queued"} == {"/new", "/e"}
    assert [row["state"] for row in crawl.json("health", "--max-age", "999d")] == ["ok"]


def test_what_can_not_be_refetched_says_why(serve, crawl):
    site = serve({"/": page("/a", "/b"), "/robots.txt": plain("User-agent: *\nDisallow: /b")}, page())
    crawl(site, exclude="/tag/")
    site.pages["/a"] = Reply(status=403)
    lines = crawl.ask("refetch", "/a", "/b", "/tag/x", status=1).splitlines()
    for line, cause in zip(lines, ("HTTP 403", "robots.txt", "exclude=/tag/"), strict=True):
        assert cause in line
    assert not site.hits("/b") and "/a" in crawl.pages()
    assert "never been crawled" in crawl.ask("refetch", "http://127.0.0.1:9/", status=2)


def test_a_secret_must_be_given_again(serve, crawl):
    site = serve({"/": page()})
    crawl(site.url.replace("//", "//me:hunter2@"), header="X-Key: swordfish")
    assert not crawl.holders("hunter2") and not crawl.holders("swordfish")
    assert "Authorization and X-Key" in crawl.ask("refetch", "/", status=2)
    crawl.ask("refetch", "/", "--header", "X-Key: swordfish", "--header", "Authorization: Basic eA==")
    assert site.log[-1].headers["X-Key"] == "swordfish"
