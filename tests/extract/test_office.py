import asyncio
import io
from datetime import datetime
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import pptx
import pytest
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from sitecrawler.extract.files.office import read_office
from sitecrawler.extract.reader import Reader
from sitecrawler.extract.values import ReadOptions, Section

URL = "http://a.test/file.docx"
MC = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def edited(body, name, old, new):
    file = io.BytesIO()
    with ZipFile(io.BytesIO(body)) as source, ZipFile(file, "w", ZIP_DEFLATED) as target:
        assert old.encode() in source.read(name)
        for member in source.namelist():
            data = source.read(member)
            target.writestr(member, data.replace(old.encode(), new.encode()) if member == name else data)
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
    book = openpyxl.Workbook()
    book.properties.title = "統計"
    good, word = saved(book), saved(docx.Document())
    bodies = [
        edited(word, "word/document.xml", "<w:body>", "<w:body>" + "<w:p/>" * 6_000_000),
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(512),  # as an encrypted file begins
        good[:-100],
        edited(good, "xl/workbook.xml", "schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml"),
        edited(word, "word/document.xml", "</w:body>", ""),
        edited(word, "[Content_Types].xml", "wordprocessingml.document.main", "visio.drawing.main"),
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
