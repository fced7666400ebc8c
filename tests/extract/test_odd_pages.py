"""What one odd answer may cost is measured in tests/benchmarks/growth.py. These are the rules that bound it."""

import asyncio
import random
import re
import unicodedata

import pytest

from sitecrawler.extract import entries, sitemaps
from sitecrawler.extract.child import read_flattened_html
from sitecrawler.extract.limits import OutOfTime, cpu_timer
from sitecrawler.extract.reader import Reader
from sitecrawler.extract.values import ReadOptions
from sitecrawler.search import words
from sitecrawler.urls import MAX_URL_LENGTH
from tests.extract.pages import URL, link_paths, read
from tests.odd_pages import PAGES

NAMES = ["b", "i", "font", "nobr", "div", "p", "span", "ul", "li", "table", "tr", "td", "h2", "object", "x-y", "br"]
SEEDS = range(20)


def soup(seed, length=1500):
    """Tags that are seldom closed, among numbered words and links."""
    source, pieces = random.Random(seed), []
    for number in range(length):
        name = source.choice(NAMES)
        forms = [f"<{name}>", f"<{name} id={number} title='>'>", f"</{name}>", f" w{number} ", f"<a href=/{number}>"]
        pieces += source.choices(forms, [4, 4, seed % 3, 3, 1])
    return "".join(pieces)


def flattened(html):
    return read_flattened_html(html.encode(), "text/html", URL, ReadOptions())


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("reader", [read, flattened])
def test_tag_soup_keeps_every_word_and_link(seed, reader):
    html = soup(seed)
    document = reader(html)
    assert sorted(document.page.text.split()) == sorted(re.findall(r"w\d+", html))
    assert set(link_paths(document)) == set(re.findall(r"href=(/\d+)", html))


def test_flattened_markup_keeps_the_head():
    html = (
        '<html lang=ja><title>a<b>c</title><meta name="robots" content=noindex><script>"<p>code"</script>'
        "<main><!-- <p>comment --><h1>Tea</h1><p><font>1 <<b>2</b> <a href=/a rel=nofollow><i>A</i></a>"
    )
    flat, whole = flattened(html), read(html)
    assert (flat.page.title, flat.page.lang, flat.links, flat.meta) == ("a<b>c", "ja", whole.links, whole.meta)
    assert (flat.page.main_text, flat.problem) == ("Tea\n1 <2 A", "partly_read")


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
    assert documents["nested-blocks"].problem is None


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
    assert words.words_of(text) == words.words_of(unicodedata.normalize("NFKC", text))


def test_links_on_one_line_are_dropped_once():
    assert read("<e><a href>><a href><<a>a").page.text == "><a"
