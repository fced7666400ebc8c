"""The report in Chromium. Most tests share one site, which is crawled twice."""

import shutil
import time
from types import SimpleNamespace

import pypdfium2
import pytest
from playwright.sync_api import expect, sync_playwright

from sitecrawler.audit.causes import Cause
from sitecrawler.report import changes, findings
from sitecrawler.report.page import Report
from sitecrawler.store.database import open_for_reading
from tests.harness import Crawls
from tests.server import Reply, Site, page, prose, redirect, tagged

HOSTILE = "</script><img src=/beacon onerror=alert(1)>"
JAPANESE = "/資料　一覧.html"
LONG = "/en/" + "long" * 40
PHONE = {"width": 390, "height": 700}
# Each page in these folders has a dead link of its own. Those of the English ones lead into /ja/mod/.
DEAD_LINKS = {f"/ja/mod/{n}": f"/lost/{n}" for n in range(12)} | {f"/en/{n}": f"/ja/mod/lost{n}" for n in range(95)}
BROKEN_CAUSES = len(DEAD_LINKS) + 3  # and LONG, JAPANESE and /deleted


def sound(name, *links, text="", head=""):
    """A page with no fault but those that it is given."""
    head += f'<meta name="description" content="{prose(name, 12)}">'
    return page(*links, title=name, head=head, text=f"<h1>{name}</h1><p>{prose(name)}</p><p>{text}")


@pytest.fixture(scope="module")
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


def report_in_this_process(crawl):
    with open_for_reading(crawl.db) as db:
        (crawl.folder / "report.html").write_text(Report(db, time.time()).html(), "utf-8")
    return crawl.folder / "report.html"


def count(tab):
    return expect(tab.get_by_role("status"))


def row(tab, name):
    return tab.locator("details", has=tab.locator(".name").get_by_text(name, exact=True))


def test_the_verdict_leads_to_the_cause_whose_fix_removes_most(show, crawled):
    errors = sum(one["severity"] == "error" for one in crawled.crawl.json("audit")["findings"])
    assert crawled.answer == {"file": str(crawled.crawl.folder / "report.html"), "verdict": f"{errors} errors to fix."}
    tab = show()
    expect(tab.locator("h1")).to_have_text(crawled.answer["verdict"])
    expect(tab.locator("meta[name=robots]")).to_have_attribute("content", "noindex, nofollow")
    first = tab.locator("details").first
    expect(first.locator(".name")).to_have_text(LONG)
    expect(first.locator(".figures")).to_have_text("15 pages")
    expect(first.locator(".advice")).to_contain_text("link")
    first.locator("summary").press("Enter")
    expect(first).to_contain_text("10 of 15 findings")
    first.get_by_role("button", name="Show more").press("Enter")
    expect(first.locator("li a[href*='/shared/']")).to_have_count(15)
    expect(first.locator("li").nth(10)).to_be_focused()


def test_a_cause_in_the_template_says_so(show, copy, monkeypatch):
    def causes_of(found):
        return [Cause(one.check, one.target, one.detail, [one], one.url.endswith("/en/7")) for one in found]

    monkeypatch.setattr("sitecrawler.report.page.causes_of", causes_of)
    tab = show("kind=template", report_in_this_process(copy))
    expect(tab.locator(".name")).to_have_text(["/ja/mod/lost7"])
    expect(tab.locator("summary")).to_contain_text("In the template")


@pytest.mark.parametrize("state", ["path=/odd", "view=pages&path=/odd", "view=changes&path=/edited"])
def test_crawled_text_stays_text(show, state):
    tab = show(state)
    for summary in tab.locator("summary").all():
        summary.click()
    expect(tab.locator("#list")).to_contain_text(HOSTILE)
    expect(tab.locator("img, a[href^=httpis]")).to_have_count(0)


