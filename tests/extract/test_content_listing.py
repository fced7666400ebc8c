"""Which pages mainly point to or repeat others."""

import pytest

from sitecrawler.extract.html import read_html

TEXT = "<p>The otters came back to the river this spring, and the wardens have counted nine of them by the weir.</p>"
ARTICLE = '<meta property="og:type" content="article">'


def posts(count, text=TEXT):
    return "".join(f"<article><h2><a href=/p{n}>Post {n}</a></h2>{text}</article>" for n in range(count))


def links(suffix=""):
    return "<ul>" + "".join(f"<li><a href=/p{n}{suffix}>Entry number {n}</a>" for n in range(8)) + "</ul>"


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        ("/", posts(3)),
        ("/", posts(3, f"<h3>Part</h3>{TEXT * 9}")),
        ("/tag/otters/", posts(1, TEXT * 9)),
        ("/2024/05/", posts(1)),
        ("/?cat=3", posts(1)),
        ("/wiki/Category:Otters", "<h1>Otters</h1><a href=/p>Tarka</a>"),
        ("/x", f'<body class="archive">{TEXT}'),
        ("/x", f'<script type="application/ld+json">{{"@type": "CollectionPage"}}</script>{TEXT}'),
        ("/x", f"<h1>Index</h1>{links()}"),
    ],
)
def test_listings(path, markup):
    assert read_html(markup.encode(), "text/html", f"http://a.test{path}").is_listing


@pytest.mark.parametrize(
    ("path", "markup"),
    [
        ("/", f"<h1>Otters</h1>{TEXT}"),
        ("/x", ""),
        ("/x", f'<body class="category"><h1>Otters</h1>{TEXT * 9}'),
        ("/p0", posts(1)),
        ("/archives/123", f"<title>Post 0</title>{posts(1)}"),
        ("/archives/123", f"<title>River News</title><h2><a href=/archives/123>Otters</a></h2>{TEXT}"),
        ("/category/river/otters", f"<h1>Otters</h1>{TEXT}"),
        ("/2024/05/01/", f"<h1>Otters</h1>{TEXT}"),
        ("/x", f'<body class="single category"><h1>Otters</h1>{TEXT}'),
        ("/x", f"<h1>Otters</h1>{TEXT * 9}{posts(4)}"),
        ("/x", f"{ARTICLE}<h1>Four good books</h1>{posts(4)}"),
        ("/x", "".join(f'<h2><a href="#s{n}">Step {n}</a></h2>{TEXT}' for n in range(4))),
        ("/x", f"<h1>Forms</h1>{links('.pdf')}"),
        ("/x", f"<nav>{links()}</nav><h1>Notice</h1><p>Closed today.</p>"),
        ("/threads/7", posts(4)),
    ],
)
def test_content(path, markup):
    assert not read_html(markup.encode(), "text/html", f"http://a.test{path}").is_listing
