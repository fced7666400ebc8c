"""Workbooks in .xls, .xlsb and .ods. calamine gives their values, but not which rows are hidden."""

import io
import struct
from collections.abc import Iterator

import olefile
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.files.office.cells import value_text
from sitecrawler.extract.files.office.package import Part, attribute, name_of, whole

Hidden = list[list[range]]  # each sheet's hidden rows, counted from 0

_XLS_SHEET, _XLS_ROW, _XLS_END = 0x85, 0x208, 0x0A  # [MS-XLS] 2.3
_XLSB_SHEET, _XLSB_ROW = 156, 0  # [MS-XLSB] 2.3
_LAST_ROW = 1 << 20


def read_workbook(body: bytes, hidden: Hidden, builder: Builder) -> str:
    """Add each visible sheet under its name, and return the title in the file's properties."""
    with CalamineWorkbook.from_filelike(io.BytesIO(body)) as book:
        for index, about in enumerate(book.sheets_metadata):
            if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet or builder.is_full:
                continue
            builder.add_heading(about.name, level=1)
            try:
                sheet = book.get_sheet_by_index(index, load_merged_cells=False)
            except (CalamineError, OSError):
                builder.has_gaps = True
                continue
            skipped = {row for rows in hidden[index] for row in rows[: max(_LAST_ROW - rows.start, 0)]}
            builder.add_table(
                {column: " ".join(value_text(cell).splitlines()) for column, cell in enumerate(row) if cell != ""}
                for number, row in enumerate(sheet.iter_rows() if sheet.start else ())
                if number not in skipped
            )
        try:
            return book.workbook_properties.title or ""
        except CalamineError:
            return ""


def hidden_in_ods(content: Part) -> Hidden:
    sheets: Hidden = [[]]
    number = 0
    for element in content.stream("{*}table", "{*}table-row"):
        if name_of(element.getparent()) == "spreadsheet":
            sheets.append([])
            number = 0
        elif name_of(element) == "table-row":
            rows = range(number, number := number + whole(attribute(element, "}number-rows-repeated"), 1))
            if attribute(element, "}visibility") in ("collapse", "filter"):
                sheets[-1].append(rows)
    return sheets


def hidden_in_xls(body: bytes) -> Hidden:
    with olefile.OleFileIO(io.BytesIO(body)) as file:
        stream = file.openstream("Workbook" if file.exists("Workbook") else "Book").read()
    starts = [int.from_bytes(data[:4], "little") for kind, data in _xls_records(stream, 0) if kind == _XLS_SHEET]
    return [
        [_row(data[:2]) for kind, data in _xls_records(stream, start) if kind == _XLS_ROW and data[12] & 0x20]
        for start in starts
    ]


def hidden_in_xlsb(workbook: Part) -> Hidden:
    ids = (
        data[12 : 12 + 2 * int.from_bytes(data[8:12], "little")].decode("utf-16-le")
        for kind, data in _xlsb_records(workbook)
        if kind == _XLSB_SHEET
    )
    return [
        [_row(data[:4]) for kind, data in _xlsb_records(workbook.with_id(id)) if kind == _XLSB_ROW and data[11] & 0x10]
        for id in ids
    ]


def _row(data: bytes) -> range:
    return range(number := int.from_bytes(data, "little"), number + 1)


def _xls_records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """Yield the records of the sheet that begins there. Its rows precede the end of any chart within it."""
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind == _XLS_END:
            return
        yield kind, stream[at + 4 : (at := at + 4 + size)]


def _xlsb_records(part: Part | None) -> Iterator[tuple[int, bytes]]:
    file = io.BytesIO(part.read() if part else b"")
    while (kind := _varint(file)) is not None:
        yield kind, file.read(_varint(file) or 0)


def _varint(file: io.BytesIO) -> int | None:
    number = shift = 0
    while shift < 28 and (byte := file.read(1)):
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return number
        shift += 7
    return None
