import csv
import json
from xml.etree import ElementTree

from tests.server import page


def locations(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.sitemaps.org/schemas/sitemap/0.9}loc")]


def test_csv_suits_excel_and_jsonl_keeps_everything(serve, crawl):
    crawl(serve({"/": page(title='=HYPERLINK("x")', text="日本語" * 20_000)}))
    assert crawl.ask("export").count("日本語") == 60_000
    assert "3 cells cut" in crawl.ask("export", "--format", "excel", "-o", "out.csv")
    with (crawl.folder / "out.csv").open(encoding="utf-8", newline="") as file:
        (row,) = csv.DictReader(file)
    assert next(iter(row)) == "\ufeffurl"
    assert (row["title"], len(row["text"])) == ('\'=HYPERLINK("x")', 32_767)
    row = json.loads(crawl.ask("export", "pages", "--format", "jsonl"))
    assert (row["title"], len(row["text"])) == ('=HYPERLINK("x")', 60_000)


def test_mistakes_get_one_line_and_lose_nothing(serve, crawl):
    crawl(serve({"/": page()}))
    (crawl.folder / "out.csv").write_text("yesterday's")
    assert "unknown view 'resources'" in crawl.ask("export", "resources", "-o", "out.csv", status=2)
    assert "is the database itself" in crawl.ask("export", "-o", crawl.db, status=2)
    assert "can't write no/out.csv" in crawl.ask("export", "-o", "no/out.csv", status=1)
    assert (crawl.folder / "out.csv").read_text() == "yesterday's"
    assert crawl.pages() == {"/": "Title"}


def test_a_sitemap_lists_canonical_pages_and_splits_at_50000(serve, crawl):
    site = serve({"/": page("/a/?x=1&y=2", "/copy"), "/copy": page(head='<link rel="canonical" href="/">')}, page())
    crawl(site)
    crawl.ask("export", "-o", "map.xml")
    assert locations(crawl.folder / "map.xml") == [site.url + "/", site.url + "/a/?x=1&y=2"]
    crawl.multiply_pages(49_999)
    assert "-o sitemap.xml" in crawl.ask("export", "--format", "sitemap", status=2)
    crawl.ask("export", "-o", "map.xml")
    assert locations(crawl.folder / "map.xml") == [f"{site.url}/map-{n}.xml" for n in (1, 2)]
    assert [len(locations(crawl.folder / f"map-{n}.xml")) for n in (1, 2)] == [50_000, 1]
