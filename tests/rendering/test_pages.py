import json
import socket
from pathlib import Path

import pytest

from tests.server import SLACK, Reply, page, plain, prose, redirect

APP = Path(__file__).with_name("app")
pytestmark = pytest.mark.usefixtures("chromium")


def script(source, **more):
    return Reply(source, type="text/javascript", **more)


def scripted(source, *links, **more):
    return page(*links, **more).replace("</body>", f"<script>{source}</script></body>")


def adds_link(href):
    return f"document.body.append(Object.assign(document.createElement('a'), {{href: {href}}}));"


def test_a_vue_app_is_crawled_completely_over_https(serve, crawl, tls, needs):
    needs((APP / "node_modules/vue").exists(), "the test app's framework is missing: install npm, then make test-all")
    files = {f"/{name}.js": APP / f"node_modules/{name}/dist/{name}.global.prod.js" for name in ("vue", "vue-router")}
    files["/app.js"] = APP / "app.js"
    shell = '<!doctype html><div id="app"></div>' + "".join(f'<script src="{path}"></script>' for path in files)
    api = {f"/api/tea/{n}": {"name": f"煎茶 {n}", "notes": f"香り {n}"} for n in range(3)}
    api["/api/teas"] = {"name": "Teas", "ids": [0, 1, 2]}
    pages = {
        **{path: script(file.read_bytes()) for path, file in files.items()},
        **{path: Reply(json.dumps(value), type="application/json") for path, value in api.items()},
        "/about.js": script('export default {template: "<p>Since 1901</p>"}'),
    }
    site = serve(pages, Reply(shell, headers={"ETag": '"shell"'}), tls=tls)
    crawl(site, render="auto", sitemaps="off")
    assert crawl.pages("title, text") == {
        "/": ("Teas", "About\nTea 0\nTea 1\nTea 2"),
        "/about": (None, "About\nSince 1901"),
        **{f"/tea/{n}": (f"煎茶 {n}", f"About\n香り {n}") for n in range(3)},
    }
    assert len(site.paths) == len(set(site.paths))
    site.pages["/api/tea/1"] = Reply('{"name": "New"}')
    crawl(site, render="auto", sitemaps="off", refresh="all")
    assert crawl.changes() == {"/tea/1": "changed"}


def test_resources_meet_the_manners_and_show_in_the_audit(serve, crawl):
    head = "".join(f'<script defer src="{name}.js"></script>' for name in ("/old", "/shut", "/long"))
    site = serve(
        {
            "/robots.txt": plain("User-agent: *\nDisallow: /shut\nCrawl-delay: 0.4"),
            "/": page(head=head + '<link rel="stylesheet" href="/a.css">', text='<img src="/i.png"><video src="/v">'),
            "/a.css": Reply("@font-face {font-family: f; src: url(/f.woff)} * {font-family: f}", type="text/css"),
            "/old.js": redirect("/new.js"),
            "/new.js": script("document.body.append('late words'); fetch('/post', {method: 'POST'})"),
            "/long.js": script(adds_link("'/before'") + "//" + "x" * 9000 + "\n" + adds_link("'/after'")),
        }
    )
    crawl(site, render="always", max_bytes="8KB", sitemaps="off")
    assert sorted(site.paths) == ["/", "/a.css", "/before", "/long.js", "/new.js", "/old.js"]
    assert min(site.gaps) > 0.4 * SLACK
    assert len({hit.headers["User-Agent"] for hit in site.log}) == 1
    found = {(one["check"], one["target"] or one["detail"]) for one in crawl.json("audit")["findings"]}
    assert found >= {
        ("blocked_resource", site.url + "/shut.js"),
        ("cut_resource", site.url + "/long.js"),
        ("needs_scripts", "1 link only after scripts run"),
        ("needs_scripts", "10 characters only after scripts run"),
    }


def test_waiting_for_politeness_does_not_count_against_the_time(serve, crawl):
    head = "".join(f'<script src="/{n}.js"></script>' for n in range(6))
    site = serve({"/": scripted("document.title = 'Done'", head=head)}, script(""))
    crawl(site, "-s", "SITECRAWLER_RENDER_TIMEOUT=8", render="always", delay=1.6, sitemaps="off")
    assert crawl.pages() == {"/": "Done"}


def test_the_browser_itself_reaches_nothing(serve, crawl):
    other = serve(fallback=page())
    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.1", 0))
        attempts = [
            f"new WebSocket('ws://{other.host}/')",
            f"navigator.sendBeacon('{other.url}')",
            f"new EventSource('{other.url}')",
            f"Object.assign(document.createElement('a'), {{href: '{other.url}', target: '_blank'}}).click()",
            "navigator.serviceWorker.register('/worker.js')",
            f"new Worker(URL.createObjectURL(new Blob([`new WebSocket('ws://{other.host}/')`])))",
            f"const iceServers = [{{urls: 'stun:127.0.0.1:{stun.getsockname()[1]}'}}];"
            "const peer = new frames[0].RTCPeerConnection({iceServers});"
            "peer.createDataChannel(''); peer.setLocalDescription()",
        ]
        source = "".join(f"try {{{attempt}}} catch {{}}" for attempt in attempts) + "document.title = 'Ran'"
        hints = f'<link rel="preconnect" href="{other.url}"><link rel="prefetch" href="{other.url}">'
        site = serve({"/": scripted(source, head=hints, text=f'<iframe></iframe><iframe src="{other.url}"></iframe>')})
        crawl(site, render="always")
        with pytest.raises(BlockingIOError):
            stun.recv(1, socket.MSG_DONTWAIT)
    assert (other.log, site.paths, crawl.pages()) == ([], ["/"], {"/": "Ran"})


