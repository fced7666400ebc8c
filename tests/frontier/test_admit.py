import re

import pytest

from sitecrawler.frontier.admit import Candidate, Rules, admit

URL = "https://a.test/docs/%E8%A8%AD%E5%AE%9A"
DOCS, BLOG, JAPANESE = re.compile("/docs/"), re.compile("/blog/"), re.compile("設定")


@pytest.mark.parametrize(
    ("facts", "rules", "state", "reason"),
    [
        ({}, {}, "queued", None),
        ({"kind": "external"}, {}, "skipped", "off_site"),
        ({"kind": "external"}, {"check": {"assets"}}, "skipped", "off_site"),
        ({"kind": "asset", "depth": 9}, {"check": {"assets"}, "max_depth": 1, "include": BLOG}, "queued", None),
        ({"kind": "external"}, {"check": {"external"}, "exclude": DOCS}, "skipped", "excluded"),
        ({"kind": "feed"}, {"sitemaps": False}, "skipped", "sitemaps_off"),
        ({"kind": "sitemap", "depth": 0, "is_seed": True}, {"sitemaps": False}, "queued", None),
        ({"kind": "sitemap"}, {"include": BLOG}, "queued", None),
        ({"kind": "sitemap"}, {"max_depth": 0}, "skipped", "max_depth"),
        ({"fetch_url": URL + "x" * 8192, "depth": 0, "is_seed": True}, {}, "skipped", "url_too_long"),
        ({}, {"exclude": JAPANESE}, "skipped", "excluded"),
        ({}, {"include": JAPANESE}, "queued", None),
        ({}, {"include": BLOG}, "skipped", "excluded"),
        ({"fetch_url": URL + "/"}, {"exclude": re.compile("/$")}, "skipped", "excluded"),
        ({"depth": 0, "is_seed": True}, {"include": BLOG, "exclude": DOCS, "max_depth": 0}, "queued", None),
        ({"depth": 2}, {"max_depth": 2}, "queued", None),
        ({"depth": 3}, {"max_depth": 2}, "skipped", "max_depth"),
        ({"followed": False}, {}, "skipped", "nofollow"),
        ({"objection": "trap"}, {}, "skipped", "trap"),
        ({"robots_allow": False, "depth": 0, "is_seed": True}, {}, "blocked", "robots_txt"),
        # The first rule that refuses decides.
        ({"depth": 3, "followed": False}, {"max_depth": 2, "exclude": DOCS}, "skipped", "excluded"),
        ({"followed": False, "objection": "trap", "robots_allow": False}, {}, "skipped", "nofollow"),
    ],
)
def test_admit(facts, rules, state, reason):
    assert admit(Candidate(URL, URL)._replace(**facts), Rules(**rules))[:2] == (state, reason)


@pytest.mark.parametrize(
    ("rules", "rule"),
    [
        ({"include": BLOG, "exclude": DOCS}, "it matches exclude=/docs/"),
        ({"include": BLOG, "exclude": BLOG}, "it does not match include=/blog/"),
        ({"max_depth": 0}, "max_depth=0, and its depth is 1"),
    ],
)
def test_a_refusal_names_its_rule(rules, rule):
    assert admit(Candidate(URL, URL), Rules(**rules)).rule == rule
