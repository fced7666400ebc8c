import asyncio
import io
import struct
from datetime import datetime
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pptx
import pytest
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from sitecrawler.extract.files import builder
from sitecrawler.extract.files.office import read_office
from sitecrawler.extract.reader import Reader
from sitecrawler.extract.values import ReadOptions, Section

URL = "http://a.test/file.docx"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MC = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def edited(body, name, old, new):
    members = unzipped(body)
    assert old.encode() in members[name]
    return zipped(members | {name: members[name].replace(old.encode(), new.encode())})


def zipped(members):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def unzipped(body):
    with ZipFile(io.BytesIO(body)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def workbook(*rows):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("S")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def add_paragraph(document, xml):
    document.element.body.insert(-1, parse_xml(f"<w:p {nsdecls('w', 'r')} {MC}>{xml}</w:p>"))


def test_a_word_document():
    word = docx.Document()
    word.add_paragraph("申請の手引き")
    word.styles.add_style("Chapter", 1).base_style = word.styles["Heading 2"]
    word.add_paragraph("対象", "Chapter")
    for cell, text in zip(word.add_table(1, 2).rows[0].cells, ["手数料", "300円"], strict=True):
        cell.text = text
    link = word.part.relate_to("forms/", docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    add_paragraph(word, f'<w:hyperlink r:id="{link}">{run("様式")}</w:hyperlink>')
    add_paragraph(word, '<w:r><w:instrText>HYPERLINK "/fi</w:instrText><w:instrText>eld"</w:instrText></w:r>')
    word.sections[0].footer.paragraphs[0].text = "市民課"
    document = read_office(saved(word), URL)
    assert document.page.text == document.page.main_text == "申請の手引き\n対象\n手数料 300円\n様式\n市民課"
    assert (document.page.title, document.encoding) == ("申請の手引き", None)
    assert document.sections == (Section(1, "対象", level=2),)
    assert document.main_links == ("http://a.test/forms/", "http://a.test/field")
    assert document.links[0].anchor == "様式"


BOX = f"<w:txbxContent><w:p>{run('箱')}</w:p></w:txbxContent>"


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (f"<w:r><w:ruby><w:rt>{run('かぎ')}</w:rt><w:rubyBase>{run('鍵')}</w:rubyBase></w:ruby></w:r>", "前鍵後"),
        (f"<w:ins>{run('新')}</w:ins><w:moveFrom>{run('旧')}</w:moveFrom>", "前新後"),
        (f"<w:sdt><w:sdtContent>{run('欄')}</w:sdtContent></w:sdt>", "前欄後"),
        (f"<w:r><mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></w:r>", "前後\n箱"),
        ("<w:r><w:tab/><w:t>中</w:t><w:br/></w:r>", "前 中\n後"),
    ],
)
def test_what_a_paragraph_may_hold(xml, text):
    word = docx.Document()
    add_paragraph(word, run("前") + xml + run("後"))
    assert read_office(saved(word), URL).page.text == text


def test_a_workbook():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet("人口")
        sheet.write_row("A1", ["東京", None, "二\n行"])
        sheet.write_formula("A3", "=1+1", None, 2)
        sheet.write_url("A4", "http://a.test/source", string="出典")
        sheet.insert_textbox("D1", "箱")
        sheet.write_comment("A1", "注")
        book.add_worksheet("遠く").write("XFD9999", "端")
    body = edited(file.getvalue(), "xl/sharedStrings.xml", "東京</t>", '東京</t><rPh sb="0" eb="2"><t>トウ</t></rPh>')
    document = read_office(edited(body, "xl/worksheets/sheet1.xml", 'ref="A1:C4"', 'ref="A1"'), URL)
    assert (document.page.title, document.page.text) == ("東京 二 行", "人口\n東京 二 行\n2\n出典\n箱\n注\n遠く\n端")
    assert document.sections == (Section(0, "人口", level=1), Section(6, "遠く", level=1))
    assert document.main_links == ("http://a.test/source",)


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (4901234567890, "General", "4901234567890"),
        (1234566.5, "#,##0_);[Red]\\(#,##0\\)", "1,234,567"),
        (0.256, "0.0%", "25.6%"),
        (1100, "00000", "01100"),
        (600001, "[<=999]000;[<=9999]000\\-00;000\\-0000", "060-0001"),
        (1.25, "[h]:mm", "30:00"),
        (0.00012, "0.0E+00", "0.00012"),
        (46113, '[$-411]ggge"年"m"月"d"日"', "2026-04-01"),
        (46113, 58, "2026-04-01"),
        (datetime(2026, 4, 1, 9, 30), "m/d h:mm", "2026-04-01 09:30"),
        (0.375, "h:mm", "09:00"),
        (59, "yyyy-mm-dd", "1900-02-28"),
        (3e6, "yyyy-mm-dd", "3000000"),
        (12, '0" days"', "12"),
        (1234.5, 4, "1,234.50"),
        ("a\x01_x0041_", "General", "a\x01_x0041_"),
        (True, "General", "TRUE"),
    ],
)
def test_numbers_and_dates(value, number_format, text):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("S").write("A1", value, book.add_format({"num_format": number_format}))
    assert read_office(file.getvalue(), URL).page.text == f"S\n{text}"


