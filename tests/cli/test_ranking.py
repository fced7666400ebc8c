"""What search finds and shows, through the library."""

import dataclasses
import json
import sys

import pytest

import sitecrawler
from sitecrawler.search import marker, ranking
from tests.harness import Crawls, path_of
from tests.server import Reply, Site, page, prose


def article(body, title="Title", head=""):
    menu = '<nav><a href="/server">menuword</a></nav>'
    return f"<meta charset=utf-8><title>{title}</title>{head}{menu}<main>{body}</main><footer>footword</footer>"


def robots(content):
    return f'<meta name="robots" content="{content}">'


TEASERS = "".join(f'<article><h2><a href="/post{n}">Oolong {n}</a></h2><p>roasted</p></article>' for n in range(8))
LONG = f"<p>{prose(1, 60)}<h2 id='two words'>Second</h2><p>{prose(2, 60)} gyokuro {prose(3, 60)}<h2 id=3>Third</h2>"
PAGES = {
    "/server": article("<p>サーバを起動する。ビルの屋上。りんごの木。"),
    "/server-long": article("<p>サーバーとサーバー。ビールを飲む。リンゴとリンゴ。", title="サーバー"),
    "/locale": article(
        "<p>ロケールの設定と公開鍵の認証。引っ越しの申し込み。インターフェース。", title="ロケールの設定"
    ),
    "/compound": article(f"<p>ロケール設定。{prose(4)}"),
    "/hidden": article("<p>Accessi&shy;bility 利用&#8203;規約 葛\U000e0100西の市\u2ed1 印鑑登<br>録 regis-<br>tration"),
    "/thai": article("<p>ภาษาไทยเป็นภาษาที่ไม่มีช่องว่าง"),
    "/heading": article(f"<h2>Sencha</h2><p>{prose(5)}"),
    "/title": article(f"<p>{prose(6)}", title="Sencha"),
    "/body": article(f"<p>{prose(7)} sencha <a href='/thai'>siamese</a>"),
    "/long": article(LONG),
    "/tag/oolong": article(TEASERS, title="Oolong"),
    "/post0": article(f"<p>{prose(8)} roasted oolong"),
    "/tea": article("<p>Matcha is ground."),
    "/tea?print=1": article("<p>Matcha is ground. Printed.", head='<link rel="canonical" href="/tea">'),
    "/nosnippet": article("<p>kukicha twigs", head=robots("nosnippet")),
    "/short": article(f"<p>{prose(9)} kukicha {prose(10)}", head=robots("max-snippet:20")),
    "/header": Reply(article("<p>kukicha stems"), headers={"X-Robots-Tag": "max-snippet: 0"}),
    "/partly": article("<p>kukicha costs <span data-nosnippet>nine <b>hundred</b>\n yen</span> a bag"),
}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    crawl, site = Crawls(tmp_path_factory.mktemp("ranking")), Site({"/": page(*PAGES), **PAGES})
    crawl(site)
    site.close()
    return crawl


@pytest.fixture
def db(crawled):
    with sitecrawler.open(crawled.db) as db:
        yield db


def paths(hits):
    return [path_of(hit.url) for hit in hits if path_of(hit.url) != "/"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("サーバ", ["/server", "/server-long"]),
        ("サーバー", ["/server-long", "/server"]),
        ('"サーバー"', ["/server-long"]),
        ("りんご", ["/server", "/server-long"]),
        ("リンゴ", ["/server-long", "/server"]),
        ("ビル", ["/server"]),
        ("ビール", ["/server-long"]),
        ("ロケール設定", ["/compound", "/locale"]),
        ("ロケールの設定", ["/locale", "/compound"]),
        ("“ロケール設定”", ["/compound"]),
        ("公開鍵認証 インタフェース", ["/locale"]),
        ("accessibility 利用規約 葛西 市長 印鑑登録 registration", ["/hidden"]),
        ("ช่องว่าง", ["/thai"]),
        ("sencha", ["/title", "/heading", "/body"]),
        ("siamese", ["/thai", "/body"]),
        ("menuword", []),
        ("footword", []),
        ("oolong", ["/tag/oolong", "/post0"]),  # the listing's title
        ("roasted", ["/post0", "/tag/oolong"]),
        ("matcha", ["/tea"]),
        ("printed", ["/tea?print=1"]),
    ],
)
def test_the_pages_that_hold_every_word(db, query, expected):
    assert paths(db.search(query).results) == expected


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("引越し", "/locale"),
        ("申込", "/locale"),
        ("how is gyokuro made", "/long"),
    ],
)
def test_related_pages(db, query, first):
    found = db.search(query)
    assert (found.total, paths(found.related)[0]) == (0, first)


