import pytest

from sitecrawler.policy.robots import MAX_CRAWL_DELAY, MAX_ROBOTS_BYTES, Robots


@pytest.mark.parametrize(
    ("body", "path", "allowed"),
    [
        (b"User-agent: *\nDisallow: /a\nAllow: /a/b", "/a/b", True),
        (b"User-agent: *\nDisallow: /*.pdf$", "/x.pdf", False),
        (b"User-agent: tea\nDisallow: /", "/", True),
        (b"User-agent: TeaBot/2.0\nDisallow: /", "/", False),
        (b"User-agent: teabot\nDisallow:\n\nUser-agent: *\nDisallow: /", "/", True),
        (b"User-agent: teabot\nCrawl-delay: 1\nUser-agent: other\nDisallow: /", "/", False),
        (b"\xef\xbb\xbfUser-agent: *\rDisallow: /", "/", False),
        ("User-agent: *\nDisallow: /".encode("utf-16"), "/", False),
        ("User-agent: *\nDisallow: /日".encode("cp932"), "/%93%FA", False),
        ("User-agent: *\nDisallow: /日".encode("cp932"), "/%96%7B", True),
        ("User-agent: *\nDisallow: /日".encode(), "/%e6%97%a5", False),
        (b"User-agent: *\nDisallow: /~", "/%E6%97%A5", True),
        (b"User-agent: *\nDisallow: /~", "/%7Eme", False),
        (b"User-agent: *\nDisallow: /\nAllow: /~", "/%E6%97%A5", False),
        (b"User-agent: *\nDisallow: /~E6", "/%E6%97%A5", True),
        (b"User-agent: *\nDisallow: /%E6", "/%25E6", True),
        (b"User-agent: *\nDisallow: /*?", "/a?", False),
        (b"User-agent: *\nDisallow: /*?", "/a", True),
    ],
)
def test_rules(body, path, allowed):
    assert Robots(body, "teabot").allows("http://a.test" + path) == allowed


def test_a_rule_that_the_size_limit_cuts_is_not_read_as_a_shorter_one():
    start = b"User-agent: *\nDisallow: /early\n#".ljust(MAX_ROBOTS_BYTES - len("\nDisallow: /"), b"#")
    robots = Robots(start + b"\nDisallow: /late", "teabot")
    assert (robots.allows("http://a.test/early"), robots.allows("http://a.test/other")) == (False, True)


@pytest.mark.parametrize(("value", "seconds"), [("2.5", 2.5), ("1e9", MAX_CRAWL_DELAY), ("-1", 0), ("nan", 0)])
def test_crawl_delay(value, seconds):
    assert Robots(f"User-agent: *\nCrawl-delay: {value}".encode(), "teabot").crawl_delay == seconds


def test_the_verdict_names_its_line():
    robots = Robots(b"User-agent: *\nDisallow: /a\nDisallow: /a/b", "teabot")
    assert str(robots.deciding_line("http://a.test/a/b/c")) == "line 3: Disallow: /a/b"