def test_a_presentation():
    deck = pptx.Presentation()
    first = deck.slides.add_slide(deck.slide_layouts[1])
    first.shapes.title.text, first.placeholders[1].text = "防災\v計画", "水\n食料"
    first.notes_slide.notes_text_frame.text = "三日分"
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    link = shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0].add_run()
    link.text, link.hyperlink.address = "地図", "http://a.test/map"
    table = shapes.add_table(1, 2, 0, 0, 9, 9).table
    table.cell(0, 0).text, table.cell(0, 1).text = "避難所", "12"
    document = read_office(saved(deck), URL)
    assert (document.page.title, document.page.text) == ("防災 計画", "防災 計画\n水\n食料\n三日分\n地図\n避難所 12")
    assert document.sections == (Section(0, "防災 計画", level=1), Section(4, None))
    assert [(link.target, link.anchor) for link in document.links] == [("http://a.test/map", "地図")]


def test_a_bad_file_gives_its_reason_and_the_next_is_read():
    good, word = workbook(["統計"]), saved(docx.Document())
    bodies = [
        edited(word, "word/document.xml", "<w:body>", "<w:body>" + "<w:p/>" * 6_000_000),
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(512),  # as an encrypted file begins
        good[:-100],
        edited(good, "xl/_rels/workbook.xml.rels", "sheet1.xml", "lost.xml"),
        edited(word, "word/document.xml", "</w:body>", ""),
        edited(word, "word/document.xml", "w:document", "w:VisioDocument"),
        good,
    ]

    async def read():
        reader = Reader()
        documents = [await reader.document(body, None, URL, ReadOptions()) for body in bodies]
        await reader.close()
        return [document and (document.problem or document.page.title) for document in documents]

    assert asyncio.run(read()) == ["too_complex", *["unreadable"] * 4, None, "統計"]


def test_a_huge_title_does_not_stall():
    word = docx.Document()
    word.core_properties.title = "Tea"
    body = edited(saved(word), "docProps/core.xml", ">Tea<", f">{' ' * 300_000}Tea<")
    assert read_office(body, URL).page.title == "Tea"


