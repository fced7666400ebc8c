import os
import sys

import pytest

from sitecrawler.exceptions import BadArgument
from sitecrawler.params import Params
from sitecrawler.policy.source import Source
from sitecrawler.static_host.folder import Folder
from tests.server import Reply, page, plain, redirect, sitemap

HOME = "https://docs.example"


def build(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.fixture
def public(tmp_path):
    names = ["index.html", "a.html", "guide/index.html", "日本.html", "a b.PDF", "s.css", "LICENSE", "bare/x.html"]
    folder = build(tmp_path / "public", dict.fromkeys(names, ""))
    build(tmp_path, {"secret.html": "", "public-2/index.html": ""})
    links = {"out.html": "../secret.html", "up": "..", "next": "../public-2", "in.html": "a.html", "latest": "."}
    for name, target in (links | {"loop": "loop"}).items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.html")
    return folder


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/", "index.html text/html"),
        ("/a", "a.html text/html"),
        ("/a.html?x=1", "a.html text/html"),
        ("/guide/", "guide/index.html text/html"),
        ("/guide?x=1", HOME + "/guide/?x=1"),
        ("//guide//", HOME + "/guide/"),
        ("/%E6%97%A5%e6%9c%ac", "日本.html text/html"),
        ("/a%20b.PDF", "a b.PDF application/pdf"),
        ("/s.css", "s.css text/css"),
        ("/LICENSE", "LICENSE application/octet-stream"),
        ("/in.html", "a.html text/html"),
        ("/latest/a", "a.html text/html"),
        *(
            (path, None)
            for path in ("/a/", "/a.html/", "/bare", "/bare/", "/pipe.html", "/%00", "/%ff", "/" + "x" * 999)
        ),
        *((path, None) for path in ("/../secret.html", "/%2e%2e/secret", "/..%2Fsecret", "/guide%2Findex.html")),
        *((path, None) for path in ("/out.html", "/up/secret.html", "/next/", "/loop", "/latest/latest/a")),
    ],
)
def test_a_folder_answers_as_a_static_host(public, path, expected):
    answer = Folder(public, HOME + "/").answer(HOME + path)
    found = f"{os.path.relpath(answer.file, public)} {answer.content_type}" if answer.file else answer.location
    assert (found, answer.status == 404) == (expected, expected is None)


@pytest.mark.parametrize(
    ("seed", "prefix"),
    [
        ("/guide/", ""),
        ("/a", ""),
        ("/v2/", "v2"),
        ("/v2", "v2"),
        ("/v1.2/", "v1.2"),
        ("/v1.2", "v1.2"),
        ("/x/y/a.html", "x/y"),
        ("/x/guide/", "x"),
    ],
)
def test_where_a_folder_lies_on_the_site(public, seed, prefix):
    folder = Folder(public, HOME + seed)
    assert "/".join(folder.prefix) == prefix
    assert folder.answer(HOME + "/s.css").status == (404 if prefix else 200)


def test_a_seed_that_is_missing_is_not_taken_for_the_top(public):
    assert Folder(public, HOME + "/none.html").answer(HOME + "/none.html").status == 404


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": "localhost:4000"}, "a folder that exists"),
        ({"source": "ftp://a.test"}, "not an http"),
        ({"source": "http://a.test/docs/"}, "no path"),
        ({"source": "http://me:hunter2@a.test"}, "belongs in the seed"),
        ({"source": "http://www.docs.example"}, "own site"),
        ({"source": ".", "seed": f"{HOME} https://b.example"}, "one site"),
        ({"source": ".", "subdomains": "reseed"}, "one site"),
    ],
)
def test_a_bad_source(arguments, message):
    with pytest.raises(BadArgument, match=message) as raised:
        Params.parse({"seed": HOME, **arguments})
    assert "hunter2" not in str(raised.value)


def test_what_it_implies_gives_way_to_what_is_given():
    implied = Params.parse({"seed": HOME, "source": "."})
    given = Params.parse({"seed": HOME, "source": ".", "delay": 2, "directives": "obey"})
    assert [(one.delay, one.directives) for one in (implied, given)] == [(0, "ignore"), (2, "obey")]


