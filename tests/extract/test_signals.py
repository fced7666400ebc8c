import pytest

from sitecrawler.extract.link_header import read_link_headers
from sitecrawler.extract.refresh import refresh_redirect
from tests.extract.pages import URL, link_paths, paths, read

CANONICAL = "<link rel=Canonical href=/c>"


@pytest.mark.parametrize(
    ("html", "counts"),
    [
        (f"<head>{CANONICAL}</head>", True),
        (f"<title>T</title>{CANONICAL}<p>a", True),
        (f"<head><img src=i>{CANONICAL}</head><body>", True),
        (f"Warning: x<html><head><script>'<body>'</script>{CANONICAL}</head>", True),
        (f"<head><noscript><img src=i></noscript>{CANONICAL}", True),
        (f"<head></head><body>{CANONICAL}", False),
        (f"<p>a</p>{CANONICAL}", False),
        (f"<head><img src=i></head><p>{CANONICAL}", False),
    ],
)
def test_a_canonical_counts_if_written_in_the_head(html, counts):
    document = read(html)
    assert document.page.canonical == ("http://a.test/c" if counts else None)
    assert paths(document.related) == (["/c"] if counts else [])


@pytest.mark.parametrize(
    ("html", "related"),
    [
        ("<link rel=alternate hreflang=en href=/en/>", ["/en/"]),
        ("<base href=/b/><link rel=next href=3><link rel=PREV href=1>", ["/b/3", "/b/1"]),
        ("<embed src=/a.pdf#page=2><object data=/a.pdf></object><object data=/b></object>", ["/a.pdf", "/b"]),
        ("<link rel=alternate href=/m><link rel=icon href=/i><link rel='next nofollow' href=/2>", []),
        ("<embed src=/a.SWF?x=1><embed src=/play type=video/mp4><object data=/a.svg></object>", []),
        ("<object data=/p type=application/x-shockwave-flash></object><embed src=about:blank>", []),
    ],
)
def test_related_pages_are_no_links(html, related):
    document = read(html)
    assert (paths(document.related), document.links) == (related, ())


def refresh(content):
    return f'<meta http-equiv=Refresh content="{content}">'


@pytest.mark.parametrize(
    ("html", "redirect", "links"),
    [
        (refresh("0; URL='/new#top'"), "http://a.test/new", []),
        ("<base href=/b/>" + refresh("0.0,new"), "http://a.test/b/new", []),
        (refresh("0;url=?x=2"), "http://a.test/dir/page?x=2", []),
        (f"<noscript>{refresh('0;url=/a')}</noscript>{refresh('0;url=/b')}", "http://a.test/b", ["/a"]),
        (f"<body><noscript><div>{refresh('0;url=/a')}</noscript>", None, ["/a"]),
        (refresh("01; url=/a"), None, ["/a"]),
        (refresh("0; url=page?x=1#top"), None, ["/dir/page?x=1"]),
        (refresh("0; url=#top"), None, []),
        (refresh("0; url="), None, []),
        (refresh("0"), None, []),
        (refresh("0; url=javascript:go()"), None, []),
    ],
)
def test_an_instant_refresh_is_a_redirect(html, redirect, links):
    document = read(html)
    assert (document.redirect, link_paths(document)) == (redirect, links)


@pytest.mark.parametrize(("value", "target"), [("0;url=/a", "http://a.test/a"), ("3;url=/a", None), (f"0;{URL}", None)])
def test_a_refresh_header(value, target):
    assert refresh_redirect(value, URL) == target


@pytest.mark.parametrize(
    ("values", "canonical", "related"),
    [
        (['</i.png>; rel="image_src", </a>; rel="canonical"'], "/a", ["/a"]),
        (["</a,b;c>;REL=Canonical", "</2>; rel=next, </no>; rel=canonical"], "/a,b;c", ["/a,b;c", "/2"]),
        ([r'</a>; title="x\", </no>; rel=canonical; y"; rel="start next"'], None, ["/a"]),
        (["<en>; rel=alternate; hreflang=en, </json>; rel=alternate"], None, ["/dir/en"]),
        (["</a>; rel=preload; rel=canonical"], None, []),
        (['</a>; rel=canonical; anchor="/other"'], None, []),
        (["", "/a; rel=canonical", "</a; rel=canonical", "<mailto:a@a.test>; rel=canonical"], None, []),
    ],
)
def test_link_headers(values, canonical, related):
    found = read_link_headers(values, URL)
    assert (found.canonical, paths(found.related)) == (canonical and f"http://a.test{canonical}", related)


@pytest.mark.parametrize(
    ("html", "images"),
    [
        ("<img src=wait.gif data-src=a.jpg><img data-original=b.jpg>", ["wait.gif", "a.jpg", "b.jpg"]),
        ("<picture><source srcset='a,1.webp 1x, a,2.webp 2x'><img data-lazy-src=a.jpg>", ["a,1.webp", "a.jpg"]),
        ("<video poster=p.jpg><source src=v.mp4></video><audio src=a.mp3></audio>", ["p.jpg", "a.mp3", "v.mp4"]),
        ("<iframe src=/embed?v=abc></iframe><embed src=a.swf><object data=a.pdf>", ["/embed?v=abc", "a.swf", "a.pdf"]),
        (
            "<img src='/img.php?id=7&t=123'><img src=/img.php?id=1772409600>",
            ["/img.php?id=7", "/img.php?id=1772409600"],
        ),
        ("<img src=a.png?v=3f9a><img src=a.png?1772409600><img src=a.png?x=0.12345678><img src=a.png?_=5>", ["a.png"]),
        ("<img src=/cal?on=2031-05-01><img src='/cal?year=2031&m=5'><img src=/cal?p=203105>", ["/cal"]),
        ("<iframe src=/like?href=http%3A%2F%2Fa.test%2Fdir%2Fpage%3Fx%3D1></iframe>", ["/like"]),
        ("<img src=/hit?n=8 width=1 height=1>", []),
    ],
)
def test_images_are_the_media_shown_less_what_varies_by_itself(html, images):
    assert sorted(read(html).images) == sorted(images)


@pytest.mark.parametrize(
    ("inside", "anchor"),
    [
        ("<h3>Title</h3><p>More</p>end", "Title More end"),
        ("one<br>two", "one two"),
        ("<b>設</b>定", "設定"),
        ("<div><style>p{}</style><b>設</b>定</div>", "設定"),
        ("<div><img alt=Logo></div>", "Logo"),
    ],
)
def test_anchor_text_keeps_words_apart(inside, anchor):
    assert read(f"<a href=/a>{inside}</a>").links[0].anchor == anchor
