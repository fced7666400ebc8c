import json
from datetime import UTC, datetime

import pytest
import turbohtml

from sitecrawler import clock
from sitecrawler.extract.dates import published_at
from tests.extract.pages import URL, read

DAY, OTHER = "2024-03-02", "2023-11-20"
TIME, OTHER_TIME = f"<time datetime={DAY}>2 March</time>", f"<time datetime={OTHER}>20 November</time>"
PROSE = "<p>The otters came back to the river in the spring, and have raised three cubs under the old bridge since.</p>"


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def item(kind, day=DAY, **more):
    return {"@type": kind, "datePublished": day, **more}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2024-03-02T09:00:00+09:00", "2024-03-02T00:00:00Z"),
        ("2024-03-02T20:30:15.123-0500", "2024-03-03T01:30:15Z"),
        ("2024-03-02 09:05 JST", "2024-03-02T00:05:00Z"),
        ("2024/3/2", "2024-03-02T00:00:00Z"),
        ("2024.03.02", "2024-03-02T00:00:00Z"),
        ("20240302", "2024-03-02T00:00:00Z"),
        ("20240302T090000+0900", "2024-03-02T00:00:00Z"),
        ("２０２４年３月２日（土）午後3時5分", "2024-03-02T15:05:00Z"),
        ("令和元年5月1日", "2019-05-01T00:00:00Z"),
        ("Sat, 02 Mar 2024 09:00:00 GMT", "2024-03-02T09:00:00Z"),
        ("March 2nd, 2024 at 3:17 pm", "2024-03-02T15:17:00Z"),
        ("Tue, 03/17/2026 - 10:15", "2026-03-17T10:15:00Z"),
        ("Sat Mar 02 09:00:00 CET 2024", "2024-03-02T08:00:00Z"),
        *((value, "2024-03-02T00:00:00Z") for value in ("02.03.2024", "2. März 2024", "2 de marzo de 2024")),
        *((value, "2024-03-17T00:00:00Z") for value in ("17/03/2024", "3-17-2024", "17-Mar-2024", "2024년 3월 17일")),
        ("1er août 2024", "2024-08-01T00:00:00Z"),
        ("03/03/2024", "2024-03-03T00:00:00Z"),
        ("1709337600", "2024-03-02T00:00:00Z"),
        ("1953/04/25", "1953-04-25T00:00:00Z"),
        *((value, None) for value in ("0001-01-01", "1970-01-01T09:00:00+09:00", "9999-12-31", "2024-02-30")),
        *((value, None) for value in ("2024", "2024-03", "03/02/2024", "02.03.24", "yesterday", "")),
    ],
)
def test_forms(value, expected):
    assert read(f'<meta property="article:published_time" content="{value}">').page.published_at == expected


STATED = {
    "JSON-LD": json_ld(item("NewsArticle", dateModified=OTHER, comment=[item("Comment", OTHER)])),
    "a graph": json_ld({"@graph": [item("ImageObject", OTHER), item("WebPage", OTHER), item(["BlogPosting"])]}),
    "a list": json_ld([item("Article", OTHER, url="/other"), item("Article", mainEntityOfPage={"@id": URL})]),
    "a main entity": json_ld({"@type": "QAPage", "mainEntity": {"@type": "Question", "dateCreated": DAY}}),
    "broken JSON": f'<script type="application/ld+json">{{"datePublished": "{DAY}",}}</script>',
    "nonsense, then sense": json_ld(item("Article", "0001-01-01")) + f"<meta name=pubdate content={DAY}>",
    "Dublin Core": f"<meta name=DC.date content={OTHER}><meta name=DCTERMS.issued content={DAY}>",
    "a vague meta tag": f"<meta name=date content={DAY}>",
    "a citation": "<meta name=citation_publication_date content=2024/03/02>",
    "microdata in the head": f"<meta itemprop=datePublished content={DAY}>",
    "microdata": f"<div itemscope><span itemprop=datePublished>2024年3月2日</span>{OTHER_TIME}</div>",
    "hAtom": f"<div class=hentry><abbr class='published updated' title={DAY}>Saturday</abbr></div>",
    "a time": f"<div class=has-sidebar><article><h1>T</h1><footer>{TIME}</footer></article></div>",
    "beside an update": f"<h1>T</h1><p>更新日：{OTHER_TIME} 公開日：{TIME}</p>",
    "a byline": f"<h1>T</h1><p>Posted on {TIME} by <a href=/ann>Ann</a>.</p>",
    "a permalink": f"<article><h2><a href={URL}>T</a></h2><a href={URL}>{TIME}</a></article>",
    "with comments": f"<article><h1>T</h1>{TIME}<ol class=comment-list><li>{OTHER_TIME}</ol></article>",
    "with teasers": f"<h1>T</h1><div>{TIME}</div><ul><li>{OTHER_TIME}<a href=/b>B</a></ul>",
    "marked, beside a link": f"<h1>T</h1><dl><dd><a href=/b>B</a><dd itemprop=datePublished content={DAY}>March</dl>",
    "marked, under a logo": f"<div><h1><a href=/>Site</a></h1><div><h3>T</h3><abbr class=published title={DAY}>",
    "nearest the headline": f"<header><h1>T</h1>{TIME}</header><div>{OTHER_TIME}</div>",
}
UNSTATED = {
    "only an update": f"<meta property=article:modified_time content={DAY}><p>Last updated: {TIME}",
    "a class that says updated": f"<time class=updated datetime={DAY}></time>",
    "an event": json_ld(item("Event")) + f"<div class=event>{TIME}</div><dl><dt>開催日<dd>{TIME}</dl>",
    "a sentence": f"<h1>T</h1><p>The concert is on {TIME}.</p>",
    "a review": json_ld({"@type": "Product", "review": item("Review")}),
    "a comment's microdata": f"<div itemtype=https://schema.org/Comment><meta itemprop=datePublished content={DAY}>",
    "a side column": f"<aside>{TIME}</aside><div id=sidebar>{TIME}</div><footer>{TIME}</footer>",
    "a listing": f"<h1>News</h1><div>{TIME} A</div><div>{OTHER_TIME} B</div>",
    "a listing of one": f"<h1>News</h1><article><h2><a href=/a>A</a></h2><time class=published>{DAY}</time></article>",
    "a listing in JSON-LD": json_ld([item("Article", headline="A"), item("Article", OTHER, headline="B")]),
    "odd JSON-LD": json_ld([None, 1, item({}, []), item(None, {"@value": {}})]),
}


