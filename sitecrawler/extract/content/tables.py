"""Leaves only tables of data as tables, each a plain grid. A table that lays out a page becomes boxes."""

from collections import Counter

from turbohtml import Element, Text

from sitecrawler.extract.content.measures import size
from sitecrawler.extract.text import LINE_ENDS, holds_any, set_apart

_CELLS = ("td", "th")
_PAGE_PARTS = ("table", "pre", "h1", "h2", "h3", "form", "nav", "main", "article", "hr")
_COLUMN_PARTS = "ul, ol, dl, h4, h5, h6, p + p, div + div, br ~ br ~ br"
_LINES = LINE_ENDS - {"caption", "thead", "tbody", "tfoot", "tr", "td", "th"}
_LONG_CELL = 1000
_MAX_SPAN = 100
_MAX_FILLERS = 20  # for each cell that the page has written


def tidy_tables(body: Element) -> None:
    tables = {table: _is_data(table) for table in body.iter_elements("table")}
    for table, is_data in tables.items():
        for caption in table.select(":scope > caption"):
            caption.tag = "div"
            table.insert_before(caption)
        if is_data:
            _make_grid(table)
        else:
            _make_boxes(table)


def _is_data(table: Element) -> bool:
    """Whether its rows and columns mean something: it has headers, or at least two of each with little in them."""
    if table.attr("role") in ("presentation", "none") or next(table.iter_elements(_PAGE_PARTS), None):
        return False
    if not table.select_one("tr > :nth-child(2)"):
        return False
    if table.select_one("th, caption"):
        return True
    if len(table.select("tr > :nth-child(2)")) < 2:
        return False
    if size(table) > _LONG_CELL and any(size(cell) > _LONG_CELL for cell in table.iter_elements("td")):
        return False
    return not table.select_one(_COLUMN_PARTS)


def _make_boxes(table: Element) -> None:
    """Make a box of each part. Cells that hold only a line stay on their row's line."""
    groups = [child for child in table if isinstance(child, Element)]
    rows = [row for group in groups for row in group if isinstance(row, Element)]
    for cell in [cell for row in rows for cell in row if isinstance(cell, Element) and cell.tag in _CELLS]:
        is_line = not holds_any(cell, _LINES) and size(cell) < _LONG_CELL
        cell.tag = "span" if is_line else "div"
        cell.insert_after(Text(" "))
    for box in (table, *groups, *rows):
        box.tag = "div"


def _make_grid(table: Element) -> None:
    """Leave one line in each cell, and one cell in each place, which is all that Markdown can hold."""
    for block in list(table.iter_elements(_LINES)):
        set_apart(block)
        block.tag = "span"
    square(table)


def square(table: Element) -> None:
    """Give each row as many cells as the others, since the library would leave any other table as HTML."""
    rows = table.select(":scope > * > tr")
    room = _MAX_FILLERS * sum(map(len, rows))
    if table.select_one("[colspan], [rowspan]"):
        _fill_spans(rows, room)
    counts = Counter([cell.parent for cell in table.iter_elements(_CELLS)])
    widths = [counts[row] for row in rows]
    widest = max(widths, default=0)
    if widest * len(rows) <= room * 2:
        for row, width in zip(rows, widths, strict=True):
            if width < widest:
                row.extend([Element("td") for _ in range(widest - width)])
    else:
        _make_boxes(table)


def _fill_spans(rows: list[Element], room: int) -> None:
    """Put empty cells in the places that a merged cell covers, so that the others stay in their columns."""
    covered: dict[int, int] = {}  # for each column, the first row that is free again
    for number, row in enumerate(rows):
        column = 0
        for cell in row.select(":scope > td, :scope > th"):
            before = 0
            while covered.get(column + before, 0) > number and before < room:
                before += 1
            width, height = min(_take_span(cell, "colspan"), room - before + 1), _take_span(cell, "rowspan")
            room -= before + width - 1
            column += before + width
            if before or width > 1 or height > 1:
                cell.insert_before(*[Element(cell.tag) for _ in range(before)])
                cell.insert_after(*[Element(cell.tag) for _ in range(width - 1)])
                covered.update(dict.fromkeys(range(column - width, column), number + height))


def _take_span(cell: Element, name: str) -> int:
    if (span := cell.attr(name)) is None:
        return 1
    del cell.attrs[name]
    span = span.strip()
    return min(max(int(span[:4]), 1), _MAX_SPAN) if span.isascii() and span.isdigit() else 1
