"""Where the headings of the main text lie, and what holds for any page."""

import random

import pytest

from sitecrawler.extract.html import read_html
from sitecrawler.extract.values import Section


def read(body):
    return read_html(f"<title>Guide</title><body>{body}".encode(), "text/html; charset=utf-8", "http://a.test/")


@pytest.mark.parametrize(
    ("markup", "anchor"),
    [
        ("<h2 id=a>Set up</h2>", "a"),
        ("<h2><a name=a>Set up</a></h2>", "a"),
        ("<h2><span id=old></span><span id=a>Set up</span><span class=mw-editsection>[edit]</span></h2>", "a"),
        ("<h2 id=a>Set up <small>[<a href=/edit>編集</a>]</small></h2>", "a"),
        ("<a name=a></a>\n<h2>Set up</h2>", "a"),
        ('<section id=a>\n<span id=id1></span><h2>Set up<a href="#a">¶</a></h2></section>', "a"),
        ("<div id=a>\n<div>\n<div>\n<div>\n<h2>Set up</h2></div></div></div></div>", "a"),
        ('<h2 id=a><a href="#a">#</a> Set<br>up</h2>', "a"),
        ('<h2 id=a><img alt="Set up"></h2>', "a"),
        ("<h2>Set up</h2>", None),
    ],
)
def test_a_heading_has_its_line_and_anchor(markup, anchor):
    document = read(
        f"<main id=top><h1>Guide</h1><pre>a\n\nb</pre><p id=before>Read on.</p>{markup}<p>Run it.</p></main>"
    )
    assert document.page.main_text == "Guide\na\n\nb\nRead on.\nSet up\nRun it."
    assert document.sections == (Section(0, "Guide", "top", 1), Section(5, "Set up", anchor, 2))


def test_headings_of_furniture_are_no_sections():
    document = read("<nav><h2>Menu</h2></nav><h1>Guide</h1><p>Read on.</p><h3></h3>")
    assert document.sections == (Section(0, "Guide", None, 1),)


@pytest.mark.parametrize("opening", ["<div>x", "<h2><div>x", "<div class=widget>x", "<table><tr><td>x<td>", "<pre>x"])
def test_deep_nesting_is_read(opening):
    assert read(opening * 3000 + "<p>The end.").page.main_text.endswith("The end.")


TAGS = "div p h1 h2 pre table tr td th ul li nav main aside article a b br button select noscript form".split()  # noqa: SIM905
ATTRIBUTES = ["", "", " class=sidebar", " class=menu", " id=comments", " class=entry-content", " href=/a", " hidden"]
TEXTS = ["Guide", "A sentence.", "設定です。", " ", "\n", "\0", "\x1c", "&lt;", "Related posts", "Next", "long " * 120]


def test_any_page_gives_a_consistent_result():
    chance = random.Random(1)
    for _ in range(1000):
        body = "".join(
            chance.choice([f"<{tag}{chance.choice(ATTRIBUTES)}>", f"</{tag}>", chance.choice(TEXTS)])
            for tag in chance.choices(TAGS, k=chance.randrange(60))
        )
        document = read(body)
        text, main_text = document.page.text, document.page.main_text
        assert bool(main_text) == bool(text), body
        assert "\0" not in text, body
        words = iter(text.split())
        assert all(word in words for word in main_text.split()), body
        lines = main_text.split("\n")
        assert all(lines[section.line] == section.heading for section in document.sections), body
