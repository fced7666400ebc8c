"""`content` and `furniture`, and reading pages again when they change."""

from tests.server import Reply, page, prose, tagged

MAIN = f"<main><p>{prose('main')}</p></main>"
LUNCH = page("/plain").replace("<p></p>", f'<nav class="menu"><p>Soup.</p><p class="ad">Hats.</p></nav>{MAIN}')


def test_they_say_what_is_content_and_are_no_change(serve, crawl):
    site = serve({"/": tagged(LUNCH), "/plain": tagged(page(text="No match.<b class=ad>Caps.</b>"))})
    crawl(site)
    usual = crawl.pages("main_text, markdown")
    crawl(site, content=".menu", furniture=".ad")
    assert crawl.pages("main_text, markdown") == {"/": ("Soup.", "Soup."), "/plain": ("No match.", "No match.")}
    assert "Hats." in crawl.pages("text")["/"]
    assert crawl.changes() == {}
    crawl(site)
    assert (crawl.pages("main_text, markdown"), crawl.changes()) == (usual, {})


def test_an_edit_made_meanwhile_is_a_change(sim):
    edits = {"/text": ("Soup", "Stew"), "/link": ("/one", "/two"), "/ad": ("Hats", "Caps")}
    before = LUNCH.replace("Soup.", '<a href="//x.test/one">Soup</a>.')
    site = sim.site({"/": page(*edits)} | dict.fromkeys(edits, before))
    sim(site)
    site.pages |= {path: before.replace(*edit) for path, edit in edits.items()}
    sim(site, content=".menu", furniture=".ad")
    assert sim.urls("what", "run = 2", "changes") == {"/text": "text", "/link": "links"}


def test_a_page_that_missed_the_run_is_read_again_later(sim):
    site = sim.site({"/": page("/lunch"), "/lunch": tagged(LUNCH)})
    sim(site)
    site.pages["/lunch"] = Reply(status=500)
    sim(site, content=".menu")
    site.pages["/lunch"] = tagged(LUNCH)
    sim(site, content=".menu", refresh="all")
    assert (sim.pages("main_text")["/lunch"], sim.changes()) == ("Soup.\nHats.", {})


def test_each_site_has_its_own(serve, crawl):
    first, second = serve({"/": LUNCH}), serve({"/": LUNCH})
    (crawl.folder / "sites.csv").write_text(f"url,arguments\n{first.url},content='nav .ad'\n{second.url},\n")
    crawl(None, seeds="sites.csv")
    texts = dict(crawl.sql("SELECT url, main_text FROM pages"))
    assert texts[first.url] == "Hats."
    assert prose("main") in texts[second.url]


def test_a_bad_one_is_refused_before_any_request(serve, crawl):
    site = serve()
    assert "bad furniture='p[': not a CSS selector" in crawl(site, furniture="p[", status=2)
    assert not site.log


def test_matches_keep_their_form(sim):
    body = "<table><tr class=r><th>Tea<td>5<tr class=r><th>Cake<td>7<tr><th>Ad<td>0</table><pre><code class=r>a\n  b"
    sim(
        sim.site({"/": body + "</code></pre><p class=r><img class=ad alt=Hats src=/h.png>End"}),
        content=".r",
        furniture=".ad",
    )
    markdown = sim.pages("markdown")["/"]
    assert (markdown.count("| --- | --- |"), "```\na\n  b\n```" in markdown, "Hats" in markdown) == (1, True, False)


def test_an_unedited_file_is_no_change_when_it_is_read_by_other_rules(serve, crawl):
    site = serve(
        {"/": page("/a.csv"), "/a.csv": Reply("a,b\n1,2\n", headers={"Content-Type": "text/csv", "ETag": '"1"'})}
    )
    crawl(site)
    crawl.sql("UPDATE contents SET text = 'a hidden row', main_text = NULL")
    crawl.sql("UPDATE resources SET needs_rereading = 1")
    crawl(site, refresh="all")
    assert "/a.csv" not in crawl.changes()
    assert crawl.pages("text")["/a.csv"] == "a b\n1 2"
