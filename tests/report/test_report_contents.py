"""The report's verdict, causes and pages, and what it leaves out."""

import pytest
from playwright.sync_api import expect

from sitecrawler.audit.causes import Cause
from sitecrawler.audit.findings import Check, Finding
from sitecrawler.report import changes, findings, inbound
from tests.report.helpers import HOSTILE, JAPANESE, LONG, count, report_in_this_process, row, sound
from tests.server import Reply, page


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
    expect(tab.locator(".name")).to_have_text(["/mod-lost7"])
    expect(tab.locator("summary")).to_contain_text("In the template")


@pytest.mark.parametrize("state", ["path=/odd", "view=pages&path=/odd", "view=changes&path=/edited"])
def test_crawled_text_stays_text(show, state):
    tab = show(state)
    for summary in tab.locator("summary").all():
        summary.click()
    expect(tab.locator("#list")).to_contain_text(HOSTILE)
    expect(tab.locator("img, a[href^=httpis]")).to_have_count(0)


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


def test_a_dead_page_says_who_links_to_it(show):
    tab = show(f"view=pages&path={LONG}")
    expect(tab.locator("summary")).to_contain_text("Linked from 15 pages")
    tab.locator("summary").click()
    expect(tab.locator("details")).not_to_contain_text("no findings")
    expect(tab.locator(".more")).to_contain_text("and 5 more.")
    tab.get_by_role("button", name="Show more").click()
    expect(tab.locator("li a[href*='/shared/']")).to_have_count(15)
    expect(tab.locator("li").first).to_contain_text("Link text: link")
    tab.get_by_label("Page address").fill(JAPANESE)
    tab.locator("summary").click()
    expect(tab.locator("li q")).to_have_text(f"リンク {HOSTILE}")


@pytest.mark.parametrize(("limit", "value", "listed"), [("MOST_PER_PAGE", 4, 4), ("MAX_LINKS", 10, 1)])
def test_the_links_to_a_page_are_capped(show, copy, monkeypatch, limit, value, listed):
    monkeypatch.setattr(inbound, limit, value)
    tab = show(f"view=pages&path={LONG}", report_in_this_process(copy))
    tab.locator("summary").click()
    expect(tab.locator("li")).to_have_count(listed)
    expect(tab.locator(".more")).to_contain_text(
        f"and {15 - listed} more. The report lists at most {listed} for a page"
    )


def test_a_cause_with_several_targets_shows_and_labels_each(show, crawled, copy, monkeypatch):
    url = crawled.site.url
    found = [Finding(Check.BROKEN_LINK, f"{url}/en/1", "404", 1, f"{url}/lost/{name}", "go") for name in ("", "a", "b")]
    monkeypatch.setattr(
        "sitecrawler.report.page.causes_of", lambda _: [Cause(Check.BROKEN_LINK, f"{url}/lost/", "404", found)]
    )
    tab = show("", report_in_this_process(copy))
    tab.locator("summary").click()
    for item, name in zip(tab.locator("li").all(), ("", "a", "b"), strict=True):
        expect(item).to_contain_text("Page: /en/1")
        expect(item).to_contain_text(f"Links to: /lost/{name} · Link text: go")


def test_the_verdict_does_not_vouch_for_assets_that_were_not_checked(show, serve, crawl):
    site = serve({"/": sound("home")})
    crawl(site)
    assert "stylesheets were not checked" in crawl.ask("report")
    tab = show("", crawl.folder / "report.html")
    expect(tab.locator("h1")).to_have_text("No errors or warnings in pages and links.")
    expect(tab.locator("#unchecked")).to_contain_text("--check assets")
    crawl(site, check="assets", refresh="all")
    tab = show("", report_in_this_process(crawl))
    expect(tab.locator("h1")).to_have_text("No errors or warnings.")
    expect(tab.locator("#unchecked")).to_have_count(0)


def test_a_dash_is_stdout(show, copy):
    (copy.folder / "piped.html").write_text(html := copy.ask("report", "-o", "-"), "utf-8")
    assert html.rstrip().endswith("</script>")
    assert not (copy.folder / "-").exists()
    count(show("", copy.folder / "piped.html")).to_contain_text("1–25 of")
    assert "only one of" in copy.ask("report", "-o", "-", "--json", status=2)
