"""A CSV or TSV file, as one table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from sitecrawler.extract.encoding import decode_text
from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.values import Document

_SAMPLE = 64_000  # characters
_STATED_DELIMITER = re.compile(r"sep=([,;|\t])\r?\n")  # Excel's


def read_csv(body: bytes, content_type: str | None, url: str) -> Document | None:
    """Read the table, or return None for a body that is no text."""
    source = decode_text(body, content_type)
    if "\0" in source.partition("\n")[0]:  # a later one is a stray, and is dropped
        return None
    csv.field_size_limit(max(len(source), csv.field_size_limit()))
    if stated := _STATED_DELIMITER.match(source):
        source, delimiter = source[stated.end() :], stated[1]
    else:
        delimiter = max("\t;,|", key=lambda candidate: _fit(source[:_SAMPLE], candidate))
    builder = Builder(url)
    builder.add_table(
        {column: " ".join(cell.splitlines()) for column, cell in enumerate(row) if cell}
        for row in _rows(source, delimiter)
    )
    return builder.document(builder.first_line())


def _rows(source: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(source, newline=""), delimiter=delimiter, skipinitialspace=True)


def _fit(sample: str, delimiter: str) -> int:
    """Count the rows that it splits alike. `csv.Sniffer` gives up at a title above the head."""
    widths = Counter(len(row) for row in _rows(sample, delimiter) if len(row) > 1)
    return max(widths.values(), default=0)
