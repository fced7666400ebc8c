import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawler.policy.scope import is_private, is_subdomain
from sitecrawler.urls import Normalizer, readable, resolve, without_passwords

PIECES = [*"/.%?&=;#aZ~+ \\日", "..", "%2e", "%2F", "%41", "%e6", "%25", ";jsessionid=1", "utm_x=1"]
tails = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def identity(url, **options):
    return Normalizer(**options).address(resolve(url)).url


@pytest.mark.parametrize(
    ("spelling", "url"),
    [
        ("HTTP://me:pw@Example.COM:80/#top", "http://example.com"),
        ("https://example.com/a/./b/../C/", "https://example.com/a/C"),
        ("https://example.com/a/?next=/b/", "https://example.com/a?next=/b/"),
        ("https://example.com/%7e%2f%e6%97%a5", "https://example.com/~%2F%E6%97%A5"),
        ("https://example.com/?b=2&a=9&b=1&c", "https://example.com?a=9&b=2&b=1&c"),
        ("https://example.com/talk?sessionId=12", "https://example.com/talk?sessionId=12"),
        ("https://example.com/a?sessionid=k3j2h1g0f9e8d7c6b5a4k3j2h1g0f9e8", "https://example.com/a"),
        ("https://example.com/a;jsessionid=F0?PHPSESSID=1&gclid=2&sid=7", "https://example.com/a?sid=7"),
        ("https://日本語.jp:8443/", "https://xn--wgv71a119e.jp:8443"),
    ],
)
def test_identity(spelling, url):
    assert identity(spelling) == url


@given(tails, st.booleans())
def test_normalizing_is_idempotent(tail, keep_slash):
    once = identity("http://example.com/" + tail, keep_slash=keep_slash)
    assert identity(once, keep_slash=keep_slash) == once


@given(tails)
def test_the_spelling_that_we_request_has_the_same_identity(tail):
    address = Normalizer().address(resolve("http://example.com/" + tail))
    assert identity(address.fetch_url) == address.url


@given(st.permutations(["a=1", "b=%2B", "c", "utm_source=x"]))
def test_the_order_of_parameters_does_not_matter(pairs):
    assert identity("http://example.com/p?" + "&".join(pairs)) == "http://example.com/p?a=1&b=%2B&c"


@pytest.mark.parametrize(
    ("host", "expected"), [("a.shop.jp", True), ("shop.jp", True), ("myshop.jp", False), ("www.shop.jp:81", False)]
)
def test_subdomains(host, expected):
    assert is_subdomain(host, "www.shop.jp") == expected


def test_private_addresses():
    assert all(map(is_private, ["127.0.0.9", "10.1.1.1", "fe80::1", "::ffff:192.168.0.1", "a.localhost"]))
    assert not any(map(is_private, ["example.com", "8.8.8.8"]))


def test_urls_for_people():
    assert readable("http://a/%E6%97%A5/%93%FA/%E2%80%AE") == "http://a/日/%93%FA/%E2%80%AE"
    assert without_passwords("http://me:p@ss@host/x") == "http://***@host/x"