def test_the_markdown_of_a_word_document():
    word = docx.Document()
    word.styles.add_style("Source Code", 1)
    word.add_heading("Fees", 2)
    for text, style in ("one", "List Number"), ("*", "List Bullet"), ("two", "List Number"):
        word.add_paragraph(text, style)
    word.add_paragraph("if a:", "Source Code")
    word.add_paragraph("  b", "Source Code")
    table = word.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Tea"
    table.cell(0, 2).text, table.cell(1, 0).text, table.cell(1, 1).text = "Yen", "Sencha", "new"
    table.cell(1, 1).add_paragraph("crop")
    marks = [f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")]
    code = '<w:r><w:instrText>HYPERLINK "/map"</w:instrText></w:r>'
    add_paragraph(word, marks[0] + code + marks[1] + run("Ma") + run("p") + marks[2] + run("."))
    layout = word.add_table(1, 1).cell(0, 0)
    layout.add_paragraph("Hours", "Heading 3")
    layout.add_paragraph("Daily")
    assert read_office(saved(word), URL).page.markdown.split("\n\n") == [
        "## Fees",
        "1. one\n- \\*\n2. two",
        "```\nif a:\n  b\n```",
        "| Tea |  | Yen |\n| --- | --- | --- |\n| Sencha | new crop |  |",
        "[Map](http://a.test/map).",
        "### Hours",
        "Daily",
    ]


def test_the_markdown_of_a_presentation():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Kit", "Water\nThree days"
    slide.placeholders[1].text_frame.paragraphs[1].level = 1
    slide.notes_slide.notes_text_frame.text = "Smile"
    assert read_office(saved(deck), URL).page.markdown == "# Kit\n\n- Water\n  - Three days\n\nSmile"


def word_file(text):
    word = docx.Document()
    word.add_paragraph(text)
    return saved(word)


def related(body, kind, target, xml):
    """The Word file with this XML at the end of its body, and a relationship whose id is `x`."""
    relationship = f'<Relationship Id="x" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/></Relationships>'
    body = edited(body, "word/_rels/document.xml.rels", "</Relationships>", relationship)
    return edited(body, "word/document.xml", "<w:sectPr", xml + "<w:sectPr")


def with_chunk(name, chunk):
    body = related(word_file("Minutes"), "aFChunk", f"/word/{name}", '<w:altChunk r:id="x"/>')
    return read_office(zipped(unzipped(body) | {f"word/{name}": chunk}), URL)


MHT = (
    b'MIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n boundary="b"\r\n\r\n--b\r\n'
    b"Content-Type: text/html; charset=Shift_JIS\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n"
    b"<p class=3Da>=92=83</p>\r\n--b\r\nContent-Type: image/png\r\n\r\nPNG\r\n--b--"
)


@pytest.mark.parametrize(
    ("name", "chunk", "text", "problem"),
    [
        ("a.html", "<title>T</title><footer>茶</footer><p>10<sup>8</sup> *".encode("utf-16"), "\n茶\n10^8 *", None),
        ("a.xhtml", b"<html><head><title/></head><body><p>Tea</p></body></html>", "\nTea", None),
        ("a.mht", MHT, "\n茶", None),
        ("a.txt", b"<b> is bold\nTea", "\n<b> is bold\nTea", None),
        ("a.dat", b"Note: one\ntwo", "\nNote: one\ntwo", None),
        ("a.docx", word_file("Inner"), "\nInner", None),
        ("a.docx", word_file("Inner")[:500], "", "partly_read"),
        ("a.rtf", b"{\\rtf1 Tea}", "", "partly_read"),
    ],
    ids=["html", "xhtml", "mht", "text", "unnamed", "docx", "damaged", "rtf"],
)
def test_a_chunk_is_read_in_its_place(name, chunk, text, problem):
    document = with_chunk(name, chunk)
    assert (document.page.text, document.problem) == ("Minutes" + text, problem)


def test_a_chunk_keeps_its_headings_and_links():
    document = with_chunk("a.html", b"<h2>Pond</h2><a href=/map>Map</a>")
    assert document.page.markdown == "Minutes\n\n## Pond\n\n[Map](http://a.test/map)"
    assert (document.sections, document.main_links) == ((Section(1, "Pond", level=2),), ("http://a.test/map",))


@pytest.mark.parametrize("kind", ["image", "hyperlink", "header"])
@pytest.mark.parametrize("target", ["NULL", "#_top"])
def test_an_odd_relationship_costs_nothing(kind, target):
    link = f'<w:p><w:hyperlink r:id="x">{run("Top")}</w:hyperlink></w:p>'
    document = read_office(related(word_file("Tea"), kind, target, link), URL)
    assert (document.page.markdown, document.links, document.problem) == ("Tea\n\nTop", (), None)


def test_entities_are_not_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]><w:document'
    body = edited(
        edited(word_file("Tea"), "word/document.xml", "<w:document", doctype), "word/document.xml", "Tea", "Tea&e;"
    )
    assert read_office(body, URL).page.text == "Tea"


def test_strict_open_xml_reads_the_same():
    word, deck = docx.Document(), pptx.Presentation()
    word.add_heading("Tea")
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Tea"
    for body, markdown in (
        (saved(word), "# Tea"),
        (saved(deck), "# Tea"),
        (workbook(["Tea"]), "# S\n\n| Tea |\n| --- |"),
    ):
        members = unzipped(body)
        for kind in b"officeDocument", b"wordprocessingml", b"spreadsheetml", b"presentationml", b"drawingml":
            old, new = b"schemas.openxmlformats.org/%s/2006" % kind, b"purl.oclc.org/ooxml/" + kind
            members = {name: data.replace(old, new) for name, data in members.items()}
        assert read_office(zipped(members), URL).page.markdown == markdown


