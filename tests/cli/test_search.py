import json
import shutil
from contextlib import suppress
from itertools import permutations

import apsw
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawler.exceptions import BadArgument
from sitecrawler.search import index as index_file
from sitecrawler.search import marker, words
from sitecrawler.search.indexing import catch_up
from sitecrawler.search.query import Query
from sitecrawler.store.readers import open_for_reading
from tests.server import Reply, page, prose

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
    site.pages["/cpp"] = PAGES["/noindex"].replace("secret", "std::vector")
    crawl(site, refresh="all")
    assert (paths(crawl, "vector"), paths(crawl, "notes")) == ([], ["/c"])
    shutil.copy(crawl.folder / "backup", crawl.db)
    site.pages["/cpp"] = page(text="rust")
    crawl(site, refresh="all")
    assert (paths(crawl, "vector"), paths(crawl, "rust")) == ([], ["/cpp"])
    (crawl.folder / "site.db.search").write_text("damaged" * 99)
    assert "--rebuild" in crawl.ask("search", "rust", status=1)
    assert paths(crawl, "rust", "--rebuild") == ["/cpp"]


def test_the_words_of_a_withdrawn_page_leave_the_index_file(serve, crawl):
    pages = {f"/{word}": page(text=f"<p>{word}zq {prose(word)}") for word in ("gone", "hidden", "bare", "kept")}
    pages["/gone"] += '<a href="/kept">anchorzq</a></p>'
    site = serve({"/": page("/gone", "/hidden", "/bare", "/kept"), **pages})
    crawl(site)
    assert set(paths(crawl, "anchorzq")) == {"/gone", "/kept"}
    assert crawl.holders("zq") >= {"site.db.search"}
    site.pages["/gone"] = Reply(status=410)
    site.pages["/hidden"] += '<meta name="robots" content="noindex">'
    site.pages["/bare"] += '<meta name="robots" content="noarchive">'
    crawl(site, refresh="all")
    assert paths(crawl, "keptzq") == ["/kept"]
    held = b"".join(file.read_bytes() for file in crawl.folder.glob("site.db.search*"))
    # FTS5 stores a word less the start that it shares with the one before.
    assert [word for word in (b"nezq", b"denzq", b"rezq", b"horzq", b"ptzq") if word in held] == [b"ptzq"]


def test_a_folder_is_ranked_as_one_and_a_bad_file_is_left_out(serve, crawl):
    crawl.environment["XDG_CACHE_HOME"] = str(crawl.folder / "cache")
    sites = [serve({"/": page(title=title, text="tea leaves")}) for title in ("Coffee", "Tea", "Water")]
    for number, site in enumerate(sites):
        crawl(site, db=f"all/{number}.db")

    def found(*options):
        done = crawl.run("sitecrawler", "search", "all", "tea", "--json", *options)
        return [hit["title"] for hit in json.loads(done.stdout)["results"]], done.stderr

    assert found() == (["Tea", "Coffee", "Water"], "")
    assert found("--offset=1", "--limit=1")[0] == ["Coffee"]
    assert found("--host", sites[2].host)[0] == ["Water"]
    (crawl.folder / "all/1.db").write_text("damaged")
    titles, said = found()
    assert titles == ["Coffee", "Water"] and "1.db" in said
    crawl.run("sitecrawler", "forget", "all/2.db", sites[2].host)
    assert not crawl.holders("water") and crawl.holders("coffe")


def matches(text, query):
    index = apsw.Connection(":memory:")
    index.execute(f'CREATE VIRTUAL TABLE t USING fts5(x, tokenize="{words.TOKENIZER}")')
    index.execute("INSERT INTO t VALUES (?)", (words.tokens(words.words_of(text)),))
    return bool(index.execute("SELECT 1 FROM t WHERE t MATCH ?", (words.phrase(query),)).fetchone())


@given(st.text("鍵設定のー々𠮷น้", max_size=12), st.text("鍵設定のー々𠮷น้", min_size=1, max_size=4))
def test_text_without_spaces_matches_exactly_where_it_occurs(text, query):
    assert matches(text, query) == (query in text)


@given(st.text() | st.text('aé+#"ー・の設定サバ\u0301\u200b\xad-\n ß'))
def test_no_query_is_a_syntax_error(typed):
    with suppress(BadArgument):
        query = Query(typed)
        assert not any(
            matches("", text) for text in (*query.shown(), *(text for part in query.parts() for text in part.spellings))
        )
        assert "".join(piece for piece, _ in marker(typed).split(typed)) == typed


def test_link_text_follows_a_link_that_changes_while_its_text_stays(serve, crawl):
    def linking(attributes):
        return page(text=f"{prose(1)} <a {attributes}>oolong</a> {prose(2)}")

    pages = {"/from": linking('href="/a"'), "/a": page(text=prose("a")), "/b": page(text=prose("b"))}
    site = serve({"/": page(*pages), **pages})
    crawl(site)
    assert set(paths(crawl, "oolong")) == {"/from", "/a"}
    for attributes, expected in (('href="/b"', {"/from", "/b"}), ('href="/b" rel="nofollow"', {"/from"})):
        site.pages["/from"] = linking(attributes)
        crawl(site, refresh="all")
        assert set(paths(crawl, "oolong")) == expected


def test_the_address_to_link_to_holds_no_session(serve, crawl):
    address = "/tea?PHPSESSID=0123456789abcdef0123456789abcdef"
    site = serve({"/": page(address), address: page(text="oolong"), "/tea": page(text="oolong")})
    crawl(site)
    (hit,) = crawl.json("search", "oolong")["results"]
    assert (hit["fetch_url"], hit["section_url"]) == (site.url + "/tea", site.url + "/tea")


def test_a_hit_leads_to_the_section_and_not_to_the_table_of_contents(serve, crawl):
    names = ("Brewing green tea in a small pot", "Keeping oolong fresh through the summer")
    contents = "".join(f'<li><a href="#s{n}">{name}</a>' for n, name in enumerate(names))
    sections = "".join(f'<h2 id="s{n}">{name}</h2><p>{prose(n)}' for n, name in enumerate(names))
    site = serve({"/": f'<title>Tea</title><main><h1 id="top1">Tea</h1><ul>{contents}</ul>{sections}</main>'})
    crawl(site)
    (hit,) = crawl.json("search", "oolong")["results"]
    assert hit["section_url"].endswith("#s1")
    assert hit["snippet"].startswith(f"{names[1]} {prose(1)[:20]}")


def test_a_host_without_pages_is_named(site, crawl):
    def said(host):
        return crawl.run("sitecrawler", "search", crawl.db, "zzz", "--host", host)

    assert "no page of 127.0.0.1 is stored" in said("127.0.0.1").stderr
    assert (said(site.url).stdout, said(site.url).stderr) == ("No page matches.\n", "")


def test_a_process_that_was_overtaken_does_not_start_the_index_over(site, crawl):
    indexed = []
    with open_for_reading(crawl.db) as db:
        site.pages["/c"] = page(text="rust")
        crawl(site, refresh="all")
        assert paths(crawl, "rust") == ["/c"]
        with index_file.writing(index_file.beside(crawl.db)) as index:
            catch_up(index, 1, db, indexed.append)
    assert not any(indexed)


def test_the_ways_to_count_months_find_each_other():
    for typed, written in permutations(("3ヶ月", "3ケ月", "3ヵ月", "3カ月", "3か月"), 2):
        assert written in Query(typed).words[typed]
