"""The smaller rules, each as a table."""

import pytest

from sitecrawler.codes import Provenance
from sitecrawler.families.loops import repeats_itself
from sitecrawler.families.sessions import session_points
from sitecrawler.frontier.redirects import Target, follows_at_once
from sitecrawler.pages.reading import Reading, Reread, reread
from sitecrawler.policy.credentials import headers_by_origin, merge_cookies
from sitecrawler.revisits.lastmod import LastmodTrust, is_worth_a_spot_check
from sitecrawler.units import DAY, HOUR
from sitecrawler.visits import Chain

A = "http://a.test"
READING = Reading(cap=[2000, 9000], agent="bot", extract=["a=b"])


@pytest.mark.parametrize(
    ("change", "need"),
    [
        ({}, Reread.NEVER),
        ({"extract": None}, Reread.WHEN_DUE),
        ({"agent": "other"}, Reread.WHEN_DUE),
        ({"components": "1f0c"}, Reread.WHEN_DUE),
        ({"cap": [1000, 9000]}, Reread.WHEN_DUE),
        ({"cap": [2000, 9001]}, Reread.CUT_PAGES_NOW),
        ({"extract": ["a=i"]}, Reread.ALL_NOW),
        ({"assets": True}, Reread.ALL_NOW),
        ({"render": "auto"}, Reread.ALL_NOW),
    ],
)
def test_reading_again(change, need):
    assert reread(READING, READING._replace(**change)) == need


@pytest.mark.parametrize(
    ("target", "hops", "cookie", "goes_on"),
    [("/b", 0, None, True), ("/a", 0, None, False), ("/a", 0, "seen=1", True), ("/b", 10, None, False)],
)
def test_a_chain_ends_at_a_loop_or_ten_hops(target, hops, cookie, goes_on):
    assert (Chain().after_hop("/a", target, hops, cookie, None) is not None) == goes_on


@pytest.mark.parametrize(
    ("chain", "target", "is_sitemap", "at_once"),
    [
        (Chain(), Target("queued"), False, True),
        (Chain(), Target("ok"), False, False),
        (Chain(), Target("ok"), True, True),
        (Chain(seeds=(A,)), Target("ok", awaits_retry=True), False, True),
        (Chain(), Target("queued", awaits_retry=True), False, False),
        (Chain(seeds=(A,)), Target("ok", was_fetched=True), False, False),
        (Chain(cookie="a=1"), Target("redirect", was_fetched=True), False, True),
    ],
)
def test_following_a_redirect(chain, target, is_sitemap, at_once):
    assert follows_at_once(chain, target, is_sitemap) == at_once


@pytest.mark.parametrize(
    ("lastmod", "date_moved", "page_changed", "waits"),
    [
        (9 * DAY + HOUR, False, None, True),
        (9 * DAY + HOUR, True, True, True),
        (9 * DAY + HOUR, False, True, False),
        (9 * DAY, False, False, False),  # a bare date of yesterday
        (8 * DAY, False, False, True),
        (None, False, False, False),
    ],
)
def test_waiting_for_a_lastmod(lastmod, date_moved, page_changed, waits):
    assert LastmodTrust().lets_wait(lastmod, 10 * DAY, date_moved, page_changed) == waits


@pytest.mark.parametrize(("date_moved", "errors"), [(True, 9), (False, 2)])
def test_wrong_dates_cost_our_trust(date_moved, errors):
    trust, heeded = LastmodTrust(), []
    for _ in range(errors):
        trust = trust.after(date_moved, page_changed=not date_moved)
        heeded.append(trust.heeds_stillness)
    assert heeded == [True] * (errors - 1) + [False]


@pytest.mark.parametrize(("trusts", "age", "checked"), [(True, DAY, True), (True, HOUR, False), (False, DAY, False)])
def test_spot_checks(trusts, age, checked):
    assert is_worth_a_spot_check(trusts, age, first_wait=20 * HOUR) == checked


@pytest.mark.parametrize(
    ("path", "provenance", "trap"),
    [
        ("/a/b/a/b/a/b", Provenance.ECHO, True),
        ("/a/b/a/b/a/b", Provenance.NAMED, False),
        ("/a/a/a/a/a/a", Provenance.NAMED, True),
        ("/a/a/a/a/a/a", Provenance.LISTED, False),
    ],
)
def test_a_path_that_repeats_itself(path, provenance, trap):
    assert repeats_itself(A + path, provenance) == trap


@pytest.mark.parametrize(
    ("parent", "is_copy", "points"), [("/?s=1", True, 1), ("/?s=2", True, 0), ("/", True, 0), ("/?s=1", False, -4)]
)
def test_evidence_of_a_session_id(parent, is_copy, points):
    assert session_points(A + "/p?s=2", "s", A + parent, is_copy) == points


def test_credentials_may_move_to_https_but_not_back():
    seeds = [("http://a.test/", "Basic a"), ("https://b.test/", None)]
    both = {"X-Key": "1", "Authorization": "Basic a"}
    expected = {"http://a.test": both, "https://a.test": both, "https://b.test": {"X-Key": "1"}}
    assert headers_by_origin(seeds, {"X-Key": "1"}) == expected
    assert merge_cookies("sid=old; lang=ja", "sid=new") == "sid=new; lang=ja"
