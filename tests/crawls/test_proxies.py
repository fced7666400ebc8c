"""The proxy variables, as curl reads them."""

import shutil
import subprocess

import pytest

from sitecrawler.policy.proxies import proxy_for
from sitecrawler.policy.scope import is_private
from tests.harness import free_port, is_listening, wait_until
from tests.server import page


@pytest.mark.parametrize(
    ("url", "no_proxy", "is_proxied"),
    [
        ("http://10.1.2.3:8080/", "a.test, 10.0.0.0/8", False),
        ("http://11.1.2.3/", "10.0.0.0/8", True),
        ("http://10.1.2.3/", "2.3", True),
        ("http://[fd00::1]/", "fd00::/8", False),
        ("http://www.a.test/", ".A.test", False),
        ("http://a.test/", "b.test a.test.", False),
        ("http://nota.test/", "a.test", True),
        ("http://a.test/", "*", False),
    ],
)
def test_no_proxy(url, no_proxy, is_proxied):
    assert proxy_for(url, {"all": "p:3128", "no": no_proxy}) == ("http://p:3128" if is_proxied else None)


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("64:ff9b::10.0.0.1", True),
        ("64:ff9b::7f00:1", True),
        ("64:ff9b:1::808:808", True),
        ("2002:a00:1::", True),
        ("::1", True),
        ("64:ff9b::808:808", False),
    ],
)
def test_an_ipv6_form_of_a_private_address_is_private(address, expected):
    assert is_private(address) == expected


@pytest.mark.parametrize("variable", ["https_proxy", "all_proxy", "ALL_PROXY"])
def test_a_proxy_without_a_scheme_is_asked_in_plain_http(serve, crawl, tls, variable):
    proxy, site = serve(), serve({"/": page()}, tls=tls)
    crawl.environment[variable] = proxy.host
    assert "the proxy answered HTTP" in crawl(site, status=1)
    assert not site.log


@pytest.fixture
def socks(crawl, needs):
    program, port = needs(shutil.which("microsocks"), "no SOCKS server: apt install microsocks"), free_port()
    options = ["-i", "127.0.0.1", "-p", str(port), "-u", "ann", "-P", "p@s%41:s"]
    crawl.spawn([program, *options], stderr=subprocess.DEVNULL)
    wait_until(lambda: is_listening(port))
    return f"127.0.0.1:{port}"


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_socks_with_a_password_and_an_http_site(serve, crawl, socks, scheme):
    site = serve({"/": page("/a?b"), "/a?b": page()})
    crawl.environment["all_proxy"] = f"{scheme}://ann:wrong@{socks}"
    log = crawl(site, status=1)
    assert "wants a user name and password" in log
    assert "wrong" not in log
    crawl.environment["all_proxy"] = f"{scheme}://ann:p%40s%2541:s@{socks}"
    crawl(site)
    assert site.paths == ["/", "/a?b"]
    assert not any("Proxy-Authorization" in hit.headers for hit in site.log)


def test_the_guard_holds_where_socks_leaves_the_names_to_us(proxy, inner, crawl, socks):
    urls = [url.replace("http:", "https:") + "/" for url in inner.urls]
    proxy.pages["http://public.test/"] = page(*urls)
    crawl.environment |= {"https_proxy": f"socks5://ann:p%40s%2541:s@{socks}", "no_proxy": ""}
    crawl("http://public.test/", check="external")
    assert crawl.sql("SELECT reason FROM checks") == ["private_address"] * 3
