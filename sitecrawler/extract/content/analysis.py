"""What the rules know of a page, and the questions that several of them ask."""

import re
from dataclasses import dataclass, field

from sitecrawler.extract.content.clues import Clues
from sitecrawler.extract.content.layout import HEADING_TAGS, Box, Layout
from sitecrawler.extract.content.names import Kind
from sitecrawler.extract.content.selection import Selection

_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|csv|zip)$", re.I)
_MIN_ROWS = 2
_CALENDAR_CELLS = 28


@dataclass
class Analysis:
    layout: Layout
    selection: Selection
    clues: Clues
    main: Box | None
    title: Box | None  # the heading
    kinds: dict[Box, Kind] = field(default_factory=dict)  # of the boxes whose names say anything

    def is_teaser_heading(self, box: Box) -> bool:
        """A heading that links to another page."""
        if box.tag not in HEADING_TAGS or box is self.title:
            return False
        run = self.layout.runs[box.start]
        return self.selection.is_links(box) and not any(href.startswith("#") for href in run.hrefs)

    def holds_data(self, box: Box) -> bool:
        """Code, a table of data or links to documents, none of which furniture has. Visits the whole box."""
        for inner in box.walk():
            if self.selection.size(inner) and (inner.tag == "pre" or self.is_data_table(inner)):
                return True
        return False

    def holds_documents(self, box: Box) -> bool:
        return any(_DOCUMENT.search(href) for run in self.selection.chosen(box.start, box.end) for href in run.hrefs)

    def is_data_table(self, box: Box) -> bool:
        """As opposed to one that lays out a page, a menu or a calendar."""
        if box.tag != "table" or self.selection.is_links(box) or box.holds(self.title):
            return False
        rows = [row for row in box.children if len(row.children) > 1]
        cells = [cell for row in rows for cell in row.children]
        if len(cells) >= _CALENDAR_CELLS and all(self.selection.size(cell) <= len("Mon") for cell in cells):
            return False
        if any(cell.tag == "th" for row in box.children for cell in row.children):
            return True
        return len(rows) >= _MIN_ROWS and not any(
            inner.tag == "table" or inner.tag in HEADING_TAGS for cell in cells for inner in cell.children
        )
