"""Pages that are named by something other than a link."""

import pytest

from tests.harness import path_of
from tests.server import Reply, page, plain, prose


def refresh(content, more=""):
    return page(title="Redirecting...", head=f'<meta http-equiv="refresh" content="{content}">{more}')


def test_related_pages_are_followed_but_are_no_links(serve, crawl):
    head = '<link rel="canonical" href="/home"><link rel="alternate" hreflang="en" href="/en">'
    home = page(head=head + '<link rel="next" href="//elsewhere.test/">', text='<object data="/notice"></object>')
    site = serve({"/": Reply(home, headers={"Link": '</2>; rel="next"'})}, page())
    crawl(site, sitemaps="off")
    assert sorted(site.paths) == ["/", "/2", "/en", "/home", "/notice"]
    assert crawl.sql("SELECT * FROM links") == []


def test_nofollow_holds_for_related_pages_and_refreshes(serve, crawl):
    more = '<meta name="robots" content="nofollow"><link rel="next" href="/2">'
    site = serve({"/": Reply(refresh("0; url=/new", more), headers={"Link": '</3>; rel="next"'})}, page())
    crawl(site, sitemaps="off")
    assert site.paths == ["/"]


def test_a_file_may_name_its_canonical_in_a_header(serve, crawl):
    site = serve({"/": page("/a.txt"), "/a.txt": plain("Tea", headers={"Link": '</a>; rel="canonical"'}), "/a": page()})
    crawl(site)
    assert path_of(crawl.pages("canonical")["/a.txt"]) == "/a"


@pytest.mark.parametrize(
    ("stub", "state"),
    [
        (refresh("0; url=/new", '<meta name="robots" content="noindex">'), "redirect"),
        (Reply(page(), headers={"Refresh": "0; url=/new"}), "redirect"),
        (refresh("5; url=/new"), "ok"),
        (page(head='<noscript><meta http-equiv="refresh" content="0; url=/new"></noscript>'), "ok"),
    ],
)
def test_an_instant_refresh_is_a_redirect(serve, crawl, stub, state):
    crawl(serve({"/": page("/old"), "/old": stub, "/new": page()}))
    assert crawl.urls() == {"/": "ok", "/old": state, "/new": "ok"}
    assert ("/old" in crawl.pages()) == (state == "ok")


def test_a_page_that_is_named_as_a_sitemap_has_the_cap_of_a_page(serve, crawl):
    site = serve({"/": page(), "/map.html": page(text=prose("map", 40_000) + " beyond")})
    site.pages["/robots.txt"] = plain(f"Sitemap: {site.url}/map.html")
    crawl(site, max_bytes="100KB")
    assert crawl.urls("truncated, bytes <= 102400", "url LIKE '%/map.html'") == {"/map.html": (1, 1)}
    assert "beyond" not in crawl.pages("text")["/map.html"]