@pytest.mark.parametrize("html", STATED.values(), ids=STATED)
def test_a_stated_date(html):
    assert read(html).page.published_at == f"{DAY}T00:00:00Z"


@pytest.mark.parametrize("html", UNSTATED.values(), ids=UNSTATED)
def test_no_date_of_its_own(html):
    assert read(html).page.published_at is None


@pytest.mark.parametrize(
    ("markup", "is_published"),
    [
        (f"<h1>Al</h1><table><tr><th>Elected<td>{TIME}</table>", False),
        (f"<h1>会社概要</h1><dl><dt>創業<dd>{TIME}</dl>", False),
        (f"<h1>講座</h1><ul><li>申込開始 {TIME}</ul>", False),
        (f"<header><a href=/>Site</a>{TIME}</header><main><h1>About</h1></main>", False),
        (f"<header><h1>Otters</h1>{TIME}</header>", True),
        (f"<h1>Otters</h1><dl><dt>Date:<dd>{TIME}</dl>", True),
        (f"<h1>お知らせ</h1><table><tr><th>掲載日<td>{TIME}</table>", True),
    ],
)
def test_a_date_of_the_subject_or_the_site_is_not_the_pages(markup, is_published):
    assert read(markup).page.published_at == (f"{DAY}T00:00:00Z" if is_published else None)


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>T</h1><div>2024年3月2日</div>",
        "<h1>T</h1><p>２０２４年３月２日（土）</p>",
        "<h1>T</h1><p>2024年3月2日掲載</p>",
        "<h1>T</h1><p>掲載日：令和6年3月2日　更新日：令和6年4月1日</p>",
        "<h1>T</h1><p>更新日：2024年4月1日 公開日：2024年3月2日</p>",
        "<h1>T</h1><p>2024.03.02 更新日：2024.04.01</p>",
        "<h1>T</h1><p>By <a href=/ann>Ann Smith</a> | March 2, 2024 | 3 comments</p>",
        "<h1>T</h1><p>By Ann Smith on March 2, 2024.</p>",
        "<h1>T</h1><ul><li>Ann<li>2 March 2024</ul>",
        "<h1>T</h1><div><b>2</b> <b>Mar</b> <b>2024</b></div>",
        "<h1>T</h1><div>Datum: 02.03.2024<br>Aktualisiert: 01.04.2024</div>",
        "<p>2024/03/02</p><h1>T</h1>",
        "<title>Otters | Town</title><h1>Town</h1><div><h2>Otters</h2><p>2024-03-02</p>",
        "<title>Town: Otters</title><h1><a href=/>Town</a></h1><div><h2>Saturday, March 2, 2024</h2><h3>Otters</h3>",
        f"<h1>T</h1>{PROSE}<p>2024-03-02</p>",
        f"<h1>T</h1>{PROSE * 20}<p>Veröffentlicht am 2. März 2024</p>",
        f"<h1>T</h1>{PROSE * 20}<p>This entry was posted on March 2, 2024 by Ann.</p>",
        f"<h1>T</h1><p>20 November 2023</p>{PROSE * 20}<dl><dt>掲載日<dd>2024年3月2日</dl>",
        "<p>Published on 2024-03-02</p>",
        f"<h1>T</h1><p>2024-03-02</p>{PROSE}<div id=comments><p>Posted on 2024-04-01</p></div>",
    ],
)
def test_a_written_date(markup):
    assert read(markup + PROSE).page.published_at == f"{DAY}T00:00:00Z"


