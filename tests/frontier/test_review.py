"""Rows are judged again when the rules change."""

import pytest

from tests.server import page, plain


@pytest.mark.parametrize("rule", [{"exclude": "staff"}, {"include": "/open"}, {"max_depth": 0}], ids=str)
def test_robots_txt_removes_a_page_that_another_rule_skips_too(sim, rule):
    site = sim.site({"/": page("/open", "/staff"), "/open": page(text="open"), "/staff": page(text="names")})
    sim(site)
    site.pages["/robots.txt"] = plain("User-agent: *\nDisallow: /staff")
    sim(site, out_of_scope="keep", **rule)
    assert set(sim.pages()) == {"/", "/open"}