def test_a_public_page_cannot_fetch_a_private_address(proxy, inner, crawl):
    scripts = "".join(f'<script src="{url}"></script>' for url in (*inner.urls, "//cdn.test/"))
    proxy.pages["http://a.test/"] = page(head=scripts)
    crawl("http://a.test", render="always")
    assert proxy.paths == ["http://a.test/", "http://cdn.test/"]
    assert not inner.log


def test_no_state_passes_between_pages(serve, crawl):
    source = "document.title = [localStorage.a, sessionStorage.a, document.cookie] + '';"
    source += "localStorage.a = sessionStorage.a = 1; document.cookie = 'a=1'; fetch('/api' + location.pathname)"
    site = serve({"/": scripted(source, "/b"), "/b": scripted(source)}, Reply(headers={"Set-Cookie": "b=1; Path=/"}))
    crawl(site, render="always")
    assert crawl.pages() == {"/": ",,", "/b": ",,"}
    assert {hit.headers["Cookie"] for hit in site.log} == {None}


def test_directives_navigation_timers_shadow_trees_and_encodings(serve, crawl):
    def meta(content):
        return f'<meta name="robots" content="{content}">'

    shadow = "document.querySelector('p').attachShadow({mode: 'open'}).innerHTML = 'In <slot></slot>'"
    pages = {
        "/hides": scripted(f"document.head.innerHTML += '{meta('noindex')}'"),
        "/unhides": scripted("document.querySelector('meta').remove();" + adds_link("'/no'"), head=meta("none")),
        "/leaves": scripted("location.replace('/target')"),
        "/timer": scripted("setTimeout(() => requestAnimationFrame(() => document.title = 'Late'), 2000)"),
        "/shadow": scripted(shadow, text="light"),
        "/sjis": Reply(
            scripted("document.title = '表示😀'".replace("😀", "\\u{1F600}")).encode("cp932"),
            type="text/html; charset=sjis",
        ),
    }
    site = serve({"/": page(*pages), "/target": page(), **pages})
    crawl(site, render="always")
    found = crawl.pages("title, text")
    assert set(found) == {"/", "/target", "/timer", "/shadow", "/sjis"}
    assert (found["/timer"][0], found["/shadow"][1], found["/sjis"][0]) == ("Late", "In light", "表示😀")
    assert crawl.urls("state, redirect_to")["/leaves"] == ("redirect", site.url + "/target")
    assert "/no" not in site.paths


FIELDS_SPIDER = """
from sitecrawler.spiders.site import SiteSpider

class Prices(SiteSpider):
    name = "prices"

    def page_fields(self, response):
        return {"price": response.css("p::text").get()}
"""


@pytest.mark.parametrize("render", ["always", "off"])
def test_an_euc_jp_page_keeps_its_characters_and_the_encoding_of_its_queries(serve, crawl, render):
    body = b'<meta charset="EUC-JP"><p>&yen;1,000 \xad\xa1\xa4\xaa\xc3\xe3</p><a href="/\xc3\xe3?q=\xad\xa1#x"></a>'
    site = serve({"/": Reply(body, type="text/html")})
    (crawl.folder / "mine.py").write_text(FIELDS_SPIDER)
    crawl(site, "--set=SPIDER_MODULES=mine", spider="prices", render=render)
    assert crawl.pages("text") == {"/": "¥1,000 ①お茶"}
    assert crawl.fields() == {"/": {"price": "¥1,000 ①お茶"}}
    assert site.paths == ["/", "/%E8%8C%B6?q=%AD%A1"]


def test_an_outage_of_the_sites_api_does_not_empty_a_page(serve, crawl):
    source = "fetch('/api').then(r => document.title = r.headers.get('X-Total-Count') ?? 'Empty')"
    site = serve({"/": scripted(source), "/api": Reply(headers={"X-Total-Count": "7"})})
    crawl(site, render="always")
    site.pages["/api"] = Reply(status=500)
    crawl(site, render="always")
    assert (crawl.pages(), crawl.urls("reason")) == ({"/": "7"}, {"/": "resource_failed"})


def test_auto_leaves_a_page_with_content_alone(serve, crawl):
    source = "document.title = 'Rendered'"
    app = scripted(source, text=prose(1, 50) + '<div id="root"></div>')
    crawl(serve({"/": scripted(source, "/app", text=prose(0, 50)), "/app": app}), render="auto")
    assert crawl.pages() == {"/": "Title", "/app": "Rendered"}


def test_runaway_pages_cost_only_themselves(serve, crawl):
    pages = {"/spin": scripted("while (true) {}"), "/flood": scripted("for (let n = 0; n < 250; n++) fetch('/f' + n)")}
    site = serve({"/": page(*pages, "/next"), "/next": scripted("document.title = 'Fine'"), **pages})
    crawl(site, render="always", concurrency=4)
    assert crawl.urls("reason") == {"/": None, "/next": None, "/spin": "render_timeout", "/flood": "too_many_resources"}
    assert (crawl.pages()["/spin"], crawl.pages()["/next"]) == ("Title", "Fine")
    assert len(site.paths) == 4 + 200
