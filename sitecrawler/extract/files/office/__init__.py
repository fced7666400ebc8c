"""Word, Excel and PowerPoint files: .docx, .xlsx and .pptx, each a zip file of XML (ECMA-376)."""

import io
import re
from zipfile import BadZipFile, ZipFile

from sitecrawler.codes import Reason
from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.values import Document
from sitecrawler.units import MB

# A file may unpack to this much plus so many times its size. Ordinary XML packs to a tenth or so, a bomb to 1/1000.
_UNPACKED_BYTES, _UNPACKED_RATIO = 20 * MB, 100
_MAIN_PART = re.compile(rb"(wordprocessingml\.document|spreadsheetml\.sheet|presentationml\.presentation)\.main\+xml")
# What programs write when the author gives no title.
_NO_TITLE = re.compile(
    r"\s*+(?:Word Document|PowerPoint ?(?:Presentation|プレゼンテーション)|(?:Slide|スライド) 1)?\s*"
)


def read_office(body: bytes, url: str) -> Document | None:
    """None for their relatives, such as Visio files. The libraries raise all kinds of errors on a damaged one."""
    file = io.BytesIO(body)
    try:
        with ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > _UNPACKED_BYTES + _UNPACKED_RATIO * len(body):
                return Document.unreadable(Reason.TOO_COMPLEX)
            main_part = _MAIN_PART.search(archive.read("[Content_Types].xml"))
    except BadZipFile:  # an encrypted file is no zip file
        return Document.unreadable()
    except KeyError:
        return None
    if main_part is None:
        return None
    builder = Builder(url)
    title = _read(main_part[1], file, builder)
    if _NO_TITLE.fullmatch(title):
        is_workbook = main_part[1].startswith(b"spreadsheet")
        return builder.document(builder.first_line(headings=not is_workbook))  # "Sheet1" is no title either
    return builder.document(title)


def _read(kind: bytes, file: io.BytesIO, builder: Builder) -> str:
    """Gives the title in the file's properties. Each library is slow to import, so it waits for its first file."""
    if kind.startswith(b"word"):
        from sitecrawler.extract.files.office.word import read_word

        return read_word(file, builder)
    if kind.startswith(b"spreadsheet"):
        from sitecrawler.extract.files.office.excel import read_excel

        return read_excel(file, builder)
    from sitecrawler.extract.files.office.powerpoint import read_powerpoint

    return read_powerpoint(file, builder)
