"""Word, Excel and PowerPoint files, most of which are zip files of XML (ECMA-376), and OpenDocument spreadsheets."""

import re
from contextlib import suppress
from zipfile import BadZipFile

from lxml import etree

from sitecrawler.codes import Reason
from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.files.office.excel import read_excel
from sitecrawler.extract.files.office.other_workbooks import hidden_in_ods, hidden_in_xls, hidden_in_xlsb, read_workbook
from sitecrawler.extract.files.office.package import Package, TooLarge, name_of
from sitecrawler.extract.files.office.powerpoint import read_powerpoint
from sitecrawler.extract.files.office.word import read_word
from sitecrawler.extract.media import OLE, ZIP
from sitecrawler.extract.values import Document

_READERS = {"document": read_word, "workbook": read_excel, "presentation": read_powerpoint}  # by the main part's root
# What programs write when the author gives no title.
_NO_TITLE = re.compile(
    r"\s*+(?:Word Document|PowerPoint ?(?:Presentation|プレゼンテーション)|(?:Slide|スライド) 1)?\s*"
)


def read_office(body: bytes, url: str) -> Document | None:
    """Read an office file, or return None for another kind, such as Visio's. A damaged one may raise any error."""
    builder = Builder(url)
    try:
        if body.startswith(OLE):
            return _document(builder, read_workbook(body, hidden_in_xls(body), builder))
        return _read_zip(body[max(body.find(ZIP), 0) :], builder)
    except TooLarge:
        return Document.unreadable(Reason.TOO_COMPLEX)
    except (BadZipFile, OSError):  # an encrypted file is an OLE file that holds no workbook
        return Document.unreadable()


def _read_zip(body: bytes, builder: Builder) -> Document | None:
    package = Package(body)
    main = next(package.root.related("officeDocument"), None)
    if main is None:
        kind, content = package.part("mimetype"), package.part("content.xml")
        if kind and content and b"opendocument.spreadsheet" in kind.read():
            return _document(builder, read_workbook(body, hidden_in_ods(content), builder))
        return None
    if main.name.endswith(".bin"):
        return _document(builder, read_workbook(body, hidden_in_xlsb(main), builder))
    root = main.parse()
    if (read := _READERS.get(name_of(root))) is None:
        return None
    read(main, root, builder)
    return _document(builder, _title(package), is_workbook=read is read_excel)


def _title(package: Package) -> str:
    if properties := next(package.root.related("core-properties"), None) or package.part("docProps/core.xml"):
        with suppress(etree.XMLSyntaxError):
            return str(properties.parse().findtext("{*}title", ""))
    return ""


def _document(builder: Builder, title: str, is_workbook: bool = True) -> Document:
    if builder.has_gaps and not builder.first_line(headings=not is_workbook):
        return Document.unreadable()
    if _NO_TITLE.fullmatch(title):
        return builder.document(builder.first_line(headings=not is_workbook))  # "Sheet1" is no title either
    return builder.document(title)