def test_secrets_for_https_cross_no_network_in_the_clear():
    places = ("http://preview.test", "https://preview.test", "http://localhost:1")
    assert [Source(place, (HOME,)).exposes([HOME]) for place in places] == [True, False, False]


def test_the_real_site_gets_no_request_even_from_a_refetch(crawl, proxy):
    others = ["http://docs.example/a", "https://www.docs.example/a", "http://docs.example./a"]
    files = {
        "index.html": page(*others, "guide", "big", head='<meta name="robots" content="noindex, nofollow">'),
        "robots.txt": "User-agent: *\nCrawl-delay: 3600\nSitemap: http://www.docs.example/map.xml",
        "map.xml": sitemap(HOME + "/listed").body,
        "big.html": page(text="word " * 200_000),
        **{name: page(title=name) for name in ("a.html", "listed.html", "guide/index.html")},
    }
    public = build(crawl.folder / "public", files)
    crawl(HOME, source="public", delay=None, check="external,assets", max_bytes="300KB")
    assert set(crawl.sql("SELECT url FROM pages")) == {HOME + path for path in ("", "/a", "/listed", "/guide", "/big")}
    assert crawl.sql("SELECT url FROM urls WHERE truncated") == [HOME + "/big"]
    build(public, {"a.html": page(title="Mended")})
    elsewhere = crawl.folder / "public/guide"
    crawl.finish(crawl.spawn([sys.executable, "-m", "sitecrawler", "refetch", crawl.db, "/a"], cwd=elsewhere))
    assert crawl.sql("SELECT title FROM pages WHERE url = ?", HOME + "/a") == ["Mended"]
    public.rename(crawl.folder / "moved")
    assert "bad source" in crawl.ask("refetch", "/a", status=2)
    assert not proxy.log


def test_a_preview_answers_under_the_real_name(serve, crawl, proxy):
    preview = serve()
    local = preview.url.replace("127.0.0.1", "localhost")
    preview.pages |= {
        "/robots.txt": redirect(preview.url + "/rules.txt"),
        "/rules.txt": plain("User-agent: *\nDisallow: /shut"),
        "/": page("/shut", "/one", "/two", "/three", "/away", "/big"),
        "/one": redirect(preview.url + "/new?x=1"),
        "/two": redirect(local + "/日本".encode().decode("latin-1")),
        "/three": Reply(headers={"Refresh": f"0; url={preview.url}/fresh"}),
        "/away": redirect("https://other.example/"),
        "/new?x=1": Reply(page(), headers={"Link": f"<{preview.url}/>; rel=canonical"}),
        "/big": page(text="word " * 200_000),
    }
    crawl.environment["no_proxy"] = "127.0.0.1"
    crawl(HOME, source=preview.url, header="X-Key: k", max_bytes="300KB")
    assert crawl.urls("redirect_to", "state = 'redirect'") == {
        "/one": HOME + "/new?x=1",
        "/two": HOME + "/%E6%97%A5%E6%9C%AC",
        "/three": HOME + "/fresh",
        "/away": "https://other.example",
    }
    assert crawl.pages("canonical")["/new?x=1"] == HOME
    assert crawl.urls("state, truncated")["/big"] == ("ok", 1)
    assert not preview.hits("/shut")
    assert {(hit.headers["Host"], hit.headers["X-Key"]) for hit in preview.log} == {(preview.host, "k")}
    assert not proxy.log


def test_other_peoples_servers_keep_the_usual_delay(serve, crawl):
    real, other = serve(), serve(fallback=page())
    build(crawl.folder / "public", {"index.html": page(other.url + "/a")})
    crawl(real, source="public", delay=None, check="external")
    assert other.paths == ["/a"]
    assert min(other.gaps) > 0.9
    assert not real.log


def test_what_a_rendered_page_loads_comes_from_the_source(serve, crawl, chromium):
    real = serve()
    script = "fetch('/words.txt').then(r => r.text()).then(text => document.body.append(text))"
    files = {"index.html": page(text=f'<script src="{real.url}/a.js"></script>'), "a.js": script, "words.txt": "loaded"}
    crawl(real, source=build(crawl.folder / "public", files), render="always")
    assert crawl.pages("text") == {"/": "loaded"}
    assert not real.log
