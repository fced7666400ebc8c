import json
import os
import shutil
import signal
import socket
import sys
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode

import apsw
import pytest
from playwright.sync_api import expect, sync_playwright

from sitecrawler.web.wording import WORDING
from tests.harness import descendants, free_port, is_alive, is_listening, lines_with, wait_until
from tests.server import page, prose

HOSTILE = '"><img src=/beacon onerror=alert(1)>'


class Server:
    def __init__(self, crawl, *paths):
        self.port, self.folder = free_port(), crawl.folder
        crawl.environment["XDG_CACHE_HOME"] = str(crawl.folder / "cache")
        self.process = crawl.spawn([sys.executable, "-m", "sitecrawler", "serve", *paths, "--port", self.port])
        wait_until(lambda: is_listening(self.port))

    def get(self, path="/api/search", **query):
        """The status, the state of the index, and the body."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request("GET", f"{path}?{urlencode(query)}")
            answer = connection.getresponse()
            body = answer.read().decode()
        assert answer.status != 500
        assert str(self.folder) not in body
        return answer.status, answer.headers["X-Search-Index"], body

    def wait_for(self, state, query, hits):
        def is_so():
            _, now, body = self.get(q=query)
            return (now, len(json.loads(body).get("results", []))) == (state, hits)

        wait_until(is_so, pause=0.1)

    def stop(self, number=signal.SIGINT):
        """Returns its log."""
        self.process.send_signal(number)
        log = self.process.communicate(timeout=30)[1]
        assert "Traceback" not in log
        return log


def test_the_api_gives_what_search_gives_and_names_a_bad_parameter(serve, crawl):
    site = serve({"/": page("/a", text="煎茶"), "/a": page(text="煎茶と抹茶")})
    crawl(site)
    before = crawl.db.read_bytes()
    server = Server(crawl, crawl.db)
    server.wait_for("ready", "煎茶", 2)
    answer = server.get(q="煎茶", limit=1, offset=1, host=site.url)[2]
    assert json.loads(answer) == crawl.json("search", "煎茶", "--limit", "1", "--offset", "1")
    assert json.loads(server.get(q="煎茶", limit="", offset="", host="")[2])["total"] == 2
    assert json.loads(server.get(q="煎茶", host="other.test")[2])["total"] == 0
    for name, value, cause in [
        ("q", "", "q is missing"),
        ("q", "?!", "no word"),
        ("q", "茶" * 1001, "1000 characters"),
        ("host", "[", "bad host"),
        *(("limit", value, "bad limit") for value in (0, 101, "many", "²", "9" * 5000)),
        *(("offset", value, "bad offset") for value in (-1, 1001)),
    ]:
        status, _, body = server.get(**{"q": "tea", name: value})
        assert status == 400 and cause in json.loads(body)["error"]
    for query, cause in [({"q": "?!"}, "no word"), ({"q": "x" * 1001}, "1,000"), ({"q": "a", "offset": "x"}, "offset")]:
        status, _, body = server.get("/", **query)
        assert status == 400 and cause in body and "<form" in body
    assert server.stop() == f"sitecrawler: serving http://127.0.0.1:{server.port}/\n"
    assert crawl.db.read_bytes() == before


def test_it_follows_a_folder_through_crawls_and_damage(serve, crawl):
    site, folder = serve({"/": page(text="sencha")}), crawl.folder / "sites"
    folder.mkdir()
    server = Server(crawl, folder)
    server.wait_for("unavailable", "sencha", 0)
    crawl(site, db=folder / "one.db")
    server.wait_for("ready", "sencha", 1)
    (folder / "two.db").write_text("half a copy")
    server.wait_for("partial", "sencha", 1)
    assert WORDING["en"]["partial"] in server.get("/", q="sencha")[2]
    site.pages["/"] = page(text="gyokuro")
    crawl(site, db=folder / "one.db")
    server.wait_for("partial", "gyokuro", 1)
    (folder / "two.db").unlink()
    server.wait_for("ready", "gyokuro", 1)
    assert len(lines_with("two.db is not a sitecrawler database", server.stop())) == 1


def test_one_file_and_its_index_may_each_go_and_come_back(serve, crawl):
    crawl(serve({"/": page(text="sencha")}))
    path, index = crawl.folder / "served.db", crawl.folder / "served.db.search"
    path.write_text("half a copy")
    server = Server(crawl, path)
    assert server.get("/", q="sencha")[:2] == (503, "unavailable")
    for harm in (lambda: None, index.unlink, lambda: index.write_text("rubbish" * 1000)):
        harm()
        if crawl.db.exists():
            crawl.db.replace(path)
        server.wait_for("ready", "sencha", 1)
    with closing(apsw.Connection(str(index))) as connection:  # a refresh does not read this part
        connection.execute("UPDATE words_data SET block = x'ffffffff' WHERE id > 10")
    server.wait_for("ready", "sencha", 1)
    path.replace(crawl.db)
    server.wait_for("unavailable", "sencha", 0)
    time.sleep(1.5)  # the answer did not wait for the watcher, which logs the cause
    log = server.stop()
    assert len(lines_with("making it anew", log)) == 2
    assert len(lines_with("does not exist", log)) == 1


def test_it_answers_while_the_indexer_is_at_work_and_takes_it_along_when_killed(serve, crawl):
    crawl(serve({"/": page(text="sencha")}))
    with closing(apsw.Connection(f"{crawl.db}.search")) as blocker:
        blocker.execute("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE").fetchall()
        server = Server(crawl, crawl.db)
        status, state, body = server.get("/", q="sencha")
        assert (status, state) == (200, "building") and WORDING["en"]["building"] in body
        (indexer,) = descendants(server.process.pid)
        server.process.kill()
        try:
            wait_until(lambda: not is_alive(indexer), 20)
        finally:
            if is_alive(indexer):
                os.kill(indexer, signal.SIGKILL)


def test_a_port_in_use_is_one_line(crawl):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = crawl.ask("serve", "--port", port, status=1)
    assert said == f"sitecrawler: can't listen on port {port} of 127.0.0.1: Address already in use\n"


def test_other_commands_start_without_the_framework(crawl):
    source = "import sys, sitecrawler.cli; print({'flask', 'jinja2', 'waitress'} & set(sys.modules))"
    assert crawl.finish(crawl.spawn([sys.executable, "-c", source])).stdout == "set()\n"


@pytest.fixture
def browser(chromium):
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


def test_the_page_on_a_phone_by_keyboard(serve, crawl, browser):
    hostile = HOSTILE.replace("<", "&lt;")
    pages = {f"/{n}": page(text=f"煎茶 {'抹茶' * (n < 10)} {prose(n)}") for n in range(12)}
    pages["/お茶"] = page(title=hostile + "W" * 300, text=f'</p><h2 id="brew">Brewing</h2><p>煎茶 抹茶 玉露 {hostile}')
    site = serve({"/": page(*pages), **pages, "/%E3%81%8A%E8%8C%B6": pages["/お茶"]})
    crawl(site)
    server = Server(crawl, crawl.db)
    server.wait_for("ready", "玉露", 1)
    tab, origin = browser.new_page(locale="ja-JP", viewport={"width": 320, "height": 640}), f"127.0.0.1:{server.port}"
    surprises = []
    tab.on("request", lambda request: request.is_navigation_request() or surprises.append(request.url))
    for name in ("console", "pageerror", "dialog"):
        tab.on(name, lambda event: surprises.append(event))

    tab.goto(f"http://{origin}/")
    expect(tab.get_by_role("searchbox", name="検索")).to_be_focused()
    tab.keyboard.type("煎茶 抹茶\n")
    expect(tab.locator("#matches h2")).to_have_text("11 件見つかりました · 1〜10 件目")
    seen = tab.locator(".address").all_inner_texts()
    tab.get_by_role("link", name="次へ").press("Enter")
    expect(tab.locator("#matches li")).to_have_count(1)
    expect(tab.locator("#related li")).to_have_count(2)
    expect(tab.locator("nav a")).to_have_text(["前へ"])
    assert len({*seen, *tab.locator(".address").all_inner_texts()}) == 13

    tab.get_by_role("searchbox").fill(f"玉露 {HOSTILE}")
    tab.keyboard.press("Enter")
    expect(tab.locator(".address")).to_have_text(site.url.removeprefix("http://") + "/お茶")
    expect(tab.get_by_role("searchbox")).to_have_value(f"玉露 {HOSTILE}")
    expect(tab.locator("h3 a")).to_have_attribute("href", f"{site.url}/%E3%81%8A%E8%8C%B6#brew")
    expect(tab.locator("h3")).to_contain_text(HOSTILE)
    expect(tab.locator("li p mark").first).to_have_text("玉露")
    assert tab.evaluate("document.documentElement.scrollWidth") == 320
    assert not surprises

    tab = browser.new_page(locale="de-DE", java_script_enabled=False)
    tab.goto(f"http://{origin}/?" + urlencode({"q": '"抹茶 煎茶"'}))
    expect(tab.locator("h2")).to_contain_text("Nothing was found")
    tab.get_by_role("link", name="without the quotes").click()
    expect(tab.locator("#matches li")).to_have_count(10)


def test_both_languages_say_the_same_things():
    assert WORDING["ja"].keys() == WORDING["en"].keys()


def test_a_visitor_behind_nginx(serve, crawl, browser, needs):
    nginx, port = needs(shutil.which("nginx") or shutil.which("/usr/sbin/nginx"), "no nginx"), free_port()
    one, two = (serve({"/": page(text=f"sencha gyokuro {prose(n)}")}) for n in range(2))
    crawl(f"{one.url} {two.url}")
    server = Server(crawl, crawl.db, "--name", "Tea <b>", "--home", "/", "--contact", "desk@tea.example")
    server.wait_for("ready", "sencha", 2)
    (crawl.folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {} http { access_log off;"
        + "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        + f"server {{ listen 127.0.0.1:{port};"
        + f" location /search/ {{ proxy_pass http://127.0.0.1:{server.port}/; }} }} }}"
    )
    crawl.spawn([nginx, "-p", crawl.folder, "-c", "nginx.conf", "-e", "errors"])
    wait_until(lambda: is_listening(port))
    tab, top = browser.new_page(), f"http://127.0.0.1:{port}/search/"

    def ask(words):
        tab.fill("[name=q]", "")
        tab.keyboard.insert_text(words)
        with tab.expect_navigation() as navigation:
            tab.keyboard.press("Enter")
        return navigation.value.status

    assert tab.goto(top + "no/such/page").status == 404
    assert (ask("sencha"), ask("gyokuro")) == (200, 200)
    tab.go_back()
    assert tab.input_value("[name=q]") == "sencha"
    assert ("Tea <b>" in tab.inner_text("header"), "desk@tea.example" in tab.inner_text("footer")) == (True, True)
    tab.click(f".choices >> text={two.host}")
    tab.wait_for_url("**host=**")
    assert tab.locator(".hits li").count() == 1
    assert ask("茶" * 920) == 200
    tab.goto(top + "?q=sencha&host=other.example")
    assert "no pages of that site" in tab.inner_text("main")
