"""A workbook of XML: each visible sheet under its name, a line for each row, and then its text boxes and notes.

calamine would read these too, but gives no number formats, hidden rows or links, and refuses a sheet with a far cell.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from sitecrawler.extract.files.builder import Builder, Row, Run, Text
from sitecrawler.extract.files.office.cells import BUILT_IN_FORMATS, number_text, value_text
from sitecrawler.extract.files.office.package import Element, Part, whole
from sitecrawler.extract.files.office.paragraphs import Blocks, add_related, as_gap

_TRUE = ("1", "true")
_DIGITS = "0123456789"
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")  # of a control character


def read_excel(part: Part, root: Element, builder: Builder) -> None:
    cells = _Cells(part, root, builder)
    for entry in root.iterfind("{*}sheets/{*}sheet"):
        if entry.get("state") in ("hidden", "veryHidden") or builder.is_full:
            continue
        if sheet := part.named_by(entry):
            builder.add_heading(entry.get("name", ""), level=1)
            with as_gap(builder):
                _add_sheet(sheet, cells, builder)
        else:
            builder.has_gaps = True


def _add_sheet(sheet: Part, cells: "_Cells", builder: Builder) -> None:
    hrefs: dict[str, str] = {}  # by the first cell that each covers
    if sheet.has_links():  # they follow the rows, so they take a pass of their own
        for link in sheet.stream("{*}row", "{*}hyperlink"):
            if href := sheet.href(link):
                hrefs[link.get("ref", "").partition(":")[0]] = href
    hidden: set[int] = set()

    def rows() -> Iterator[Row]:
        number = 0
        with as_gap(builder):  # the rows before the damage still make a table
            for row in sheet.stream("{*}row"):
                number = whole(row.get("r"), number + 1)
                if row.get("hidden") in _TRUE:
                    hidden.add(number)
                else:
                    yield cells.of(row, hrefs)

    builder.add_table(rows())
    for place, href in hrefs.items():
        if _row_of(place) not in hidden:
            builder.add_link(href)
    for drawing in sheet.related("drawing"):
        Blocks(drawing, root := drawing.parse(), builder).add(root)
        add_related(drawing, ("diagramData", "chart"), builder)
    for notes in sheet.related("comments"):
        for note in notes.parse().iter("{*}comment"):
            if _row_of(note.get("ref", "")) not in hidden:
                builder.add_text(_string(note))


class _Cells:
    """Reads cells as text, with the strings and number formats that a workbook's sheets share."""

    def __init__(self, part: Part, root: Element, builder: Builder) -> None:
        self._is_1904 = any(one.get("date1904") in _TRUE for one in root.iterfind("{*}workbookPr"))
        self._strings = [_string(item) for strings in part.related("sharedStrings") for item in strings.stream("{*}si")]
        self._formats: dict[str, str] = {}  # by the number of a style
        for styles in part.related("styles"):
            with as_gap(builder):
                self._formats = _number_formats(styles.parse())

    def of(self, row: Element, hrefs: dict[str, str]) -> Row:
        cells: dict[int, Text] = {}
        column = 0
        for cell in row:
            place = cell.get("r")
            column = _column(place.rstrip(_DIGITS)) if place else column + 1
            if len(cell) and (text := " ".join(self._text(cell).splitlines())):
                cells[column] = [Run(text, hrefs[place])] if place in hrefs else text
        return cells

    def _text(self, cell: Element) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return _string(cell)
        text = next((child.text for child in cell if child.tag[-2:] in ("}v", "v")), None) or ""
        with suppress(ValueError, IndexError):
            if kind == "s":
                return self._strings[int(text)]
            if kind == "n":
                return number_text(float(text), self._formats.get(cell.get("s", "0"), ""), self._is_1904)
            if kind == "b":
                return value_text(text in _TRUE) if text else ""
            if kind == "d":
                return value_text(datetime.fromisoformat(text))
        return _unescaped(text)


def _number_formats(styles: Element) -> dict[str, str]:
    own = {one.get("numFmtId"): one.get("formatCode") for one in styles.iterfind("{*}numFmts/{*}numFmt")}
    ids = (style.get("numFmtId") for style in styles.iterfind("{*}cellXfs//{*}xf"))
    return {str(number): own.get(id) or BUILT_IN_FORMATS.get(whole(id, 0), "") for number, id in enumerate(ids)}


def _string(element: Element) -> str:
    """Return its text without furigana."""
    texts = (text.text or "" for text in element.iter("{*}t") if not text.getparent().tag.endswith("rPh"))
    return _unescaped("".join(texts))


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # it may name halves of surrogate pairs


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters[:3].upper())))


def _row_of(place: str) -> int:
    return whole(place[len(place.rstrip(_DIGITS)) :], 0)