@pytest.mark.parametrize(
    ("member", "old", "new", "problem"),
    [
        ("xl/styles.xml", '<cellStyle name="Normal"', "<cellStyle", None),
        ("xl/styles.xml", "</styleSheet>", "", "partly_read"),
        ("xl/worksheets/sheet1.xml", '<c r="C1"', '<c s="99"', None),
        ("xl/worksheets/sheet1.xml", 't="s"><v>0</v>', 't="inlineStr"><is><t>Pool</t></is>', None),
        ("xl/_rels/workbook.xml.rels", "worksheets/sheet1", "\\XL\\worksheets\\Sheet%31", None),
    ],
)
def test_an_odd_workbook_gives_its_cells(member, old, new, problem):
    document = read_office(edited(workbook(["Pool", None, 450]), member, old, new), URL)
    assert (document.page.markdown, document.problem) == ("# S\n\n| Pool | 450 |\n| --- | --- |", problem)


def test_a_damaged_sheet_keeps_its_first_rows():
    body = edited(workbook(*([number] for number in range(5000))), "xl/worksheets/sheet1.xml", "</sheetData>", "")
    document = read_office(body, URL)
    assert (document.page.markdown[:24], document.problem) == ("# S\n\n| 0 |\n| --- |\n| 1 |", "partly_read")


def test_a_far_cell_costs_no_room():
    body = edited(workbook(["a", "b"], ["z"]), "xl/worksheets/sheet1.xml", 'r="A2"', 'r="XFD1048576"')
    assert read_office(body, URL).page.markdown == "# S\n\n| a | b |  |\n| --- | --- | --- |\n|  |  | z |"


def test_text_beyond_the_limit_is_dropped(monkeypatch):
    monkeypatch.setattr(builder, "MAX_TEXT", 8)
    document = read_office(workbook(["one"], ["twofold"], ["three"]), URL)
    assert (document.page.text, document.problem) == ("S\none\ntwo", "partly_read")
    assert document.page.markdown == "# S\n\n| one |\n| --- |\n| two |"


@pytest.mark.parametrize(("name", "share"), [("fees.xlsm", "25.6%"), ("fees.xls", "0.256"), ("fees.ods", "0.256")])
def test_hidden_sheets_and_rows_stay_out(name, share):
    """LibreOffice wrote these. A hidden sheet, two hidden rows and a note on one of them say SECRET."""
    page = read_office((Path(__file__).parent / "samples" / name).read_bytes(), URL).page
    assert "SECRET" not in page.text + page.markdown
    assert page.markdown.startswith(
        "# 料金\n\nFees\n\n| Tea | Note | Yen |\n| --- | --- | --- |\n| Sencha |  | 500 |\n"
        f"| {share} | 2026-04-01 | 2026-04-01 |"
    )
    assert page.text.endswith("\nEmpty\nLast\nend")


def test_a_binary_workbook():
    def record(kind, data=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def row(number, text, flags=0):
        return record(0, struct.pack("<IIHBBBI", number, 0, 300, 0, flags, 0, 0)) + record(6, bytes(8) + string(text))

    def relationships(kind, target):
        return f'<Relationships><Relationship Id="a" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/></Relationships>'

    rows = row(0, "one") + row(1, "hidden", 0x10) + row(2, "three")
    members = {
        "_rels/.rels": relationships("officeDocument", "xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": relationships("worksheet", "worksheets/a.bin"),
        "xl/workbook.bin": record(156, bytes(8) + string("a") + string("S")) + record(144) + record(132),
        "xl/worksheets/a.bin": record(148, struct.pack("<4I", 0, 2, 0, 0)) + record(145) + rows + record(146),
    }
    assert read_office(zipped(members), URL).page.text == "S\none\nthree"


def test_word_text_is_read_as_it_is_shown():
    document = docx.Document()
    paragraph = document.add_paragraph("10")
    paragraph.add_run("8").font.superscript = True
    paragraph.add_run(" a draft note").font.hidden = True
    paragraph.add_run(" cells").font.hidden = False
    assert read_office(saved(document), URL).page.text == "10⁸ cells"
