"""What the shared site holds, and how to find things in its report."""

import csv
import time

from playwright.sync_api import expect

from sitecrawler.report.page import Report
from sitecrawler.store.readers import open_for_reading
from tests.server import page, prose

HOSTILE = "</script><img src=/beacon onerror=alert(1)>"
JAPANESE = "/資料　一覧.html"
LONG = "/en/" + "long" * 40
PHONE = {"width": 390, "height": 700}
# Each page in these folders has a dead link of its own. They lead to the top level, so each is a cause of its own.
DEAD_LINKS = {f"/ja/mod/{n}": f"/lost-{n}.html" for n in range(12)} | {f"/en/{n}": f"/mod-lost{n}" for n in range(95)}
BROKEN_CAUSES = len(DEAD_LINKS) + 3  # and LONG, JAPANESE and /deleted


def sound(name, *links, text="", head=""):
    """A page with no fault but those that it is given."""
    head += f'<meta name="description" content="{prose(name, 12)}">'
    return page(*links, title=name, head=head, text=f"<h1>{name}</h1><p>{prose(name)}</p><p>{text}")


def report_in_this_process(crawl):
    with open_for_reading(crawl.db) as db:
        (crawl.folder / "report.html").write_text(Report(db, time.time()).html(), "utf-8")
    return crawl.folder / "report.html"


def count(tab):
    return expect(tab.get_by_role("status"))


def downloaded(tab):
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download CSV").click()
    with download.value.path().open(encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"  # Excel needs it
        return list(csv.DictReader(file))


def row(tab, name):
    return tab.locator("details", has=tab.locator(".name").get_by_text(name, exact=True))
