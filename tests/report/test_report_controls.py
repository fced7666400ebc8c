"""The report's filters, pager and address, by keyboard, on a phone and in print."""

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.report.helpers import BROKEN_CAUSES, JAPANESE, PHONE, count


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


@pytest.mark.parametrize("words", ["ﾘﾝｸ", "資料　一覧", "%E8%B3%87%E6%96%99%E3%80%80"])
def test_japanese_is_readable_and_found_in_any_width(show, words):
    tab = show()
    tab.get_by_label("Other text").fill(words)
    assert tab.locator(".name").all_text_contents() == [JAPANESE]
