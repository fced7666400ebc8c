from sitecrawler.extract.files.pdf import read_pdf
from sitecrawler.extract.values import Section

FONT = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
LINK = "/Annots[<</Type/Annot/Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI(/next#top)>>>>]"


def read(*pages, title="(Tea)"):
    """A page is its text, or None for a damaged one."""
    numbers = range(10, 10 + 2 * len(pages), 2)
    kids = " ".join(f"{number} 0 R" for number in numbers)
    objects = {1: "<</Type/Catalog/Pages 2 0 R>>", 2: f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"}
    objects[3] = f"<</Title{title}>>"
    for number, text in zip(numbers, pages, strict=True):
        if text is not None:
            stream = f"BT /F 12 Tf 10 50 Td ({text}) Tj ET"
            objects[number] = f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents {number + 1} 0 R{FONT}{LINK}>>"
            objects[number + 1] = f"<</Length {len(stream)}>> stream\n{stream}\nendstream"
    body = "".join(f"{number} 0 obj {value} endobj\n" for number, value in objects.items())
    return read_pdf(f"%PDF-1.4\n{body}trailer <</Root 1 0 R/Info 3 0 R>>\n%%EOF".encode(), "http://a.test/a.pdf")


def test_a_bad_page_costs_only_itself():
    document = read("One", None, "", "Four")
    assert (document.page.text, document.page.main_text, document.problem) == ("One\nFour", "One\nFour", "partly_read")
    assert document.sections == tuple(Section(line, None, f"page={n}") for n, line in enumerate([0, 1, 1, 1], 1))
    assert document.main_links == ("http://a.test/next",)


def test_with_no_good_page_it_is_unreadable():
    assert read(None, None).problem == "unreadable"


def test_a_bad_title_costs_only_its_bad_characters():
    page = read("One", title="<FEFF8336D8000041>").page
    assert (page.title, page.text) == ("茶A", "One")