def test_related_pages_fill_the_rest_and_keep_to_a_phrase(db):
    found = db.search("sencha siamese", limit=3)
    assert (paths(found.results), len(found.related)) == (["/body"], 2)
    assert db.search("sencha siamese", limit=1, offset=2).related == found.related[1:]
    assert set(paths(db.search('"sencha" gyokuro').related)) == {"/title", "/heading", "/body"}


def test_of_too_many_matches_the_best_comes_first(db, monkeypatch):
    monkeypatch.setattr(ranking, "_MOST_LISTED", 1)
    found = db.search("sencha", limit=1)
    assert (found.total, paths(found.results)) == (3, ["/title"])


def test_a_hit_shows_and_links_to_its_best_match(db):
    (hit,) = db.search("gyokuro").results
    assert hit.section_url.endswith("/long#two%20words")
    assert " gyokuro " in hit.snippet and len(hit.snippet) <= 140
    assert f" {hit.snippet.strip('…')} " in LONG  # whole words


def test_only_words_are_marked():
    pieces = marker("ロケール設定 configure the タイムゾーン").split("ツールとロケールの設定、the Configured スタイル")
    assert [text for text, is_marked in pieces if is_marked] == ["ロケール", "設定", "Configured"]


def test_snippet_directives(db):
    snippets = {path_of(hit.url): hit.snippet for hit in db.search("kukicha").results}
    assert (snippets["/nosnippet"], snippets["/header"]) == (None, None)
    assert "kukicha" in snippets["/short"] and len(snippets["/short"]) <= 20
    assert snippets["/partly"] == "kukicha costs … a bag"


def test_the_librarys_values_are_the_commands_json(db, crawled):
    def as_json(value):
        return json.loads(json.dumps(dataclasses.asdict(value)))

    assert as_json(db.search("sencha")) == crawled.json("search", "sencha")
    assert as_json(db.why("/tea")) == crawled.json("why", "/tea")
    assert as_json(db.audit()) == crawled.json("audit")
    assert list(map(as_json, db.changes(0, diff=True))) == crawled.json("changes", "--since=0", "--diff")
    exported = crawled.ask("export", "pages", "--json").splitlines()
    assert list(map(as_json, db.pages())) == list(map(json.loads, exported))
    with pytest.raises(dataclasses.FrozenInstanceError):
        next(db.pages()).title = "other"
    program = "import sitecrawler, sys; sitecrawler.open('site.db').search('tea'); print('scrapy' in sys.modules)"
    assert crawled.finish(crawled.spawn([sys.executable, "-c", program])).stdout == "False\n"


def searched(sim, **pages):
    sim(sim.site({"/": page(*(f"/{name}" for name in pages))} | {f"/{name}": one for name, one in pages.items()}))
    return sitecrawler.open(sim.db)


def test_a_question_finds_its_subject_at_its_section(sim):
    chat = "今日はどうすればいいですか。明日はいくらですか。宇宙の話はありますか。" * 4
    fees = page(title="案内", text=f"{prose(1)}<h2 id=a>返品</h2><p>七日以内。<h2 id=b>送料</h2><p>全国一律五百円。")
    with searched(sim, fees=fees, diary=page(title="日記", text=chat)) as db:
        assert [hit.section_url[-7:] for hit in db.search("送料はいくらですか").results] == ["/fees#b"]
        assert db.search("潜水艦はありますか").related == ()


