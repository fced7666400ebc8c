"""Every real edit is told once, and nothing else is."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from sitecrawler.pages.ticks import without_ticks
from sitecrawler.watch.words import marked
from tests.server import Reply, page, prose

ATOM = "{http://www.w3.org/2005/Atom}"


def post(name, more=""):
    return page(title=name, text=f"{prose(name)}<p>{more}")


@pytest.mark.parametrize(
    ("before", "after", "is_change"),
    [
        ("by bob, 59 minutes ago", "by bob, about 2 hours ago", False),
        ("Added less than a minute ago.", "Added 1 year, 2 months ago.", False),
        ("ann さんが1分未満前に追加.", "ann さんが約1時間前に追加.", False),
        ("更新 5分前", "更新 3ヶ月前", False),
        ("viewed 41 times.", "viewed 1,057 times.", False),
        ("1 view · 3 downloads", "1.2k views · 40 downloads", False),
        ("閲覧数：41 回", "閲覧数：1,057 回", False),
        ("3日前までに予約", "5日前までに予約", True),
        ("利用日の3日前に連絡", "利用日の5日前に連絡", True),
        ("開始10分前に締め切ります", "開始30分前に締め切ります", True),
        ("Due in 3 days", "Due in 5 days", True),
        ("Up to 5 downloads", "Up to 3 downloads", True),
        ("5 downloads per month", "3 downloads per month", True),
        ("Price: $49 Download now", "Price: $79 Download now", True),
        ("Version 3.11 download", "Version 3.12 download", True),
        ("The plan includes 100 downloads.", "The plan includes 20 downloads.", True),
        ("No refund if you bought it over 30 days ago.", "No refund if you bought it over 14 days ago.", True),
        ("Crash if empty 5 days ago", "Crash if empty 6 days ago", False),
        ("Closed 5 days ago", "Closed 6 days ago", False),
        ("申込締切：3日前", "申込締切：7日前", True),
        ("扉は15分前に開きます。", "扉は30分前に開きます。", True),
        ("キャンセル料は7日前 50%です。", "キャンセル料は3日前 50%です。", True),
        ("In stock: 5", "In stock: 3", True),
        ("900 yen, 2 days ago", "950 yen, 3 days ago", True),
    ],
)
def test_what_ticks(before, after, is_change):
    assert (without_ticks(before) != without_ticks(after)) == is_change


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("Cool the water to 70 °C.", "Cool the tea to 80 °C.", [["water", "70"], ["tea", "80"]]),
        ("受付は月曜日です。料金は900円。", "受付は金曜日です。料金は1,200円。", [["月", "900"], ["金", "1,200"]]),
    ],
)
def test_the_changed_words(old, new, words):
    assert [[text for text, is_changed in side if is_changed] for side in marked(old, new)] == words


def test_ticks_are_stored_but_cost_no_version_and_show_in_no_diff(sim):
    site = sim.site()
    for age, price in ((1, 900), (2, 950), (3, 950), (4, 950), (5, 990)):
        site.pages["/"] = post("tea", f"Added {age} minutes ago<p>Wind {age}<p>{price} yen")
        sim(site, ignore=r"Wind \d")
    diffs = [row["diff"].split("\n")[2:] for row in sim.json("changes", "--since", "1", "--diff")]
    edited = [[line for line in diff if line[0] in "+-"] for diff in diffs]
    assert edited == [["-900 yen", "+950 yen"], ["-950 yen", "+990 yen"]]
    assert (sim.sql("SELECT count(*) FROM versions"), "Wind 5" in sim.pages("text")["/"]) == ([2], True)


def test_a_new_pattern_is_no_change(sim):
    site = sim.site({"/": post("tea", "Wind 4")})
    sim(site)
    site.pages["/"] = post("tea", "Wind 9")
    sim(site, ignore=r"Wind \d")
    assert sim.changes() == {}


def test_a_link_that_has_stood_still_holds_no_token(sim):
    site = sim.site()
    for video, visit, is_change in (("1a2b3c4d5e", 1, False), ("1a2b3c4d5e", 2, False), ("9f8e7d6c5b", 3, True)):
        links = f'See <a href="//v.test/?v={video}">it</a> or <a href="//v.test/?t=abcdef0{visit}">this</a> today.'
        site.pages["/"] = post("tea", links)
        sim(site)
        assert (sim.changes() == {"/": "changed"}) == is_change
    assert sim.json("changes", "--diff")[0]["edits"] == {
        "links_added": ["http://v.test?v=9f8e7d6c5b"],
        "links_removed": ["http://v.test?v=1a2b3c4d5e"],
    }


@pytest.mark.parametrize(
    ("headers", "size", "is_change"),
    [({"ETag": '"2"'}, 9, True), ({"ETag": '"1"'}, 20, False), ({}, 20, True), ({}, 9, False)],
)
def test_a_file_that_is_not_read(serve, crawl, headers, size, is_change):
    site = serve({"/": page("/a.zip"), "/a.zip": Reply(bytes(9), type="application/zip", headers={"ETag": '"1"'})})
    crawl(site)
    site.pages["/a.zip"] = Reply(bytes(size), type="application/zip", headers=headers)
    crawl(site, refresh="all")
    assert [row["what"] for row in crawl.json("changes")] == ["file"] * is_change


def test_a_removed_page_keeps_its_title_unless_it_was_withdrawn(sim):
    site = sim.site({"/": page("/a", "/b", text=prose(1)), "/a": post("Sale"), "/b": post("Secret")})
    sim(site)
    site.pages |= {"/a": None, "/b": post("Secret").replace("</head>", "<meta name=robots content=noindex>")}
    sim(site, refresh="all")
    said = sim.ask("changes", "--since", "0", "--diff")
    assert (said.count("Sale"), said.count("Secret")) == (2, 0)


def listing(*paths, more=""):
    items = "".join(f'<li><a href="{path}">The notice at {path}, in full</a>' for path in paths)
    return page(title="List", text=f"<main><h1>List</h1><ul>{items}</ul>{more}</main>")


def test_a_listings_own_price_is_shown_beside_an_unrelated_edit(sim):
    teas = [f"/p{n}" for n in range(8)]
    site = sim.site({"/": page("/shop"), "/shop": listing(*teas).replace("</a>", "</a> ¥500")})
    site.fallback = lambda hit: post(hit.path)
    sim(site)
    site.pages |= {"/p1": post("/p1", "A slip is mended."), "/shop": site.pages["/shop"].replace("¥500", "¥900", 1)}
    sim(site, refresh="all")
    assert "¥900" in sim.ask("changes", "--diff")


def test_one_edit_is_one_entry(sim):
    old = [f"/p{n}" for n in range(8)]
    site = sim.site({"/": page("/news", "/jobs"), "/news": listing(*old), "/jobs": listing(*old[::-1])})
    site.fallback = lambda hit: post(hit.path, "Open until five.")
    sim(site)
    site.fallback = lambda hit: post(hit.path, "Open until noon.")
    site.pages |= {
        "/news": listing("/fresh", *old),
        "/jobs": listing("/fresh", *old[::-1], more="<p>Cook wanted, evenings"),
    }
    sim(site, refresh="all")
    said = sim.ask("changes", "--diff")
    assert (said.count("noon"), "/news" in said, "/jobs" in said, "/p7" in said) == (1, False, True, True)
    assert "Left out: 1 listing" in said
    assert "/news" in sim.ask("changes", "--all")
    assert len(sim.json("changes", "--include", "/p")) == 8


def test_a_cursor_tells_each_change_once_even_after_a_restore(sim):
    site, cursor = (
        sim.site({"/": page("/a", "/b"), "/a": post("a"), "/b": post("b")}),
        ("--cursor", sim.folder / "seen"),
    )
    sim(site)
    sim.ask("changes", *cursor)
    shutil.copy(sim.db, sim.folder / "backup")
    site.pages["/a"] = post("a", "Now 90 yen")
    for _ in range(2):
        sim(site, refresh="all")
    assert "Now 90 yen" in sim.ask("changes", "--diff", *cursor)
    assert sim.ask("changes", *cursor) == ""
    shutil.copy(sim.folder / "backup", sim.db)
    site.pages["/b"] = post("b", "Now 70 yen")
    sim(site, refresh="all")
    assert [row["title"] for row in sim.json("changes", *cursor)] == ["b"]
    assert "not a cursor" in sim.ask("changes", "--cursor", sim.folder / "backup", status=2)
    cursor[1].write_text(json.dumps(json.loads(cursor[1].read_text()) | {"runs": 5}))
    assert "not a cursor" in sim.ask("changes", *cursor, status=2)


def test_the_feed(sim):
    site = sim.site({"/": post("A & B", "Now 70 yen")})
    sim(site)
    first = ElementTree.fromstring(sim.ask("changes", "--format", "atom").encode()).findtext(f"{ATOM}entry/{ATOM}id")
    site.pages["/"] = post("A & B", "Now 90 yen &lt;script&gt;\x08")
    sim(site)
    new, old = ElementTree.fromstring(sim.ask("changes", "--format", "atom").encode()).iter(f"{ATOM}entry")
    assert (old.findtext(f"{ATOM}id"), new.findtext(f"{ATOM}title")) == (first, "Changed: A & B")
    content = new.findtext(f"{ATOM}content")
    assert "Now <del>70</del> yen" in content
    assert "<script" not in content
