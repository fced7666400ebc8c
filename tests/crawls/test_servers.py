"""Sites that share a server share a pace, and a site may state its rate in other ways than Crawl-delay."""

from itertools import pairwise

import pytest

from sitecrawler.policy.pace import rate_limit_rest
from sitecrawler.policy.robots import Robots
from tests.server import Reply, page


def test_the_sites_on_one_address_take_turns_and_hold_up_no_other(serve, crawl):
    crowd = [serve({"/": page("/a", "/b")}, page()) for _ in range(4)]
    alone = serve({"/": page("/a", "/b")}, page(), address="127.0.0.2")
    log = crawl(" ".join(site.url for site in (*crowd, alone)), delay=0.2, per_address=1, sitemaps="off")
    times = sorted(hit.at for site in crowd for hit in site.log)
    assert min(later - earlier for earlier, later in pairwise(times[::2])) > 0.3
    assert alone.log[-1].at < times[-4]
    assert "per_address=1 set their pace" in log


@pytest.mark.parametrize(
    ("value", "delay"), [("2/1s", 0.5), ("1/10", 10), ("30/1m 0800-1300", 2), ("6/h", 600), ("0/1s", 0), ("fast", 0)]
)
def test_request_rate(value, delay):
    assert Robots(f"User-agent: *\nRequest-rate: {value}".encode(), "teabot").crawl_delay == delay


@pytest.mark.parametrize(
    ("field", "remaining", "reset", "seconds"),
    [
        ('"default";r=0;t=30', "", "", 30),
        ('"burst";r=5;t=900, "day";r=0;t=30', "", "", 30),
        ("limit=100, remaining=0, reset=30", "", "", 30),
        ("limit=100, remaining=10, reset=30", "", "", 0),
        ("", "0", "30", 30),
        ("", "0", "1800000030", 30),
        ("", "0", "", 0),
    ],
)
def test_a_quota(field, remaining, reset, seconds):
    assert rate_limit_rest(field, remaining, reset, 1_800_000_000) == seconds


def test_a_quota_that_is_used_up_pauses_the_host(serve, crawl):
    site = serve({"/": Reply(page("/a"), headers={"RateLimit": '"default";r=0;t=600'})}, page())
    assert "RateLimit with nothing left" in crawl(site, sitemaps="off")
    assert (site.paths, crawl.outcomes) == (["/"], ["deferred"])
