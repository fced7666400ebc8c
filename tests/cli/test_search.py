import shutil
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawler.search import words
from tests.server import page

PAGES = {
    "/key": page(title="公開鍵", text="SSH鍵の設\n定を行います。ネットワークに接続。"),
    "/mention": page(text="Configuring the network needs a 鍵 and a café. " + "Filler words. " * 30),
    "/kana": page(text="ﾈｯﾄﾜｰｸ ＵＳＢ 定設"),
    "/cpp": page(title="C++17 notes", text="std::vector Debian™"),
    "/c": page(title="C notes", text="the network of configuring"),
    "/noindex": page(text="secret 鍵", head='<meta name="robots" content="noindex">'),
    "/noarchive": page(title="Paywalled", text="secret", head='<meta name="robots" content="noarchive">'),
}


@pytest.fixture
def site(serve, crawl):
    site = serve({"/": page(*PAGES), **PAGES})
    crawl(site)
    return site


def paths(crawl, *query):
    return ["/" + result["url"].split("/", 3)[3] for result in crawl.json("search", *query)["results"]]


def test_english_and_japanese(site, crawl):
    assert paths(crawl, "鍵") == ["/key", "/mention"]
    for query, expected in {
        "設定": {"/key"},
        "ssh鍵　ﾈｯﾄﾜｰｸ": {"/key"},
        "ネットワーク": {"/key", "/kana"},
        "usb": {"/kana"},
        "C++": {"/cpp"},
        "debian": {"/cpp"},
        "c": {"/c"},
        "configured networks": {"/mention", "/c"},
        '"configuring the network" CAFE': {"/mention"},
        'std::vector* "(': {"/cpp"},
        "secret": set(),
        "NOT OR": set(),
    }.items():
        assert set(paths(crawl, query)) == expected, query
    assert "SSH鍵の設 定を行います。" in crawl.ask("search", "設定")
    assert crawl.json("search", "paywalled")["results"][0]["snippet"] is None
    assert crawl.ask("search", '"*', status=2).count("\n") == 1


def test_the_index_follows_the_crawl_and_a_restored_copy(site, crawl):
    assert paths(crawl, "vector") == ["/cpp"]
    shutil.copy(crawl.db, crawl.folder / "backup")
    site.pages["/cpp"] = PAGES["/noindex"]
    crawl(site, refresh="all")
    assert (paths(crawl, "vector"), paths(crawl, "notes")) == ([], ["/c"])
    shutil.copy(crawl.folder / "backup", crawl.db)
    site.pages["/cpp"] = page(text="rust")
    crawl(site, refresh="all")
    assert (paths(crawl, "vector"), paths(crawl, "rust")) == ([], ["/cpp"])
    (crawl.folder / "site.db.search").write_text("damaged" * 99)
    assert "--rebuild" in crawl.ask("search", "rust", status=1)
    assert paths(crawl, "rust", "--rebuild") == ["/cpp"]


def matches(text, query):
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE t USING fts5(x, tokenize='porter unicode61')")
    index.execute("INSERT INTO t VALUES (?)", (words.tokens(text),))
    expression = words.match_expression(words.terms_of(query))
    return bool(index.execute("SELECT 1 FROM t WHERE t MATCH ?", (expression,)).fetchone())


@given(st.text("鍵設定のー々𠮷", max_size=12), st.text("鍵設定のー々𠮷", min_size=1, max_size=4))
def test_a_japanese_query_matches_exactly_where_it_occurs(text, query):
    assert matches(text, query) == (query in text)


@given(st.text())
def test_no_query_is_a_syntax_error(query):
    if words.terms_of(query):
        assert matches("", query) is False
