"""A user's own pipelines and middlewares, whatever they do."""

import json

import pytest

from tests.harness import lines_with, path_of
from tests.scrapy_use.components import COMPONENTS
from tests.server import Reply, in_turn, page, prose, redirect, sitemap, tagged

# Most of these act only on URLs with "/marked" in them.
AHEAD, BEHIND = ("ITEM_PIPELINES", 50), ("ITEM_PIPELINES", 300)
SPIDER, DOWNLOADER = ("SPIDER_MIDDLEWARES", 543), ("DOWNLOADER_MIDDLEWARES", 543)
NOINDEX, NOARCHIVE = (f'<meta name="robots" content="{word}">' for word in ("noindex", "noarchive"))


@pytest.fixture(autouse=True)
def components(crawl):
    (crawl.folder / "mine.py").write_text(COMPONENTS)


def using(name, place):
    setting, order = place
    return f"--set={setting}={json.dumps({f'mine.{name}': order})}"


def by_path(items):
    return {path_of(item["url"]): item for item in items}


def test_a_pipeline_ahead_gets_one_plain_item_for_every_answer(serve, crawl):
    head = '<meta name="description" content="About tea"><link rel="canonical" href="/">'
    textless = {
        "/moved": redirect("/"),
        "/missing": Reply(status=404),
        "/noindex": page(text="words", head=NOINDEX),
        "/noarchive": page(text="words", head=NOARCHIVE),
    }
    site = serve({"/": page("/same", *textless), "/same": tagged(page(text="words")), **textless})
    site.pages["/sitemap.xml"] = sitemap(site.url + "/same")
    crawl(site, using("Record", AHEAD))
    (crawl.folder / "seen.jsonl").unlink()
    site.pages["/"] = page("/tea/", "/same", *textless)
    site.pages["/tea/"] = page(title="Tea", text="煎茶", head=head).replace("<html>", '<html lang="ja">')
    crawl.age(40 * 86400)
    crawl(site, using("Record", AHEAD))
    items = crawl.items("seen.jsonl")
    assert sorted(path_of(item["url"]) for item in items) == sorted(["/", "/tea", "/same", "/sitemap.xml", *textless])
    expected = {
        "fetch_url": site.url + "/tea/",
        "kind": "page",
        "status": 200,
        "title": "Tea",
        "description": "About tea",
        "lang": "ja",
        "text": "煎茶",
        "fields": {},
    }
    seen = by_path(items)
    assert {name: seen["/tea"][name] for name in expected} == expected
    assert path_of(seen["/tea"]["canonical"]) == "/"
    assert all(item.keys() >= {"url", "canonical", *expected} for item in items)
    assert {path: (item["kind"], item["status"]) for path, item in seen.items() if item["text"] is None} == {
        "/moved": ("page", 301),
        "/missing": ("page", 404),
        "/same": ("page", 304),
        "/noindex": ("page", 200),
        "/noarchive": ("page", 200),
        "/sitemap.xml": ("sitemap", 200),
    }


def test_edits_are_stored_from_the_item_or_a_dict_copy(serve, crawl):
    site = serve({"/": page("/marked", title="Item"), "/marked": page("/behind", title="Copy"), "/behind": page()})
    crawl(site, using("Edit", AHEAD), "-o", "out.jsonl")
    titles = {"/": "ITEM", "/marked": "COPY", "/behind": "TITLE"}
    assert crawl.pages("title, description, text") == {path: (titles[path], "Added", "replaced") for path in titles}
    assert crawl.fields() == {path: {"tags": ["茶", 1]} for path in titles}
    assert {path: item["title"] for path, item in by_path(crawl.items()).items()} == titles


def test_what_a_pipeline_takes_out_of_the_main_text_leaves_the_markdown(serve, crawl):
    site = serve({"/": page("/a", text="<b>Key</b> hunter2"), "/a": page(text="<b>Tea</b>")})
    crawl(site, using("Redact", AHEAD))
    assert crawl.pages("markdown") == {"/": "Key \\*\\*\\*  \nlink", "/a": "**Tea**"}


def test_a_pipeline_behind_sees_the_export_and_drops_only_from_that(serve, crawl):
    site = serve({"/": page("/marked", "/moved", "/noindex"), "/moved": redirect("/"), "/noindex": page(head=NOINDEX)})
    site.pages |= {"/marked": page("/behind"), "/behind": page(), "/sitemap.xml": sitemap(site.url)}
    crawl(site, using("RecordAndDrop", BEHIND), "-o", "out.jsonl", warc="warc")
    seen = by_path(crawl.items("seen.jsonl"))
    assert set(seen) == {"/", "/marked", "/behind", "/moved"}
    assert by_path(crawl.items()) == {path: item for path, item in seen.items() if path != "/marked"}
    assert set(crawl.pages()) == {"/", "/marked", "/behind"}
    assert crawl.urls("state, reason")["/marked"] == ("ok", None)
    assert "/marked" in crawl.archived()


@pytest.mark.parametrize(("name", "place"), [("ReturnNone", AHEAD), ("Filter", SPIDER)])
def test_an_item_that_is_not_passed_on_leaves_the_stored_copy(serve, crawl, name, place):
    site = serve({"/": page("/marked"), "/marked": page(title="Old"), "/behind": page()})
    crawl(site)
    site.pages["/marked"] = page("/behind", title="New")
    assert "raise DropItem" in crawl(site, using(name, place), refresh="all")
    assert crawl.pages() == {"/": "Title", "/marked": "Old", "/behind": "Title"}
    assert crawl.urls("state, reason")["/marked"] == ("skipped", "ignored")
    assert len(site.hits("/marked")) == 2