@pytest.mark.parametrize(
    "markup",
    [
        "<h1>T</h1><p>03/02/2024</p>",
        "<h1>T</h1><p>The table was created on 2024-03-02.</p>",
        "<h1>T</h1><p>2024年3月2日に報告書を公開しました。</p>",
        "<h1>T</h1><pre>Published: 2024-03-02</pre><p><code>2024-03-02</code></p>",
        "<h1>T</h1><table><tr><td>created_at<td>2024-03-02</table>",
        "<h1>T</h1><table><tr><th>Input<th>Meaning<tr><td>2024-03-02<td>ISO 8601</table>",
        "<h1>T</h1><script>// 2024-03-02</script><p>Version 1.2.3.2024</p>",
        "<h1>T</h1><p>Apply by: 2 March 2024</p>",
        "<h1>T</h1><p>Apply by 2 March 2024</p>",
        "<h1>T</h1><p>申込期限 2024年3月2日</p>",
        "<h1>T</h1><h2>とき</h2><p>2024年3月2日</p>",
        "<h1>T</h1><p>2024年3月2日更新</p>",
        "<h1>T</h1><p>1–2 March 2024</p>",
        "<h1>T</h1><p>2 March 2024, 19:00–21:00</p>",
        "<h1>T</h1><p>2024年3月2日 10時～</p>",
        "<h1>T</h1><div class=eventDate>2 March 2024</div>",
        "<div class=event><h1>T</h1><p>2 March 2024</p></div>",
        json_ld({"@type": "MusicEvent", "startDate": DAY}) + "<h1>T</h1><p>Date: 2 March 2024</p>",
        "<h1>2 March 2024</h1>",
        "<h1>T</h1><p>Version 2024.1.2</p>",
        f"<h1>T</h1>{PROSE * 20}<p>2024-03-02</p>",
        "<h1>News</h1><ul><li>2024年3月2日 <a href=/a>A</a></ul>",
        "<h1>News</h1><dl><dt>2024年3月2日<dd><a href=/a>A</a></dl>",
        f"<h1>News</h1><div><h2>A</h2><p>2024-03-02</p>{PROSE * 20}</div><div><h2>B</h2><p>2023-11-20</p></div>",
        "<h1>News</h1><p>Posted 03/17/2024</p><p>Posted 03/04/2024</p>",
        "<h1>News</h1><div><h2><a href=/a>A</a></h2><p>Posted on 2024-03-02</p></div>",
    ],
)
def test_a_written_date_that_is_not_the_pages(markup):
    assert read(markup + PROSE).page.published_at is None


def test_a_calendar_has_not_published_its_days():
    day = "<h1>Town hall</h1><p>2 March 2024</p>"
    assert read(f"{day}<p>Nothing is planned.</p><footer>{PROSE}</footer>").page.published_at is None
    assert published_at(turbohtml.parse(day + PROSE), [], ("http://a.test/calendar/7",)) is None


@pytest.mark.parametrize(
    ("markup", "is_published"),
    [
        ('<meta name=created content="2nd Mar 2024 03:10">', False),
        ('<meta name=created content="3rd Mar 2024 12:10">', False),
        ("<div>Saturday, 2 March 2024</div><h1>T</h1>", False),
        (f"<div>{TIME}</div><h1>T</h1>", False),
        ("<div id=header><h1>Town</h1><p>2 March 2024</p></div>", False),
        ("<h1>T</h1><p>9 March 2024</p>", False),
        ("<meta property=article:published_time content=2024-03-02T15:10Z>", True),
        ("<p>Posted on 2 March 2024</p><h1>T</h1>", True),
        ("<h1>T</h1><p>2 March 2024</p>", True),
        (f"<article><header>{TIME}<h1>T</h1></header></article>", True),
        ("<main><p>2 March 2024</p><h1>T</h1></main>", True),
    ],
)
def test_the_time_of_the_request_is_no_date(markup, is_published, monkeypatch):
    monkeypatch.setattr(clock, "now", datetime(2024, 3, 2, 15, 10, tzinfo=UTC).timestamp)
    assert (read(markup + PROSE).page.published_at or "")[:10] == (DAY if is_published else "")


@pytest.mark.parametrize("piece", ["<div class=date>{}", "<p>Posted on {}", "<time>{}</time>", "<b class=published>{}"])
def test_a_heap_of_dates_is_no_date_and_leaves_the_tree_as_it_was(piece):
    tree = turbohtml.parse(
        "<h1>T</h1>" + "".join(f"<section>{piece.format(day)}</section>" for day in (DAY, OTHER)) * 99
    )
    before = tree.html
    assert published_at(tree, [], (URL,)) is None
    assert tree.html == before
