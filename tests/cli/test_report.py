import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server import page

HOSTILE = "</script><img src=/beacon onerror=alert(1)>"


@pytest.fixture
def open_report(crawl, chromium):
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic"]
        tab = playwright.chromium.launch(executable_path=chromium, args=flags).new_page()
        events = []
        for name in ("request", "console", "pageerror", "dialog"):
            tab.on(name, lambda event: events.append(event))

        def open_it():
            crawl.ask("report", "-o", "report.html")
            tab.goto((crawl.folder / "report.html").as_uri())
            return tab

        yield open_it
        assert len(events) == 1, events  # the request for the file itself


def test_the_report_gives_its_verdict_and_keeps_crawled_text_as_text(serve, crawl, open_report):
    hostile = HOSTILE.replace("<", "&lt;")
    crawl(serve({"/": page("/日本", "httpis://x", title=hostile, text=f'<a href="/z">{hostile}</a>')}))
    tab = open_report()
    expect(tab.locator("h1")).to_have_text("3 errors to fix.")
    expect(tab.locator("meta[name=robots]")).to_have_attribute("content", "noindex, nofollow")
    expect(tab.locator("figure")).to_have_count(4)
    expect(tab.get_by_text(HOSTILE)).to_have_count(2)
    expect(tab.locator("img, a[href^=httpis]")).to_have_count(0)
    rows = tab.locator("#findings tbody tr")
    tab.locator("#findings input").fill("日本")
    expect(rows).to_have_count(1)
    tab.locator("#findings input").fill("")
    tab.get_by_role("link", name="Broken links").click()
    expect(rows).to_have_count(2)
    for first in ("/z", "/日本"):
        tab.get_by_role("button", name="Other URL").click()
        expect(rows.first).to_contain_text(first)


def test_a_report_of_100000_pages_shows_one_page_of_rows_at_a_time(serve, crawl, open_report):
    crawl(serve({"/": page()}))
    crawl.multiply_pages(99_999)
    changes = open_report().locator("#changes")
    expect(changes.get_by_role("status")).to_have_text("1–25 of 100,000")
    changes.get_by_role("button", name="Next").click()
    expect(changes.locator("tbody tr")).to_have_count(25)
    changes.locator("input").fill("/copy/77777")
    expect(changes.get_by_role("status")).to_have_text("1–1 of 1")
