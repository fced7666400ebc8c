"""What the rules know of a page, and the questions that several of them ask."""

import re
from dataclasses import dataclass, field

from sitecrawler.extract.content.clues import Clues
from sitecrawler.extract.content.layout import HEADING_TAGS, Box, Layout
from sitecrawler.extract.content.names import Kind
from sitecrawler.extract.content.selection import Selection

_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|csv|zip)$", re.I)
_PRICE = re.compile(r"[$€£¥￥] ?\d|\d ?[円€]")
_DAYS = frozenset(map(str, range(1, 29)))  # that every month has
_CALENDAR_ROWS = 9  # six weeks, the month, the days' names and the links to other months
_PAGE_PARTS = HEADING_TAGS | {"table"}


@dataclass
class Analysis:
    url: str
    layout: Layout
    selection: Selection
    clues: Clues
    main: Box | None
    title: Box | None  # the heading
    text: Box | None = None  # the one box that is named as an article's text
    kinds: dict[Box, Kind] = field(default_factory=dict)  # of the boxes whose names say anything

    def is_teaser_heading(self, box: Box) -> bool:
        """A heading that links to another page."""
        if box.tag not in HEADING_TAGS or box is self.title:
            return False
        return self.selection.is_links(box) and not any(map(self._leads_here, self.layout.runs[box.start].hrefs))

    def _leads_here(self, href: str) -> bool:
        return self.url.endswith(href.partition("#")[0].removeprefix("./"))

    def holds_data(self, box: Box) -> bool:
        """Code or a table of data, neither of which furniture has. Visits the whole box."""
        for inner in box.walk():
            if self.selection.size(inner) and (inner.tag == "pre" or self.is_data_table(inner)):
                return True
        return False

    @staticmethod
    def outermost(boxes: list[Box]) -> list[Box]:
        """Of boxes in document order, those that lie in no other."""
        found: list[Box] = []
        for box in boxes:
            if not found or box.start >= found[-1].end:
                found.append(box)
        return found

    def holds_documents(self, box: Box) -> bool:
        return any(_DOCUMENT.search(href) for run in self.selection.chosen(box.start, box.end) for href in run.hrefs)

    def is_documents(self, box: Box) -> bool:
        """Most of its links are to files, such as the forms that go with a notice."""
        hrefs = [href for run in self.selection.chosen(box.start, box.end) for href in run.hrefs]
        return sum(1 for href in hrefs if _DOCUMENT.search(href)) * 2 > len(hrefs)

    def has_price(self, box: Box) -> bool:
        return any(_PRICE.search(run.text) for run in self.layout.runs[box.start : box.end])

    def is_data_table(self, box: Box) -> bool:
        """As opposed to one that lays out a page, a menu or a calendar."""
        if box.tag != "table" or box.holds(self.title):
            return False
        rows = [row for row in box.children if len(row.children) > 1]
        cells = [cell for row in rows for cell in row.children]
        if _DAYS.issubset(self.layout.runs[cell.start].text for cell in cells) and len(rows) <= _CALENDAR_ROWS:
            return False
        if any(cell.tag == "th" for row in box.children for cell in row.children):
            return True
        holds_page_parts = any(inner.tag in _PAGE_PARTS for cell in cells for inner in cell.children)
        return len(rows) > 1 and not holds_page_parts and not self.selection.is_links(box)
