"""What one odd answer may cost is measured in tests/benchmarks/growth.py. These are the rules that bound it."""

import asyncio
import random
import re
import unicodedata

import pytest
from selectolax.lexbor import LexborHTMLParser

from sitecrawler.extract import entries, sitemaps
from sitecrawler.extract.html import read_html
from sitecrawler.extract.limits import OutOfTime, cpu_timer
from sitecrawler.extract.markup.formatting import FORMATTING, may_multiply
from sitecrawler.extract.markup.simplify import MAX_DEPTH, simplify
from sitecrawler.extract.reader import Reader
from sitecrawler.extract.values import ReadOptions
from sitecrawler.search import words
from sitecrawler.urls import MAX_URL_LENGTH
from tests.extract.pages import URL, link_paths, read
from tests.odd_pages import PAGES

NAMES = [*sorted(FORMATTING - {"a"}), "div", "p", "span", "ul", "li", "table", "tr", "td", "h2", "object", "x-y", "br"]
SEEDS = range(20)


def soup(seed, length=1500):
    """Tags that are seldom closed, among numbered words and links."""
    source, pieces = random.Random(seed), []
    for number in range(length):
        name = source.choice(NAMES)
        forms = [f"<{name}>", f"<{name} id={number} title='>'>", f"</{name}>", f" w{number} ", f"<a href=/{number}>"]
        pieces += source.choices(forms, [4, 4, seed % 3, 3, 1])
    return "".join(pieces)


def depth_of(node):
    depth = 0
    while node := node.parent:
        depth += 1
    return depth


@pytest.mark.parametrize("seed", SEEDS)
def test_simplified_markup_keeps_every_word_and_link(seed):
    html = soup(seed)
    document = read_html(html.encode(), "text/html", URL, simplified=True)
    assert sorted(document.page.text.split()) == sorted(re.findall(r"w\d+", html))
    assert set(link_paths(document)) == set(re.findall(r"href=(/\d+)", html))
    assert document.problem == "partly_read"


@pytest.mark.parametrize("seed", SEEDS)
def test_simplified_markup_is_shallow_and_no_larger(seed):
    html = soup(seed)
    nodes = list(LexborHTMLParser(simplify(html)).root.traverse())
    assert len(nodes) <= 2 * html.count("<")
    assert max(map(depth_of, nodes)) <= 2 * MAX_DEPTH  # a table gains a body and a row


