"""What the report says has changed."""

from playwright.sync_api import expect

from sitecrawler.report import changes
from tests.report.helpers import count, downloaded, report_in_this_process, row, sound
from tests.server import page, prose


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
    expect(tab.locator("mark")).to_have_text(["300", "450", "Before", "After"])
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


def test_old_fields_and_links_are_shown_and_one_edit_is_one_row(show, serve, crawl, monkeypatch):
    def shop(title, about, link, price):
        head = f'<meta name="description" content="{about}">'
        pages = {"/tea": page(title=title, head=head, text=f'{prose("tea")} <a href="{link}">more</a>')}
        pages |= {f"/cup/{n}": sound(f"cup {n}", text=f"送料は{price}円です。") for n in range(3)}
        return {"/": sound("home", *pages, "/a", "/b"), "/a": sound("a"), "/b": sound("b"), **pages}

    site = serve(shop("Green tea", "Sold loose", "/a", 500))
    crawl(site, sitewide="believe")
    site.pages.update(shop("Black tea", "Sold boxed", "/b", 700))
    crawl(site, refresh="all", sitewide="believe")
    file = report_in_this_process(crawl)
    tab = show("view=changes", file)
    count(tab).to_have_text("1–2 of 2 changes · 4 pages")
    for summary in tab.locator("summary").all():
        summary.click()
    tea, cups = row(tab, "/tea"), row(tab, "/cup/0")
    expect(tea.locator("h4")).to_have_text(["Title", "Description", "Links"])
    expect(tea.locator("del")).to_have_text(["Green tea", "Sold loose", f"{site.url}/a"])
    expect(tea.locator("ins")).to_have_text(["Black tea", "Sold boxed", f"{site.url}/b"])
    expect(cups.locator("mark")).to_have_text(["500", "700"])
    expect(cups.locator("li a")).to_have_text(["/cup/1", "/cup/2"])
    assert [one["same_edit_as"] for one in downloaded(tab)] == ["", "", f"{site.url}/cup/0", f"{site.url}/cup/0"]
    expect(show("view=changes&words=green", file).locator(".name")).to_have_text(["/tea"])

    monkeypatch.setattr(changes, "MAX_DIFFS", 2)
    monkeypatch.setattr(changes, "LONGEST_DIFF", 12)
    tab = show("view=changes&path=/cup/2", report_in_this_process(crawl))
    row(tab, "/cup/2").locator("summary").click()
    expect(row(tab, "/cup/2")).to_contain_text("It had the same edit as /cup/0")
    expect(row(tab, "/cup/2")).to_contain_text("This diff is cut short.")


def test_a_copy_is_left_out_until_it_is_asked_for(show, serve, crawl):
    site = serve({"/": sound("home", "/a", "/b"), "/a": sound("a", text="Old."), "/b": sound("a", text="Old.")})
    crawl(site, sitewide="believe")
    site.pages["/a"] = site.pages["/b"] = sound("a", text="New.")
    crawl(site, refresh="all", sitewide="believe")
    assert "Left out: 1 copy" in crawl.ask("changes")
    tab = show("view=changes", report_in_this_process(crawl))
    expect(tab.locator(".name")).to_have_text(["/a"])
    tab.locator(".about").get_by_role("link", name="copies and listings").click()
    expect(tab.locator(".name")).to_have_text(["/b"])
    expect(show("view=changes&path=/b", crawl.folder / "report.html").locator(".name")).to_have_text(["/b"])


def test_a_page_says_whether_it_changed(show):
    tab = show("view=pages&path=/edited")
    expect(tab.locator("summary")).to_contain_text("Changed")
    tab.locator("summary").click()
    expect(tab.locator("mark")).to_have_text(["300", "450"])
    tab.get_by_label("Page address").fill("/healthy")
    tab.locator("summary").click()
    expect(tab.locator("details")).to_contain_text("The last crawl saw no change.")
