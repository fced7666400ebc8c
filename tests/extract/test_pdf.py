import pytest

from sitecrawler.extract.files.pdf import read_pdf
from sitecrawler.extract.values import Section

FONT = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
LINK = "/Subtype/Link/A<</S/URI/URI(/next#top)>>"


def read(*pages, title="(Tea)", annotation=LINK, form=""):
    """A page is its text, or None for a damaged one."""
    numbers = range(10, 10 + 2 * len(pages), 2)
    kids = " ".join(f"{number} 0 R" for number in numbers)
    objects = {1: f"<</Type/Catalog/Pages 2 0 R{form}>>", 2: f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"}
    objects[3] = f"<</Title{title}>>"
    objects[4] = f"<</Type/Annot/Rect[0 0 99 20]{annotation}>>"
    objects[5] = "<</FT/Tx/T(parent)/V(Inherited)/Kids[4 0 R]>>"
    objects[6] = "<</FT/Tx/T(secret)/Ff 8192/V(Inherited)/Kids[4 0 R]>>"
    for number, text in zip(numbers, pages, strict=True):
        if text is not None:
            stream = f"BT /F 12 Tf 10 50 Td ({text}) Tj ET"
            entries = f"/MediaBox[0 0 300 99]/Contents {number + 1} 0 R{FONT}/Annots[4 0 R]"
            objects[number] = f"<</Type/Page/Parent 2 0 R{entries}>>"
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


FIELD, CHOICE = "/Subtype/Widget/FT/Tx/T(a)", "/Subtype/Widget/FT/Ch/T(a)/Opt[[(1)(Kyoto)][(2)(Uji)]]"


@pytest.mark.parametrize(
    ("annotation", "shown"),
    [
        (FIELD + "/V<FEFF304A8336>", ["お茶"]),
        (FIELD + "/Ff 4096/V(Two\\rlines)", ["Two", "lines"]),
        (FIELD, []),
        (FIELD + "/V(Hidden)/F 2", []),
        (FIELD + "/V(Only in print)/F 36", []),
        (FIELD + "/V(Password)/Ff 8192", []),
        (CHOICE + "/Ff 131072/V(2)", ["Uji"]),
        (CHOICE + "/Ff 393216/V(Nara)", ["Nara"]),
        (CHOICE + "/Ff 2097152/V[(1)(2)]", ["Kyoto", "Uji"]),
        ("/Subtype/Widget/FT/Btn/T(a)/V/Yes/AS/Yes", []),
        ("/Subtype/FreeText/Contents(Postponed)", ["Postponed"]),
        ("/Subtype/FreeText/RC(<body><p>Post<b>poned</b></p></body>)", ["Postponed"]),
        ("/Subtype/FreeText/Contents(Hidden)/F 2", []),
        ("/Subtype/Text/Contents(A folded note)", []),
    ],
)
@pytest.mark.parametrize("form", ["/AcroForm<</Fields[4 0 R]>>", ""])
def test_fields_and_text_boxes(annotation, shown, form):
    assert read("Name", annotation=annotation, form=form).page.text.split("\n") == ["Name", *shown]


@pytest.mark.parametrize(("parent", "text"), [(5, "Name\nInherited"), (6, "Name")])
def test_a_field_inherits_its_value_and_its_secrecy(parent, text):
    form = f"/AcroForm<</Fields[{parent} 0 R]>>"
    assert read("Name", annotation=f"/Subtype/Widget/Parent {parent} 0 R", form=form).page.text == text


def test_its_markdown_is_its_text():
    assert read("# 2*3", "1. Tea").page.markdown == "\\# 2\\*3\n\n1\\. Tea"