def test_simplified_markup_keeps_the_head_and_the_main_content():
    html = (
        '<html lang=ja><title>a<b>c</title><meta name="robots" content=noindex><script>"<p>code"</script>'
        "<nav>Menu</nav><main><!-- <p>comment --><h1>Tea</h1><p><font>1 <<b>2</b> <a href=/a rel=nofollow><i>A</i></a>"
    )
    document = read_html(html.encode(), "text/html", URL, simplified=True)
    assert document._replace(problem=None) == read(html)
    assert (document.page.main_text, document.meta) == ("Tea\n1 <2 A", (("robots", "noindex"),))


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("".join(f"<font color={n}>" for n in range(500)), True),
        ("".join(f"<B\nID={n}>" for n in range(500)), True),
        (f'<b title=">{"x" * 99_000}">', True),
        (f'<a href="{"x" * 99_000}">', True),
        ("<a " + " ".join(f"a{n}" for n in range(500)) + ">", True),
        ('<!-- <a x="--><b y=">" ' + " ".join(f"a{n}" for n in range(500)) + ">", True),
        ("\x1b(B", True),
        ("<font color=red>" * 500, False),
        ("<b><i>" * 500, False),
        ("".join(f"<a href=/{n} class=c>" for n in range(500)), False),
        (f'<img src="{"x" * 99_000}">', False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_which_pages_could_multiply_in_the_parser(start, expected):
    body = f"<p>{start}{'<p>x' * 3000}".encode()
    assert may_multiply(body, body.count(b"<")) is expected


def test_every_odd_page_keeps_its_first_and_last_words_and_links():
    async def read_all():
        reader = Reader()
        bodies = {name: make(60_000).encode() for name, make in PAGES.items()}
        found = {name: await reader.document(body, "text/html", URL, ReadOptions()) for name, body in bodies.items()}
        await reader.close()
        return found

    documents = asyncio.run(read_all())
    for name, document in documents.items():
        assert "first words" in document.page.text and "last words" in document.page.text, name
        assert {"/x-first", "/x-last"} <= set(link_paths(document)), name
    assert (documents["nested-blocks"].problem, documents["digits"].problem) == ("partly_read", None)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_long_base_adds_a_bounded_amount_and_invents_no_link(seed):
    source = random.Random(seed)
    folder, count = "/" + "b" * int(10 ** source.uniform(2, 5.3)) + "/", source.randint(1, 1500)
    document = read(
        f'<base href="{folder}">' + "".join(f"<a href={n}>a</a>" for n in range(count)) + "<a href=/z>z</a>"
    )
    *relative, last = link_paths(document)
    assert last == "/z"
    assert sum(map(len, relative)) <= 2_000_000 + 300 * count
    assert all(path.startswith(folder[: MAX_URL_LENGTH - 20]) for path in relative)
    assert document.problem == ("too_many_links" if len(relative) < count else None)


def test_a_base_with_a_long_query_leaves_relative_links_whole():
    document = read(f'<base href="/d/e?{"q/" * 99_000}">' + "".join(f"<a href={n}>a</a>" for n in range(999)))
    assert (link_paths(document), document.problem) == ([f"/d/{n}" for n in range(999)], None)


def test_a_copied_id_is_the_anchor_of_one_heading():
    document = read(f'<p><b id="{"i" * 999}"></p>' + "<div><h2>Tea</h2></div>" * 9)
    assert [section.anchor for section in document.sections] == ["i" * 999, *[None] * 8]


@pytest.mark.parametrize(
    ("inner", "anchor"),
    [("<!-- c --><img alt=Tea>", "Tea"), ("<b>T</b>" * 40, "T" * 40), (" " * 5000 + "Tea<p>pot</p>", "Tea pot")],
    ids=["comment", "many-parts", "indented"],
)
def test_the_words_of_a_large_link(inner, anchor):
    assert read(f"<a href=/a>{inner}</a>").links[0].anchor == anchor


@pytest.mark.parametrize("seed", SEEDS)
def test_a_text_sitemap_gives_its_addresses_whatever_lies_between(seed):
    source, urls = random.Random(seed), [f"http://a.test/{n}" for n in range(50)]
    gaps = ["\n", "\r", "\r\n \t", "\nsee http://b.test/\n", "\n" * 30_000, "\nx" * 9000 + "\n\u3000"]
    body = "".join(url + source.choice(gaps) for url in urls).encode()
    assert [entry.target for entry in sitemaps.text_entries(body)] == urls


def test_a_sitemap_beyond_the_limits_says_that_it_is_cut(monkeypatch):
    body = b"<urlset>" + b"<url><loc>a</loc></url>" * 7000
    assert entries.read_entries(body, None, f"http://a.test/{'d' * 8000}/", "urlset").is_cut
    assert not entries.read_entries(body, None, URL, "urlset").is_cut
    monkeypatch.setattr(entries, "MAX_ENTRIES", 10)
    listing = entries.read_entries(body, None, URL, "urlset")
    assert (len(listing.entries), listing.is_cut) == (10, True)


def test_the_timer_interrupts_a_pattern_that_would_never_end():
    with pytest.raises(OutOfTime):
        cpu_timer.call(0.01, re.fullmatch, "(a+)+b", "a" * 99)
    assert cpu_timer.call(9, len, "abc") == 3


@pytest.mark.parametrize("seed", SEEDS)
def test_text_is_normalized_in_pieces_as_it_would_be_whole(seed):
    text = "".join(random.Random(seed).choices("e\u0301\u0316ｶﾞか\u3099日\u1100\u1161 \n", k=9000))
    assert words.tokens(text) == words.tokens(unicodedata.normalize("NFKC", text))
