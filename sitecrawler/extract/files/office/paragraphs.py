"""The paragraphs, tables and links in a part's XML. Word and the shapes of all three programs name them alike."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple
from zipfile import BadZipFile

from lxml import etree

from sitecrawler.extract.files.builder import Builder, Row, Run
from sitecrawler.extract.files.office.package import Element, Part, attribute, name_of, value, whole
from sitecrawler.extract.text import raised_number

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LINK_FIELD = re.compile(r'HYPERLINK\s+"([^"]+)"')


class Item(NamedTuple):
    """A paragraph's place in a list."""

    depth: int
    series: object = None  # what it is numbered with, or None if it has a bullet
    start: int = 1


class Blocks:
    """Adds a part's text and links. Subclasses tell headings and lists."""

    def __init__(self, part: Part, root: Element, builder: Builder) -> None:
        self.part = part
        self.builder = builder
        self._counts: dict[object, Counter[int]] = {}  # of each series' items, by depth
        self._hrefs: dict[Element, str] = {}  # of the <t> elements in links
        for href, texts in _links(part, root):
            self._hrefs |= dict.fromkeys(texts, href)
            builder.add_link(href, "".join(text.text or "" for text in texts))

    def heading_level(self, paragraph: Element) -> int | None:
        return None

    def item(self, paragraph: Element) -> Item | None:
        return None

    def add(self, element: Element) -> None:
        """Add an element and all within it. A text box follows the paragraph that holds it."""
        name = name_of(element)
        if name == "tbl" and not self._is_layout(element):
            self.builder.add_table(map(self._row, element.iter("{*}tr")))
            return
        if name == "p":
            self.add_paragraph(element)
        for child in element:
            self.add(child)

    def add_paragraph(self, paragraph: Element) -> None:
        runs = list(self.runs(paragraph))
        if level := self.heading_level(paragraph):
            self.builder.add_heading(runs, level)
        elif item := self.item(paragraph):
            self.builder.add_item(runs, item.depth, self._number(item))
        else:
            self.builder.add_text(runs)

    def runs(self, element: Element) -> Iterator[Run]:
        """Yield its text, without that of the paragraphs within it."""
        for child in element:
            name = name_of(child)
            if name == "t":
                yield Run(_as_shown(child.text or "", element), self._hrefs.get(child))
            elif name in _CHARACTERS:
                yield Run(_CHARACTERS[name])
            elif name != "p" and len(child) and child.get("type") != "slidenum" and not _is_hidden(child):
                yield from self.runs(child)

    def lines(self, element: Element) -> list[Run]:
        """Return all the paragraphs within it as one text."""
        return [run for paragraph in element.iter("{*}p") for run in (Run("\n"), *self.runs(paragraph))][1:]

    def _is_layout(self, table: Element) -> bool:
        """Whether it holds what no cell of data does: another table, a chunk, or a heading among paragraphs."""
        if any(True for _ in table.iterdescendants("{*}tbl", "{*}altChunk")):
            return True
        return any(
            any(len(cell.findall(".//{*}p")) > 1 for cell in row) and any(map(self.heading_level, row.iter("{*}p")))
            for row in table.iter("{*}tr")
        )

    def _row(self, row: Element) -> Row:
        cells, column = {}, whole(value(row, "trPr", "gridBefore"), 0)
        for cell in row.iter("{*}tc"):
            cells[column] = self.lines(cell)
            column += whole(value(cell, "tcPr", "gridSpan"), 1) or 1
        return cells

    def _number(self, item: Item) -> int | None:
        if item.series is None:
            return None
        counts = self._counts.setdefault(item.series, Counter())
        for depth in [depth for depth in counts if depth > item.depth]:
            del counts[depth]
        counts[item.depth] += 1
        return item.start + counts[item.depth] - 1


def _is_hidden(run: Element) -> bool:
    mark = run.find("{*}rPr/{*}vanish") if name_of(run) == "r" else None
    return mark is not None and attribute(mark, "val") not in ("0", "false", "off")


def _as_shown(text: str, run: Element) -> str:
    """Keep a raised or lowered number apart from the digits before it."""
    if not text[-1:].isdigit():
        return text
    baseline = attribute(run.find("{*}rPr"), "baseline").strip("0%")  # a shape's
    place = value(run, "rPr", "vertAlign") or (baseline and ("subscript" if baseline[0] == "-" else "superscript"))
    return (place.endswith("script") and raised_number(text, is_lowered=place == "subscript")) or text


def add_related(part: Part, kinds: tuple[str, ...], builder: Builder) -> None:
    """Add the text and links of the parts that it refers to, kind by kind."""
    seen = set()  # each section may have its own copy of a header
    for related in part.related(*kinds):
        with as_gap(builder):
            root = related.parse()
            blocks = Blocks(related, root, builder)
            if (text := "".join(run.text for run in blocks.lines(root))) not in seen:
                seen.add(text)
                blocks.add(root)


@contextmanager
def as_gap(builder: Builder) -> Iterator[None]:
    """Let a damaged part cost only itself."""
    try:
        yield
    except (etree.XMLSyntaxError, BadZipFile, zlib.error):
        builder.has_gaps = True


def _links(part: Part, root: Element) -> Iterator[tuple[str, list[Element]]]:
    """Yield each href with the <t> elements of its text."""
    for link in root.iter("{*}hyperlink", "{*}hlinkClick", "{*}fldSimple"):
        field = _LINK_FIELD.search(attribute(link, "instr"))
        if href := field[1] if field else part.href(link):
            holder = link.getparent().getparent() if name_of(link) == "hlinkClick" else link
            yield href, list(holder.iter("{*}t"))
    # Word also keeps a link as a field between two marks, whose code may be split over several runs.
    code = ""
    texts: list[Element] = []
    for element in [*root.iter("{*}instrText", "{*}fldChar", "{*}t"), None]:
        if element is None or attribute(element, "fldCharType") in ("begin", "end"):
            yield from ((href, texts) for href in _LINK_FIELD.findall(code))
            code, texts = "", []
        elif name_of(element) == "instrText":
            code += element.text or ""
        elif code:
            texts.append(element)