def test_back_a_reload_and_a_copied_address_keep_the_state(show, crawled):
    tab = show()
    tab.get_by_label("Show").select_option("broken_link")
    tab.get_by_label("Page address").press_sequentially("/en/")
    tab.get_by_role("button", name="Next").click()
    tab.locator("summary").first.click()
    opened = tab.locator("[open] .name").inner_text()

    def is_as_left(tab):
        expect(tab.get_by_label("Show")).to_have_value("broken_link")
        expect(tab.get_by_label("Page address")).to_have_value("/en/")
        count(tab).to_have_text("26–50 of 95 causes · 95 findings")
        expect(tab.locator("[open] .name")).to_have_text(opened)

    is_as_left(show(tab.url.partition("#")[2]))
    tab.goto((crawled.crawl.folder / "first.html").as_uri())
    tab.go_back()
    is_as_left(tab)
    tab.reload()
    is_as_left(tab)
    tab.get_by_role("link", name="Changes").click()
    count(tab).to_contain_text("changes")
    tab.go_back()
    is_as_left(tab)
    tab.go_back()
    tab.go_back()
    expect(tab.get_by_label("Page address")).to_have_value("")
    count(tab).to_contain_text(f"1–25 of {BROKEN_CAUSES} causes")


def test_a_nonsensical_address_still_shows_a_list(show):
    count(show("view=constructor&kind=x&order=__proto__&page=-3&open=%")).to_contain_text("1–25 of")
    count(show("kind=broken_link&page=999")).to_contain_text(f"101–{BROKEN_CAUSES} of")


def test_print_has_every_matching_row_with_the_filter_and_the_count(show):
    tab = show("kind=broken_link&path=/en/&page=2")
    printed = " ".join(sheet.get_textpage().get_text_bounded() for sheet in pypdfium2.PdfDocument(tab.pdf()))
    assert "1–95 of 95 causes" in printed
    assert "Page address: “/en/”" in printed
    assert printed.count("/ja/mod/lost") == 95
    count(tab).to_contain_text("26–50 of 95")


def test_a_folder_matches_only_the_pages_that_hold_the_fault(show, crawled):
    tab = show("kind=broken_link")
    for folder in ("/ja/mod/", f"{crawled.site.url}/ja/mod/"):
        tab.get_by_label("Page address").fill(folder)
        count(tab).to_have_text("1–12 of 12 causes · 12 findings")
    tab.get_by_label("Page address").fill("/shared/1")
    expect(tab.locator(".figures")).to_have_text("6 of 15 pages")


def test_a_summary_link_drops_the_filters_so_its_count_holds(show):
    tab = show("path=/ja/mod/&words=lost")
    summary = tab.locator("aside tr", has=tab.locator("a[href$='kind=broken_link']"))
    causes, total = summary.locator("td").all_inner_texts()
    summary.get_by_role("link").click()
    assert int(causes) == BROKEN_CAUSES
    count(tab).to_have_text(f"1–25 of {causes} causes · {total} findings")
    expect(tab.get_by_label("Page address")).to_have_value("")


@pytest.mark.parametrize("scrolled", [300, 1500])
def test_on_a_phone_next_stays_under_the_finger(show, scrolled):
    tab = show("kind=broken_link", size=PHONE)
    tab.evaluate("y => scrollTo(0, y)", scrolled)
    button = tab.get_by_role("button", name="Next")
    box = button.bounding_box()
    for first in (26, 51, 76, 101, 101):
        tab.mouse.click(box["x"] + 2, box["y"] + 2)
        count(tab).to_contain_text(f"{first}–")
        assert button.bounding_box() == pytest.approx(box, abs=1)


@pytest.mark.parametrize("state", ["", "view=pages&path=/shared/", "view=changes&kind=changed"])
def test_on_a_phone_nothing_is_off_the_side_of_the_screen(show, state):
    tab = show(state, size=PHONE)
    tab.locator("summary").first.click()
    edges = tab.locator("body *").evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")
    assert max(edges) <= 390
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390


def test_next_keeps_the_focus_at_the_end(show):
    tab = show("kind=broken_link&page=4")
    tab.get_by_role("button", name="Next").press("Enter")
    tab.keyboard.press("Enter")
    count(tab).to_contain_text("101–")
    expect(tab.get_by_role("button", name="Next")).to_be_focused()
    tab.keyboard.press("Tab")
    expect(tab.locator("summary").first).to_be_focused()


def test_a_change_says_how_and_noindex_is_not_deleted(show):
    tab = show("view=changes")
    expect(tab.locator(".figures")).to_have_text(["Deleted", "Now noindex", "Moved", "Changed", "Changed"])
    expect(row(tab, "/hidden")).to_contain_text("still there")
    expect(row(tab, "/moved")).to_contain_text("redirects to /healthy")
    expect(row(tab, "/edited")).to_contain_text("The main text changed.")
    for name in ("/edited", "/also-edited"):
        row(tab, name).locator("summary").click()
    expect(row(tab, "/edited").locator("del")).to_have_text("Tea costs 300 yen today.")
    expect(row(tab, "/edited").locator("ins").first).to_have_text("Tea costs 450 yen today.")
    expect(tab.locator("mark")).to_have_text(["Before", "After"])
    expect(show("kind=new&words=404").locator(".name")).to_have_text(["/deleted"])


