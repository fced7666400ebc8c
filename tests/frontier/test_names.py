"""A site is crawled under its real name."""

import pytest

from tests.server import page, prose, redirect, sitemap

WWW = "http://www.shop.test"


def chain(hit, head=""):
    number = int(hit.path[1:] or 0) if hit.path[1:].isdigit() or hit.path == "/" else None
    return None if number is None else page(f"/{min(number + 1, 30)}", text=prose(number), head=head)


def on_www(sim):
    return sum(url.startswith(WWW) for url in sim.sql("SELECT url FROM pages"))


@pytest.mark.parametrize("by", ["canonical", "sitemap"])
def test_a_site_that_names_its_twin_is_crawled_there_and_not_twice(sim, by):
    def answer(hit):
        return chain(hit, f'<link rel="canonical" href="{WWW}{hit.path}">' * (by == "canonical"))

    bare = sim.site({"/sitemap.xml": sitemap(WWW) if by == "sitemap" else None}, answer, host="shop.test")
    www = sim.site({}, answer, host="www.shop.test")
    sim(bare)
    assert (on_www(sim), len(bare.paths) < 5) == (31, True)
    www.log.clear()
    sim(bare, refresh="all")
    assert len(www.paths) == 31


def test_a_twin_that_does_not_work_costs_no_page(sim):
    bare = sim.site({}, lambda hit: chain(hit, f'<link rel="canonical" href="{WWW}{hit.path}">'), host="shop.test")
    sim.site({}, lambda hit: None, host="www.shop.test")
    sim(bare)
    assert len(sim.sql("SELECT url FROM pages")) == 31


def test_the_pages_of_a_site_that_moves_go_with_it(sim):
    bare, _ = sim.site({}, chain, host="shop.test"), sim.site({}, chain, host="www.shop.test")
    sim(bare)
    bare.fallback = lambda hit: redirect(WWW + hit.path) if hit.path != "/robots.txt" else None
    sim(bare)
    assert on_www(sim) == len(sim.sql("SELECT url FROM pages")) == 31
