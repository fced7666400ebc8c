"""CSV, JSON lines and sitemaps, written as their readers expect."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any, TextIO
from urllib.parse import quote

from sitecrawler.escaping import spreadsheet_safe, to_json
from sitecrawler.units import MB

EXCEL_CELL = 32_767  # UTF-16 units; what is beyond spills into the next row
SITEMAP_URLS, _SITEMAP_BYTES = 50_000, 49 * MB
_KEPT = "%/:?@!$&'()*+,;=[]"  # RFC 3986 wants the rest escaped
_XML = '<?xml version="1.0" encoding="UTF-8"?>\n<{0} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n{1}</{0}>\n'


def write_csv(file: TextIO, names: Sequence[str], rows: Iterable[Sequence[object]], cuts_cells: bool = False) -> int:
    """Write the rows, and return how many cells had to be shortened for Excel."""
    file.write("\ufeff")  # or Excel guesses a legacy encoding
    writer, shortened = csv.writer(file), 0
    writer.writerow(names)
    for row in rows:
        cells = list(map(spreadsheet_safe, row))
        for position, cell in enumerate(cells if cuts_cells else ()):
            if isinstance(cell, str) and 2 * len(cell) > EXCEL_CELL:
                cells[position] = cell.encode("utf-16-le")[: 2 * EXCEL_CELL].decode("utf-16-le", "ignore")
                shortened += cells[position] != cell
        writer.writerow(cells)
    return shortened


def write_jsonl(file: TextIO, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    for row in rows:
        record = dict(zip(names, row, strict=True))
        if record.get("fields"):  # an object, rather than a string that holds one
            record["fields"] = json.loads(record["fields"])
        file.write(to_json(record) + "\n")


def sitemap_parts(entries: Iterable[tuple[str, str | None]]) -> Iterator[str]:
    """Yield the XML of each file that these URLs and dates need."""
    lines: list[str] = []
    size = 0
    for url, modified in entries:
        lines.append(f"<url>{_location(url)}{f'<lastmod>{modified}</lastmod>' if modified else ''}</url>\n")
        size += len(lines[-1])
        if len(lines) == SITEMAP_URLS or size > _SITEMAP_BYTES:
            yield _XML.format("urlset", "".join(lines))
            lines, size = [], 0
    if lines:
        yield _XML.format("urlset", "".join(lines))


def write_index(file: TextIO, urls: Iterable[str]) -> None:
    file.write(_XML.format("sitemapindex", "".join(f"<sitemap>{_location(url)}</sitemap>\n" for url in urls)))


def _location(url: str) -> str:
    return f"<loc>{escape(quote(url, safe=_KEPT))}</loc>"