@pytest.mark.parametrize(
    ("typed", "corrected"),
    [
        ("replicaton", "replication"),
        ("repli", "replication"),
        ("データペース", "データベース"),
        ("copies", None),
        ("sourdough copes", None),
        ('"repli"', None),
    ],
)
def test_a_slip_is_mended_from_the_sites_own_words(sim, typed, corrected):
    with searched(sim, a=page(title="Replication", text="It copies the データベース.")) as db:
        found = db.search(typed)
    assert (found.corrected, len(found.related)) == (corrected, int(bool(corrected)))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("iPhone15", "iPhone 15"),
        ("ABC-100", "abc100"),
        ("Wi-Fi", "wifi"),
        ("1,980円", "1980円"),
        ("03-1234-5678", "0312345678"),
        ("06(6123)4567", "0661234567"),
        ("1-800-555-0199", "18005550199"),
        ("USB-C", "usbc"),
        ("Wi-Fiルーター", "WiFiルーター"),
        ("10⁸", "10⁸"),
        ("1½", "1½"),
        ("廣澤", "広沢"),
        ("髙木", "高木"),
    ],
)
def test_spellings_that_find_each_other(sim, one, other):
    with searched(sim, a=page(text=f"Ａ ½ {one} here"), b=page(text=f"See {other} there")) as db:
        assert (db.search(one).total, db.search(other).total) == (2, 2)
        assert f"Ａ ½ {one} here" in [hit.snippet for hit in db.search(other).results]


def test_synonyms_language_and_date(sim):
    def dated(lang, day, word):
        return (
            f'<html lang={lang}><meta property="article:published_time" content="2026-03-{day}"><p>{word} {prose(day)}'
        )

    searched(
        sim, old=dated("fr", "01", "jab"), new=dated("fr-CA", "20", "flu shot"), mid=dated("en", "10", "jab")
    ).close()
    (sim.folder / "words").write_bytes("\ufeff# one group\r\nFlu shot, jab # British\r\n".encode())
    found = sim.json("search", "flu", "shot", "--synonyms", "words", "--lang", "fr", "--sort", "date")["results"]
    assert [hit["url"][-3:] for hit in found] == ["new", "old"]


def test_a_mended_query_ranks_as_if_it_had_been_typed(sim):
    with searched(sim, a=page(title="Drop view", text="Or create a replica."), b=page(title="Create replica")) as db:
        assert db.search("create replika").related == (*db.search("create replica").results,)


def test_the_marks_of_the_index_are_no_words(sim):
    with searched(sim, a=page(title="Racing", text="It is fast.")) as db:
        assert [(db.search(word).total, db.search(word).related) for word in ("f1", "d1", "d2")] == [(0, ())] * 3


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("犬を登録したい", ["/dog"]),
        ("象を登録したい", []),
        ("登録の方法", ["/dog"]),
        ("そばはありますか", ["/inn"]),
        ("is there Wi-Fi?", ["/inn"]),
    ],
)
def test_a_page_answers_a_question_if_it_has_the_subject(sim, question, answers):
    with searched(sim, dog=page(text="犬の登録は市役所へ。"), inn=page(text="そば定食。wifi")) as db:
        assert paths(db.search(question).results) == answers


def test_the_answers_to_a_question_are_counted_past_the_best(sim, monkeypatch):
    monkeypatch.setattr(ranking, "_POOL", 2)
    with searched(sim, **{f"p{n}": page(text=f"kettle {prose(n)}") for n in range(5)}) as db:
        assert db.search("what is a kettle").total == 5


def test_the_last_word_is_completed_as_it_follows_the_one_before(sim):
    zipped = page(title="Compression", text="A list of files for compression.")
    with searched(sim, a=zipped, b=page(text="Write a list comprehension.")) as db:
        assert db.search("list compre").corrected == "list comprehension"
