import json

import pytest

from tests.extract.pages import URL, read

DAY, OTHER = "2024-03-02", "2023-11-20"
TIME, OTHER_TIME = f"<time datetime={DAY}>2 March</time>", f"<time datetime={OTHER}>20 November</time>"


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
        ("1709337600", "2024-03-02T00:00:00Z"),
        ("1953/04/25", "1953-04-25T00:00:00Z"),
        *((value, None) for value in ("0001-01-01", "1970-01-01T09:00:00+09:00", "9999-12-31", "2024-02-30")),
        *((value, None) for value in ("2024", "2024-03", "03/02/2024", "yesterday", "")),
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
    "nearest the headline": f"<header><h1>T</h1>{TIME}</header><div>{OTHER_TIME}</div>",
}
UNSTATED = {
    "prose": "<h1>T</h1><p>Published on 2024-03-02</p>",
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
