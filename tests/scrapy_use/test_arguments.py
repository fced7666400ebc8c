"""The arguments `header` and `extract`, and reading pages again when an argument changes."""

import json
import re

import pytest

from tests.server import page, redirect, tagged

SECRETS = {"X-Key": "s3cret: key", "Cookie": "id=s3cret-cookie", "Authorization": "Bearer s3cret-token"}
LINES = [f"{name}: {value}" for name, value in SECRETS.items()]
PRODUCT = '<h1>\n Green <b>tea</b> </h1><h1>Second</h1><i data-sku=" 茶-1 "> ¥500 <b>each</b></i>'


def secrets_in(hit):
    return {name: hit.headers[name] for name in SECRETS if name in hit.headers}


@pytest.mark.parametrize("in_settings", [False, True])
def test_credentials_reach_the_seeds_hosts_and_nothing_else(serve, crawl, in_settings):
    other = serve(fallback=page())
    site = serve({"/": page(other.url + "/linked", "/away"), "/away": redirect(other.url + "/target")})
    second = serve({"/": page()})
    options = ["-L", "DEBUG", "-s", "HTTPCACHE_ENABLED=1", "-s", f"HTTPCACHE_DIR={crawl.folder / 'cache'}"]
    header = "\n".join(LINES)
    if in_settings:
        defaults = {"Accept-Language": "ja", "Cookie": SECRETS["Cookie"], "authorization": SECRETS["Authorization"]}
        options += ["-s", f"DEFAULT_REQUEST_HEADERS={json.dumps(defaults)}"]
        header = LINES[0]
    log = crawl(f"{site.url} {second.url}", *options, header=header, check="external", warc="warc")
    assert all(secrets_in(hit) == SECRETS for hit in site.log + second.log)
    assert sorted(other.paths) == ["/linked", "/target"]
    assert not any(map(secrets_in, other.log))
    assert not in_settings or {hit.headers["Accept-Language"] for hit in other.log} == {"ja"}
    assert not crawl.holders("s3cret", log)
    assert {name.split("/")[0] for name in crawl.holders(site.host, log)} == {"log", "site.db", "warc", "cache"}


def test_credentials_of_an_https_seed_do_not_go_over_http(serve, proxy, crawl, tls):
    site = serve(tls=tls)
    site.pages["/"] = page("/down")
    site.pages["/down"] = redirect(f"http://{site.host}/clear")
    proxy.pages[f"http://{site.host}/clear"] = page()
    del crawl.environment["https_proxy"]  # so the proxy stands in for the same host's http side
    defaults = json.dumps({"Cookie": SECRETS["Cookie"], "Authorization": SECRETS["Authorization"]})
    crawl(site, "-s", f"DEFAULT_REQUEST_HEADERS={defaults}", header=LINES[0], check="external")
    assert secrets_in(site.hits("/down")[0]) == SECRETS
    assert proxy.paths == [f"http://{site.host}/clear"]
    assert not any(map(secrets_in, proxy.log))


def test_options_repeat_and_a_header_file_may_come_from_notepad(serve, crawl):
    site = serve({"/": page(text=PRODUCT)})
    (crawl.folder / "headers.txt").write_bytes(f"{LINES[1]}\r\n{LINES[2]}\r\n\r\n".encode("utf-8-sig"))
    options = ["--header", LINES[0], "--header", "@headers.txt", "--extract", "a=h1 b", "--extract", "b=i b"]
    crawl.run("sitecrawler", "crawl", site.url, "--db", crawl.db, "--delay", "0", *options)
    assert secrets_in(site.hits("/")[0]) == SECRETS
    assert crawl.fields() == {"/": {"a": "tea", "b": "each"}}


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("header", "Bearer s3cret", "colon|Name: value"),
        ("header", "X Key: s3cret", "name"),
        ("header", "X-Key: s3cret\n@absent.txt", "absent.txt"),
        ("extract", "price=p[", "selector"),
        ("extract", "h1", "name"),
        ("extract", "price=h1\nprice=h2", "price"),
    ],
)
def test_a_bad_value_ends_the_command_before_any_request(serve, crawl, name, value, cause):
    site = serve()
    (line,) = crawl(site, status=2, **{name: value}).splitlines()
    assert "unknown argument" not in line
    assert name in line
    assert re.search(cause, line)
    assert "s3cret" not in line
    assert not site.log


def test_extract_fills_fields_with_the_first_match_trimmed(serve, crawl):
    pages = {
        "/small": page(text=PRODUCT),
        "/large": page(text="<span>filler</span>" * 10_000 + PRODUCT),
        "/noarchive": page(text=PRODUCT, head='<meta name="robots" content="noarchive">'),
    }
    selectors = ["name=h1", "price=i::text", "sku=i[data-sku]::attr(data-sku)", "absent=p[id=x]", "bare=h1::attr(id)"]
    crawl(serve({"/": page(*pages), **pages}), extract="\n".join(selectors))
    found = {"name": "Green tea", "price": "¥500", "sku": "茶-1", "absent": None, "bare": None}
    assert crawl.fields() == {"/": dict.fromkeys(found), "/small": found, "/large": found, "/noarchive": None}


def test_a_new_extract_reads_unchanged_pages_again(serve, crawl):
    site = serve({"/": tagged(page("/a", text=PRODUCT)), "/a": tagged(page(text=PRODUCT))})
    crawl(site)
    assert crawl.pages("fields") == {"/": None, "/a": None}
    for selector, value in [("h1 b", "tea"), ("i b", "each")]:
        crawl(site, extract=f"word={selector}")
        assert crawl.fields() == {"/": {"word": value}, "/a": {"word": value}}
        assert crawl.changes() == {}
    crawl(site, extract="word=i b", refresh="all")
    assert [hit.status for hit in site.hits("/a")] == [200, 200, 200, 304]
    assert crawl.fields()["/a"] == {"word": "each"}


def test_a_higher_max_bytes_reads_a_cut_page_again(serve, crawl):
    site = serve({"/": page("/long"), "/long": tagged(page("/late", text="word " * 2000)), "/late": page()})
    crawl(site, max_bytes="4KB")
    assert crawl.urls("truncated") == {"/": 0, "/long": 1}
    crawl(site, max_bytes="40KB")
    assert crawl.urls("truncated") == {"/": 0, "/long": 0, "/late": 0}