def test_an_item_of_another_shape_is_stored_with_what_it_holds(serve, crawl):
    site = serve({"/": page("/a", head='<meta name="description" content="Left out">'), "/a": page()})
    crawl(site, using("Reshape", AHEAD))
    assert crawl.pages("title, description, text") == dict.fromkeys(["/", "/a"], ("Mine", None, "mine"))


def test_a_dropped_page_is_not_kept_but_its_links_are_followed(serve, crawl):
    site = serve({"/": page("/marked/old"), "/marked/old": page(), "/marked/new": page("/behind"), "/behind": page()})
    crawl(site)
    assert "/marked/old" in crawl.pages()
    site.pages["/"] = page("/marked/old", "/marked/new")
    log = crawl(site, using("Drop", AHEAD), refresh="all", warc="warc")
    assert set(crawl.pages()) == crawl.archived() - {"/sitemap.xml"} == {"/", "/behind"}
    assert crawl.urls("state", "reason = 'dropped'") == {"/marked/old": "ok", "/marked/new": "ok"}
    assert "2 dropped" in log.partition("Finished after")[2]
    assert crawl.outcomes == ["finished"] * 2


def test_dropping_what_is_no_page_changes_nothing(serve, crawl):
    site = serve({"/": page("/same"), "/same": tagged(page(title="Kept")), "/moved": redirect("/target")}, page())
    site.pages["/sitemap.xml"] = sitemap(site.url)
    crawl(site, using("DropTextless", AHEAD))
    site.pages["/sitemap.xml"] = sitemap(site.url + "/listed", site.url + "/moved")
    crawl.age(40 * 86400)
    crawl(site, using("DropTextless", AHEAD))
    assert site.hits("/same")[-1].status == 304
    assert crawl.pages() == {"/": "Title", "/same": "Kept", "/listed": "Title", "/target": "Title"}
    assert crawl.urls()["/moved"] == "redirect"
    assert not crawl.urls(where="reason = 'dropped'")


@pytest.mark.parametrize(
    ("name", "place", "was_read"),
    [
        ("Crash", AHEAD, True),
        ("Unstorable", AHEAD, True),
        ("CrashOnOutput", SPIDER, True),
        ("CrashOnResponse", DOWNLOADER, False),
    ],
)
def test_a_components_error_fails_one_url_until_the_next_run(serve, crawl, name, place, was_read):
    site = serve({"/": page("/marked"), "/marked": page(title="Old"), "/behind": page(), "/other": page()})
    crawl(site)
    site.pages |= {"/": page("/marked", "/other"), "/marked": page("/behind", title="New")}
    log = crawl(site, using(name, place), refresh="all", traceback=True)
    assert name == "Unstorable" or "ValueError: my own bug" in log
    assert crawl.urls("state, reason", "kind = 'page' AND state != 'ok'") == {"/marked": ("failed", "component_error")}
    assert len(site.hits("/marked")) == 2  # once in each run
    assert crawl.pages()["/marked"] == "Old"
    assert "/other" in crawl.pages()
    assert not was_read or "/behind" in crawl.pages()
    crawl(site)
    assert crawl.pages()["/marked"] == "New"
    assert crawl.urls("state, reason")["/marked"] == ("ok", None)


def test_a_components_error_on_the_only_seed_fails_the_run(serve, crawl):
    site = serve(fallback=page())
    log = crawl(site.url + "/marked", using("CrashOnRequest", DOWNLOADER), sitemaps="off", status=1, traceback=True)
    assert "ValueError: my own bug" in log
    assert len((crawl.folder / "tries").read_text().splitlines()) == 1
    assert crawl.urls("state, reason") == {"/marked": ("failed", "component_error")}
    assert crawl.outcomes == ["failed"]


def test_an_ignored_or_swapped_request_is_skipped_until_the_next_run(serve, crawl):
    stored = ["/marked/ignored", "/marked/swapped", "/marked/late"]
    marked = [*stored, "/marked/ignored/new"]
    site = serve({"/": page(*stored), "/robots.txt": None, "/sitemap.xml": None})
    site.fallback = lambda hit: page(title="Old", text=prose(hit.path))
    crawl(site)
    site.pages["/"], site.fallback = page(*marked, "/other"), lambda hit: page(title="New", text=prose(hit.path))
    site.log.clear()
    crawl(site, using("Ignore", DOWNLOADER), "-o", "out.jsonl", refresh="all")
    assert sorted(site.paths) == ["/", "/instead", "/marked/late", "/other"]
    assert crawl.urls("state", "reason = 'ignored'") == dict.fromkeys(marked, "skipped")
    assert set(crawl.urls("run", "run = 2 AND url LIKE '%/marked/%'", "fetches")) == {"/marked/late"}
    assert crawl.pages() == {"/": "Title", "/other": "New", **dict.fromkeys(stored, "Old")}
    assert {"instead": site.url + "/instead"} in crawl.items()
    crawl(site)  # the one that was ignored after its download waits for its revisit
    assert crawl.pages() == {"/": "Title", "/other": "New", **dict.fromkeys(marked, "New"), "/marked/late": "Old"}


def test_a_middleware_may_retry_or_answer_by_itself(serve, crawl):
    site = serve({"/": page("/made-up", "/shy"), "/shy": in_turn(Reply(status=418), page(title="Second"))})
    site.pages["/behind"] = page()
    log = crawl(site, using("Helpful", DOWNLOADER))
    assert crawl.pages() == {"/": "Title", "/made-up": "Made up", "/behind": "Title", "/shy": "Second"}
    assert sorted(site.paths) == ["/", "/behind", "/shy", "/shy"]
    assert not lines_with("ERROR", log)
