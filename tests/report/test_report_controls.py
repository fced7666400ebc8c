"""The report's filters, pager and address, by keyboard, on a phone and in print."""

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.report.helpers import (
    BROKEN_CAUSES,
    JAPANESE,
    LONG,
    PHONE,
    count,
    downloaded,
    report_in_this_process,
    row,
    sound,
)


def test_back_a_reload_and_a_copied_address_keep_the_state(show, crawled):
    tab = show()
    tab.get_by_role("combobox", name="Show").select_option("broken_link")
    tab.get_by_label("Page address").press_sequentially("/en/")
    tab.get_by_role("button", name="Next").first.click()
    tab.locator("summary").first.click()
    opened = tab.locator("[open] .name").inner_text()

    def is_as_left(tab):
        expect(tab.get_by_role("combobox", name="Show")).to_have_value("broken_link")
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
    count(tab).to_have_text("No change matches.")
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
    assert printed.count("/mod-lost") == 95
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
    button = tab.get_by_role("button", name="Next").first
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
    tab.get_by_role("button", name="Next").first.press("Enter")
    tab.keyboard.press("Enter")
    count(tab).to_contain_text("101–")
    expect(tab.get_by_role("button", name="Next").first).to_be_focused()
    tab.keyboard.press("Tab")
    expect(tab.locator("summary").first).to_be_focused()


@pytest.mark.parametrize("words", ["ﾘﾝｸ", "資料　一覧", "%E8%B3%87%E6%96%99%E3%80%80"])
def test_japanese_is_readable_and_found_in_any_width(show, words):
    tab = show()
    tab.get_by_label("Other text").fill(words)
    assert tab.locator(".name").all_text_contents() == [JAPANESE]


def test_a_path_is_a_beginning_and_a_full_url_is_one_page(show, serve, crawl):
    paths = ["/docs", "/docs/a", "/docs/a/b", "/docs/ab", "/docs2", "/old/docs/a", "/資料"]
    site = serve({"/": sound("home", *paths), **{path: sound(path) for path in paths}})
    crawl(site)
    tab = show("view=pages&order=address", report_in_this_process(crawl))
    for query, found in {
        "/docs/": paths[:4],
        "docs/a": [*paths[1:4], "/old/docs/a"],
        f"{site.url}/docs/a": ["/docs/a"],
        f"{site.url}/docs/a/#top": ["/docs/a"],
        f"{site.url}/": ["/"],
        f"{site.url}/old/": ["/old/docs/a"],
        f"{site.url}/%E8%B3%87%E6%96%99": ["/資料"],
        f"{site.url}/doc": [],
    }.items():
        tab.get_by_label("Page address").fill(query)
        expect(tab.locator(".name")).to_have_text(found)


def test_another_tab_keeps_the_filters(show):
    tab = show("kind=broken_link&words=lost")
    tab.get_by_label("Page address").fill("/ja/mod/")
    tab.locator("[data-tab=pages]").click()
    count(tab).to_have_text("No page matches.")
    expect(tab.get_by_label("Other text")).to_have_value("lost")
    tab.get_by_label("Other text").fill("")
    count(tab).to_have_text("1–12 of 12 pages")
    tab.locator("[data-tab=causes]").click()
    expect(tab.get_by_role("combobox", name="Show")).to_have_value("broken_link")
    count(tab).to_contain_text("of 12 causes")


def test_the_csv_has_the_whole_filtered_list(show, crawled):
    found = downloaded(show("kind=broken_link&path=/en/&page=2"))
    assert {(one["page"], one["target"]) for one in found} == {
        (f"{crawled.site.url}/en/{n}", f"{crawled.site.url}/mod-lost{n}") for n in range(95)
    }
    assert len(downloaded(show("view=pages&path=/shared/"))) == 15


def test_the_csv_keeps_crawled_text_as_text(show, serve, crawl):
    titles = ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", '資料, "一覧"']
    pages = {f"/p/{n}": sound(title) for n, title in enumerate(titles)}
    crawl(serve({"/": sound("home", *pages), **pages}))
    found = downloaded(show("view=pages&path=/p/&order=address", report_in_this_process(crawl)))
    assert [one["title"] for one in found] == [*(f"'{title}" for title in titles[:-1]), titles[-1]]


def test_back_and_printing_keep_show_more(show):
    tab = show()
    tab.locator("summary").first.click()
    tab.get_by_role("button", name="Show more").click()
    tab.locator("[data-tab=pages]").click()
    count(tab).to_contain_text("pages")
    tab.go_back()
    expect(row(tab, LONG).locator("li")).to_have_count(15)
    printed = " ".join(sheet.get_textpage().get_text_bounded() for sheet in pypdfium2.PdfDocument(tab.pdf()))
    assert printed.count("Page: /shared/") == 15
    expect(row(tab, LONG).locator("li")).to_have_count(15)


def test_on_a_phone_the_first_cause_is_on_the_first_screen_and_a_pager_follows_the_list(show):
    tab = show(size={"width": 375, "height": 667})
    expect(tab.locator("summary").first).to_be_in_viewport(ratio=0.9)
    tab.locator("#below").get_by_role("button", name="Next").click()
    count(tab).to_contain_text("26–50")
    expect(tab.locator("summary").first).to_be_in_viewport(ratio=1)
