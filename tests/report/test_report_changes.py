"""What the report says has changed."""

from playwright.sync_api import expect

from tests.report.helpers import report_in_this_process, row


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
