import pytest

from sitecrawler.extract.values import Page
from sitecrawler.pages.changes import content_digest, what_changed_across_readings
from sitecrawler.pages.copies import claimed_original
from sitecrawler.pages.ticks import without_ticks

SITE = "https://shop.example"


@pytest.mark.parametrize(
    ("before", "after", "is_change"),
    [
        ("/cart?add=7&_wpnonce=0a1b2c3d4e", "/cart?add=7&_wpnonce=ffffffffff", False),
        ("/get?csrf_token=abc", "/get?csrf_token=xyz", False),
        ("/get?k=9f86d081884c7d65", "/get?k=2c26b46b68ffc68f", False),
        ("/a.pdf?1767225600", "/a.pdf?1767312000", False),
        ("/a.pdf?t=1767225600123", "/a.pdf?t=1767312000456", False),
        ("/go?r=0.731058578630", "/go?r=0.268941421369", False),
        ("/file?X=Zm9vYmFyMTIzNDU2Nzg5%3D", "/file?X=YmF6cXV4OTg3NjU0MzIx%3D", False),
        ("/s/9f86d081884c7d659a2f/a.pdf", "/s/2c26b46b68ffc68ff99b/a.pdf", False),
        ("/cart?add=7&_wpnonce=0a1b2c3d4e", "/cart?add=8&_wpnonce=0a1b2c3d4e", True),
        ("/a.pdf?20260301120000", "/a.pdf?20260301120055", False),
        ("/a;jsessionid=AB12CD34?p=1", "/a;jsessionid=EF56AB78?p=1", False),
        ("/a?PHPSESSID=k3j4h5g6", "/a?PHPSESSID=z9y8x7w6", False),
        ("/a;jsessionid=AB12CD34?p=1", "/a;jsessionid=AB12CD34?p=2", True),
        ("/get?f=Report2025_Final_v1.pdf", "/get?f=Report2025_Final_v2.pdf", True),
        ("/wiki?p=Annual_Report_2025", "/wiki?p=Annual_Report_2026", True),
        ("/get?fileId=1000000123", "/get?fileId=1000000124", True),
        ("/item?sku=ab123456", "/item?sku=ab123457", True),
        ("/item?id=20260301", "/item?id=20260302", True),
        ("/book?isbn=9784000000001", "/book?isbn=9784000000002", True),
        ("/watch?v=aB3dE5gH7jK", "/watch?v=zY9xW7vU5tS", True),
        ("/wiki?title=Green_Tea_Growing", "/wiki?title=Black_Tea_Growing", True),
        ("/report-2025.pdf", "/report-2026.pdf", True),
    ],
)
def test_which_links_differ(before, after, is_change):
    assert (content_digest("", [SITE + before]) != content_digest("", [SITE + after])) == is_change


def test_the_order_of_links_is_no_change():
    assert content_digest("", ["a", "b", "a"]) == content_digest("", ["b", "a"])


@pytest.mark.parametrize(
    ("path", "canonical", "is_claimed"),
    [
        ("/a?print=1", "/a", True),
        ("/index.html", "", True),
        ("?page=1", "", True),
        ("/a", "/a", False),
        ("/a", "", False),
        ("/a", "/index.php", False),
    ],
)
def test_claimed_original(path, canonical, is_claimed):
    assert claimed_original(SITE + path, SITE + canonical) == (SITE + canonical if is_claimed else None)


@pytest.mark.parametrize(
    ("old", "old_main", "new", "main", "is_change"),
    [
        ("Menu|Tea|980 yen|Hits 1", None, "News|Tea|980 yen|Hits 22", "Tea|980 yen", False),
        ("Menu|if ok: go()", None, "Menu|if ok:|    go()", "if ok:|    go()", False),
        ("Menu|Tea|A reply", "Tea", "Menu|Tea|A reply", "Tea|A reply", False),
        ("Menu|Tea", "Menu|Tea", "Menu|Tea", "Tea", False),
        ("108 and 2n-1 (H2O)", "108 and 2n-1 (H2O)", "10⁸ and 2^(n-1) (H₂O)", "10⁸ and 2^(n-1) (H₂O)", False),
        (None, None, "Menu|Tea", "Tea", False),
        ("Menu|Tea|980 yen", None, "Menu|Tea|990 yen", "Tea|990 yen", True),
        ("Tea|980|Cake|500", None, "Tea|500|Cake|980", "Tea|500|Cake|980", True),
        ("Green tea|tea", "Green tea|tea", "Green tea", "Green tea", True),
        ("Menu|Tea", None, "Menu|Tea|Sold out", "Tea|Sold out", True),
        ("Menu|Tea|Sold out|980 yen", "Tea|Sold out|980 yen", "Menu|Tea|980 yen", "Tea|980 yen", True),
    ],
)
def test_the_text_of_a_page_that_was_read_by_other_rules(old, old_main, new, main, is_change):
    old, old_main, new, main = (text and text.replace("|", "\n") for text in (old, old_main, new, main))
    before, now = Page(text=old, main_text=old_main), Page(text=new, main_text=main)
    assert what_changed_across_readings(before, now, [], set()) == (["text"] if is_change else [])


@pytest.mark.parametrize(("link", "parts"), [("/a", []), ("/b?token=2", []), ("/c", ["links"])])
def test_the_links_of_a_page_that_was_read_by_other_rules(link, parts):
    assert what_changed_across_readings(Page(), Page(), ["/a", "/b?token=1"], {link}) == parts


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Posted 3 Hours Ago", "Posted 2 Days Ago"),
        ("POSTED 3 HOURS AGO", "POSTED 4 HOURS AGO"),
        ("Posted Just Now", "Posted 5 Minutes Ago"),
        ("Tea, 1,234 VIEWS", "Tea, 1,240 VIEWS"),
        ("İİİİİİİİİ\nTODAY 10:30, 12 DOWNLOADS", "İİİİİİİİİ\nYESTERDAY 10:30, 13 DOWNLOADS"),
    ],
)
def test_an_age_or_a_count_in_capitals_is_no_change(before, after):
    assert without_ticks(before) == without_ticks(after)
