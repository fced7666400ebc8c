"""Seeds, as people type them and as they save them in files."""

import codecs
import csv
import re
import shlex
from base64 import b64encode
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote_to_bytes

import ada_url

from sitecrawler.extract.media import OLE, ZIP
from sitecrawler.units import MB
from sitecrawler.urls import MAX_URL_LENGTH, split, without_passwords

MAX_FILE_SIZE = 20 * MB

_BARE_HOST = re.compile(
    r"(?:[^\s/:@]+:[^\s/]*@)?"
    r"(?:(?:[\w-]+[.。])+[^\W\d_][\w-]+\.?|localhost|\d+\.\d+\.\d+\.\d+|\[[\da-f:]+\])(?::\d+)?(?:[/?#]|$)",
    re.IGNORECASE,
)
_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_URL_HEADER = re.compile(r"url|seed|link|address|web ?site|home ?page|domain|ＵＲＬ|アドレス|ホームページ", re.I)
_MEANT_AS_URL = re.compile(r"\w+://|https?\b|www\.", re.IGNORECASE)
_ARGUMENTS_HEADER = re.compile(r'(?:^|([\t,;|])) *"?arguments"? *(?:([\t,;|])|$)', re.IGNORECASE)
_INVISIBLE = str.maketrans("", "", "\ufeff\u200b\x1a")


@dataclass(frozen=True)
class Seed:
    url: str
    authorization: str | None = field(default=None, repr=False)
    arguments: tuple[tuple[str, str], ...] = ()  # from its row of a seeds table
    line: int = field(default=0, compare=False)


def parse_seed(text: str) -> Seed:
    shown = repr(without_passwords(text)[:200])
    if not _SCHEME.match(text):
        if not _BARE_HOST.match(text):
            raise ValueError(f"{shown} is not an http or https URL, such as https://example.com")
        text = "https://" + text
    try:
        url = ada_url.URL(text)
    except ValueError:
        raise ValueError(f"{shown} is not a valid URL") from None
    if len(url.href) > MAX_URL_LENGTH:
        raise ValueError(f"{shown} is longer than {MAX_URL_LENGTH} characters")
    authorization = None
    if url.username or url.password:
        authorization = "Basic " + b64encode(unquote_to_bytes(f"{url.username}:{url.password}")).decode()
    return Seed("".join(split(url.href)), authorization)


def read_seeds(path: Path) -> list[Seed]:
    """Read a list of URLs or a table with a URL column."""
    rows = _rows(read_text(path))
    column = _url_column([cells for _, cells in rows])
    seeds: list[Seed] = []
    headings: list[str] = []
    for number, cells in rows:
        cell = cells[column] if column < len(cells) else ""
        is_heading = not seeds and not _is_url(cell) and not _MEANT_AS_URL.match(cell)
        if is_heading and "arguments" not in headings:
            headings = [heading.lower() for heading in cells]
        if cell and not is_heading:
            try:
                arguments = _arguments(cells, headings) if "arguments" in headings else ()
                seeds += (replace(parse_seed(url), arguments=arguments, line=number) for url in _urls_in(cell))
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
    if not seeds:
        raise ValueError("the file holds no URL")
    return seeds


def _arguments(cells: list[str], headings: list[str]) -> tuple[tuple[str, str], ...]:
    if any(cells[len(headings) :]):
        raise ValueError("it has more cells than there are headings; put a cell that holds a comma in double quotes")
    words = shlex.shlex(dict(zip(headings, cells, strict=False)).get("arguments", ""), posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.whitespace += "\u3000\xa0"
    try:
        pairs = [word.partition("=") for word in words]
    except ValueError as error:
        raise ValueError(f"in its arguments: {str(error).lower()}") from None
    for name, equals, _ in pairs:
        if not equals:
            raise ValueError(f"expected name=value, as in delay=5, not {without_passwords(name)!r}")
    return tuple((name, value) for name, _, value in pairs)


def _urls_in(cell: str) -> list[str]:
    words = cell.split()
    return words if all(map(_is_url, words)) else [cell]


def _is_url(cell: str) -> bool:
    return bool(_SCHEME.match(cell) or _BARE_HOST.match(cell))


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_SIZE + 1)
    except OSError as error:
        raise ValueError(error.strerror) from None
    if len(data) > MAX_FILE_SIZE:
        raise ValueError(f"the file is larger than {MAX_FILE_SIZE // MB} MB")
    if data.startswith((ZIP, OLE)):
        raise ValueError("this is a workbook or an archive; save it as CSV")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif data.count(0) > len(data) // 8:
        encodings = ["utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"]
    else:
        encodings = ["utf-8", "cp932", "cp1252"]
    for encoding in encodings:
        try:
            return data.decode(encoding).translate(_INVISIBLE)
        except UnicodeDecodeError:
            continue
    raise ValueError("the file is not UTF-8, UTF-16 or CP932 text")


def _rows(text: str) -> list[tuple[int, list[str]]]:
    """List each row that holds something, with its line number."""
    lines = ["" if re.match(r"#(?![,;\t])|sep=.$", line.strip()) else line for line in re.split(r"\r\n?|\n", text)]
    delimiter = _delimiter([line for line in lines if line.strip()])
    if delimiter is None:
        rows = [(n, [re.sub(r"\s+#.*", "", line).strip().strip('"')]) for n, line in enumerate(lines, 1)]
    else:
        reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, cells) for cells in reader]
        except csv.Error as error:
            raise ValueError(f"line {reader.line_num}: {error}") from None
    return [(n, [cell.strip() for cell in cells]) for n, cells in rows if "".join(cells).strip()]


def _delimiter(lines: list[str]) -> str | None:
    """Find the table's delimiter, or None for a plain list, whose URLs may hold commas and semicolons."""
    lines = [re.sub(r"\s+#.*", "", line).strip(" ") for line in lines[:1000]]
    for heading in takewhile(lambda line: not _MEANT_AS_URL.search(line), lines):
        if (named := _ARGUMENTS_HEADER.search(heading)) and (mark := named[1] or named[2]):
            return mark  # "a.example,delay=5" could pass for one URL
    votes = {mark: sum(_divides(line, mark) for line in lines) for mark in "\t,;|"}
    best = max(votes, key=votes.__getitem__)
    return best if 2 * votes[best] > sum(map(_is_url, lines)) else None


def _divides(line: str, mark: str) -> bool:
    before, found, after = re.sub(r'"[^"]*"', "x", line).partition(mark)
    if not found or mark == "\t" or not _is_url(before):
        return bool(found)
    inside_url = "?" in before or re.match(r"\w+=", after) or (before[-1].isdigit() and after[:1].isdigit())
    return not inside_url or not after.isascii() or " " in after


def _url_column(rows: list[list[str]]) -> int:
    """Choose the column with URLs under a fitting heading, or else the one with the most URLs."""
    rows = rows[:1000]

    def merit(column: int) -> tuple[bool, int, int]:
        cells = [cells[column] for cells in rows if column < len(cells)]
        urls = [cell for cell in cells if _is_url(cell)]
        headings = cells[: cells.index(urls[0])] if urls else []
        return (any(map(_URL_HEADER.search, headings)), sum(bool(_SCHEME.match(url)) for url in urls), len(urls))

    return max(range(max(map(len, rows), default=1)), key=merit)