def test_a_first_crawl_has_no_changes_and_nothing_new(show):
    tab = show("view=changes", "first.html")
    expect(tab.get_by_text("This is the first crawl")).to_be_visible()
    expect(tab.locator("[data-tab=changes]")).to_have_text("Changes")
    expect(tab.locator("details")).to_have_count(0)
    expect(show("", "first.html").get_by_text("New", exact=True)).to_have_count(0)


def test_forget_and_refetch_do_not_hide_what_the_last_crawl_found(show, crawled, copy):
    copy.ask("forget", f"{crawled.site.url}/en/3")
    copy.ask("refetch", crawled.site.url)
    tab = show("view=changes", report_in_this_process(copy))
    expect(tab.get_by_text("in runs 2 to 4")).to_be_visible()
    expect(tab.locator(".figures")).to_have_text(["Deleted", "Now noindex", "Moved", "Changed", "Changed", "Forgotten"])


def test_a_healthy_304_is_a_healthy_page(show, crawled):
    assert crawled.site.hits("/healthy")[-1].status == 304
    tab = show("view=pages&kind=healthy&path=/healthy")
    expect(tab.locator(".figures")).to_have_text(["200 OK"])
    tab.locator("aside").get_by_role("link", name="Redirect").click()
    expect(tab.locator(".name")).to_have_text(["/moved"])


def test_the_tiles_add_up_and_each_leads_to_as_many_pages(show, crawled):
    tab = show("view=pages&path=/nothing")
    sizes = [int(text) for text in tab.locator(".tiles b").all_inner_texts()]
    assert sum(sizes) == len(crawled.crawl.urls())
    expect(tab.locator("#total")).to_contain_text(f"{sum(sizes)} pages")
    for tile, size in zip(tab.locator(".tiles a").all(), sizes, strict=True):
        tile.click()
        count(tab).to_contain_text(f"of {size} page")


@pytest.mark.parametrize("words", ["ﾘﾝｸ", "資料　一覧", "%E8%B3%87%E6%96%99%E3%80%80"])
def test_japanese_is_readable_and_found_in_any_width(show, words):
    tab = show()
    tab.get_by_label("Other text").fill(words)
    assert tab.locator(".name").all_text_contents() == [JAPANESE]


def test_what_does_not_fit_is_counted_and_said_to_be_left_out(show, copy, monkeypatch):
    for name, limit in (("MAX_PAGES", 30), ("MAX_CAUSES", 5), ("MAX_FINDINGS", 10)):
        monkeypatch.setattr(findings, name, limit)
    monkeypatch.setattr(changes, "MAX_DIFFS", 1)
    monkeypatch.setattr(changes, "MAX_CHANGES", 4)
    tab = show("", report_in_this_process(copy))
    for note in ("first 5 of the", "at most 6 findings, so 9 are", "worst 30 of", "4 of the 5 changes", "1 of the 2"):
        expect(tab.locator("#cuts")).to_contain_text(note)
    tab.locator("summary").first.click()
    expect(row(tab, LONG).locator(".figures")).to_have_text("15 pages")
    expect(row(tab, LONG)).to_contain_text("6 of 15 findings. The report leaves out 9.")


def test_a_report_of_100000_pages_shows_one_page_of_rows_at_a_time(show, serve, crawl):
    crawl(serve({"/": page()}))
    crawl.multiply_pages(99_999)
    tab = show("view=pages", report_in_this_process(crawl))
    count(tab).to_have_text("1–25 of 100,000 pages")
    expect(tab.locator("details")).to_have_count(25)
    tab.get_by_label("Page address").fill("/copy/77777")
    count(tab).to_have_text("1–1 of 1 page")


def test_a_failed_crawl_says_so_even_after_a_forget(show, serve, crawl):
    site = serve(fallback=Reply(status=404))
    crawl(site, status=1)
    crawl.ask("forget", f"{site.url}/x")
    expect(show("", report_in_this_process(crawl)).locator("h1")).to_contain_text("The last crawl failed")
