import pytest

from sitecrawler.extract.css import css_hrefs
from sitecrawler.extract.html import read_html
from sitecrawler.extract.soft_404 import says_not_found
from sitecrawler.extract.values import ReadOptions


def read(html):
    return read_html(html.encode(), "text/html", "https://a.test/", ReadOptions(assets=True))


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


@pytest.mark.parametrize(
    ("css", "hrefs"),
    [
        ("a { b: URL( a.png ), url('b(1).png'), url(c\\ d.png) }", ["a.png", "b(1).png", "c d.png"]),
        ('@import "a.css"; @import url(b.css) print;', ["a.css", "b.css"]),
        ('/* url(a) */ a { content: "url(b)"; c: url(#c); d: url() } @namespace url(http://d);', []),
        ("""a { b: url("data:image/svg+xml,<a fill='url(x)'/>"); c: url(e) }""", ["e"]),
        (r".a-\[\'x\] { b: url(a.png) }", ["a.png"]),
    ],
)
def test_css(css, hrefs):
    assert css_hrefs(css) == hrefs


def test_srcset_with_commas():
    html = '<img srcset="/w_1,h_2/a.png 1x,b.png, c.png 300w, data:image/gif;base64,AA 2x">'
    assert read(html).assets == ("https://a.test/w_1,h_2/a.png", "https://a.test/b.png", "https://a.test/c.png")


@pytest.mark.parametrize(
    ("code", "html", "is_found"),
    [
        ("mixed_content", '<script src="http://b.test/a.js"></script>', True),
        ("mixed_content", '<iframe src="HTTP://b.test/"></iframe>', True),
        ("mixed_content", "<style>a { b: url(http://b.test/a) }</style>", True),
        ("mixed_content", '<base href="http://b.test/"><img src="a">', True),
        (
            "mixed_content",
            '<a href="http://b.test/">a</a><img src="//b.test/a"><link rel=profile href=http://b>',
            False,
        ),
        (
            "mixed_content",
            "<meta http-equiv=Content-Security-Policy content=upgrade-insecure-requests><img src=http://b>",
            False,
        ),
        ("bad_structured_data", json_ld('{"a": 1,}'), True),
        ("bad_structured_data", json_ld('//<![CDATA[\n{"a": "b\nc"}\n//]]>') + json_ld(" "), False),
        ("missing_alt", "<img src=a>", True),
        ("missing_alt", "<img src=a alt><img src=b role=presentation><img src=c width=1 height=1>", False),
        ("hreflang", "<link rel=alternate hreflang=en_GB href=a>", True),
        ("hreflang", "<link rel=alternate hreflang=en-UK href=a>", True),
        ("hreflang", "<link rel=alternate hreflang=jp href=a>", True),
        ("hreflang", "<link rel=alternate hreflang=en-EU href=a>", True),
        ("bad_structured_data", json_ld('\ufeff{"a": 1}'), False),
        (
            "hreflang",
            "<link rel=alternate hreflang=zh-Hant-TW href=a><link rel=alternate hreflang=x-default href=b>",
            False,
        ),
        *(("hreflang", f"<link rel=alternate hreflang={code} href=a>", True) for code in ("es-419", "eng", "en-XY")),
        ("broken_fragment", "<a href=#a>a</a><input name=a>", True),
        ("broken_fragment", '<a href="#a b">a</a><a href=#c>c</a><b id="a%20b"></b><svg><g id=c /></svg>', False),
        ("broken_fragment", "<a href=#0>a</a><a href=#_>a</a><a href=#1-2>a</a><b id=1></b><b id=2></b>", False),
        ("broken_fragment", "<a href=#L1-L3>a</a><b id=L1></b><b id=L2></b>", True),
        ("broken_fragment", "<base href=/other><a href=#a>a</a>", False),
    ],
)
def test_flaws(code, html, is_found):
    assert (code in {flaw.code for flaw in read(html).markup.flaws}) == is_found


@pytest.mark.parametrize(
    ("title", "text", "is_soft"),
    [
        ("404 Not Found", "", True),
        ("Shop - Sorry, the page you are looking for can't be found.", "", True),
        ("お探しのページは見つかりませんでした｜店", "", True),
        ("404 Not Found - HTTP", "An article. " * 100, False),
        ("Fixing command not found", "", False),
        ("Room 404", "", False),
    ],
)
def test_soft_404(title, text, is_soft):
    assert says_not_found(title, None, text) == is_soft


@pytest.mark.parametrize(
    ("heading", "is_soft"),
    [
        ("404", True),
        ("404 - Not found", True),
        ("Error: product not found", True),
        ("Shop - Page not found", True),
        ("E1001: File not found", False),
        ("ENOENT: does not exist", False),
    ],
)
def test_soft_404_by_its_heading(heading, is_soft):
    assert says_not_found(f"{heading} | Manual", heading, "") == is_soft
