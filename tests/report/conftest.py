"""The report in Chromium. Most tests share one site, which is crawled twice."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from tests.harness import Crawls
from tests.report.helpers import (
    DEAD_LINKS,
    HOSTILE,
    JAPANESE,
    LONG,
    sound,
)
from tests.server import Site, prose, redirect, tagged


@pytest.fixture(scope="session")
def crawled(tmp_path_factory):
    hostile = HOSTILE.replace("<", "&lt;")
    pages = {path: tagged(sound(path, dead)) for path, dead in DEAD_LINKS.items()}
    pages |= {path: sound(path) for path in ("/deleted", "/hidden", "/moved")}
    pages |= {f"/shared/{n}": sound(f"shared {n}", LONG) for n in range(15)}
    pages["/healthy"] = tagged(sound("healthy"))
    pages["/edited"] = sound("edited", text="Tea costs 300 yen today.")
    pages["/also-edited"] = sound("also edited", text="Before.")
    pages["/odd"] = sound(hostile, "httpis://x", text=f'<a href="{JAPANESE}">リンク {hostile}</a>')
    site, crawl = Site({"/": sound("home", *pages), **pages}), Crawls(tmp_path_factory.mktemp("report"))
    crawl(site, sitewide="believe", allow_trap=".")
    crawl.ask("report", "-o", "first.html")
    del site.pages["/deleted"]
    site.pages["/hidden"] = sound("/hidden", head='<meta name="robots" content="noindex">')
    site.pages["/moved"] = redirect("/healthy")
    site.pages["/edited"] = sound("edited", text=f"Tea costs 450 yen today.<p>{prose(1)}<p>{hostile}")
    site.pages["/also-edited"] = sound("also edited", text="After.")
    crawl(site, refresh="all", sitewide="believe", allow_trap=".")
    yield SimpleNamespace(site=site, crawl=crawl, answer=crawl.json("report"))
    crawl.close()
    site.close()


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def show(browser, crawled):
    """Opens a report. It must ask for no other file, and raise no error, as a breach of its policy would."""
    context, events = browser.new_context(), []
    context.on("request", lambda request: request.is_navigation_request() or events.append(request))
    for name in ("console", "weberror", "dialog"):
        context.on(name, lambda event: events.append(event))

    def open_it(state="", file="report.html", size=None):
        tab = context.new_page()
        tab.set_viewport_size(size or {"width": 1200, "height": 800})
        tab.goto(f"{(crawled.crawl.folder / file).as_uri()}#{state}")
        return tab

    yield open_it
    context.close()
    assert not events


@pytest.fixture
def copy(crawled, crawl):
    """The shared crawl, to alter."""
    shutil.copy(crawled.crawl.db, crawl.db)
    return crawl
