"""Gathers the Document of a file that is no HTML. All of such a file is its main content."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

from sitecrawler.codes import Reason
from sitecrawler.extract.links import MARKDOWN_SCHEMES, MAX_LINKS, Resolver
from sitecrawler.extract.plain import escape, paragraphs
from sitecrawler.extract.text import one_line, tidy_lines
from sitecrawler.extract.values import Document, Page, Section
from sitecrawler.urls.secrets import without_session

MAX_TEXT = 20_000_000  # characters
_MARK_IN_URL = re.compile(r"[()\\|`]|&(?=#?\w+;)")


class Run(NamedTuple):
    """A stretch of text, which may be a link."""

    text: str
    href: str | None = None


Text = str | list[Run]
Row = Mapping[int, Text]  # by column


class Builder:
    """Takes a file's blocks in order, and writes each as text and as Markdown until there is no more room."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._resolver = Resolver(url)
        self._lines: list[str] = []
        self._sections: list[Section] = []
        self._hrefs: dict[str, tuple[str | None, bool]] = {}  # anchor text and nofollow
        self._blocks: list[str] = []  # of Markdown
        self._indents: list[int] = []  # of the open list items
        self._room = MAX_TEXT
        self._spare = MAX_TEXT  # for the URLs and empty cells in the Markdown, which the text does not bound
        self.has_gaps = False

    @property
    def is_full(self) -> bool:
        return self._room <= 0

    def first_line(self, headings: bool = True) -> str | None:
        """Return the first line, which is the title of a file that states none."""
        skipped = set() if headings else {section.line for section in self._sections}
        return next((line for number, line in enumerate(self._lines) if number not in skipped), None)

    def first_heading(self) -> str | None:
        return self._sections[0].heading if self._sections else None

    def add_text(self, text: Text) -> None:
        plain, marked = self._admit(text)
        self._add_lines(plain)
        self._add_block(paragraphs(marked))

    def add_code(self, code: str) -> None:
        """Add a block of code, whose lines keep their indents."""
        lines = [line.rstrip() for line in self._take(code).splitlines()]
        self._lines += filter(None, lines)
        if code := "\n".join(lines).strip("\n"):
            fence = max(re.findall("``+", code), default="``") + "`"
            self._add_block(f"{fence}\n{code}\n{fence}")

    def add_heading(self, text: Text, level: int) -> None:
        plain, marked = (" ".join(form.split()) for form in self._admit(text))
        if plain:
            level = min(level, 6)
            self._sections.append(Section(len(self._lines), plain, level=level))
            self._lines.append(plain)
            self._add_block("#" * level + " " + re.sub("#$", r"\\#", marked))

    def add_item(self, text: Text, depth: int = 0, number: int | None = None) -> None:
        """Add an item of a list, with a bullet unless it has a number."""
        plain, marked = self._admit(text)
        self._add_lines(plain)
        if not (marked := paragraphs(marked)):
            return
        outer = self._indents[:depth]
        marker = " " * (outer[-1] if outer else 0) + ("- " if number is None else f"{number}. ")
        item = marker + marked.replace("\n", "\n" + " " * len(marker))
        # An inner list that begins with another number than 1 needs a blank line.
        is_tight = self._indents and (depth < len(self._indents) or number in (None, 1))
        self._blocks.append(("\n" if is_tight else "\n\n") + item)
        self._indents = [*outer, len(marker)]

    def add_table(self, rows: Iterable[Row]) -> None:
        """Add a line for each row, or for each line of a row whose cells have several."""
        table: list[dict[int, str]] = []
        for row in rows:
            if self.is_full:
                break
            texts, cells = [], {}
            for column, cell in row.items():
                plain, marked = self._admit(cell)
                if marked := " ".join(marked.split()):
                    texts.append(plain)
                    cells[column] = marked
            if cells:
                self._room -= len(cells)  # the space or line break after each
                line = " ".join(texts)
                self._add_lines("\n".join(texts) if "\n" in line else line)
                table.append(cells)
        self._write_table(table)

    @contextmanager
    def written_as(self, markdown: str) -> Iterator[None]:
        """Use this Markdown for the text that is added meanwhile."""
        start, room = len(self._blocks), max(self._room, 0) + max(self._spare, 0)
        yield
        del self._blocks[start:]
        self._add_block(markdown[:room])

    def link_target(self, href: str | None) -> str | None:
        """Return the absolute URL for a link in the Markdown, or None if it is to stay text."""
        url = self._resolver.resolve(href) if href and self._spare > 0 else None
        if not url or not url.startswith(MARKDOWN_SCHEMES):
            return None
        self._spare -= len(url)
        return without_session(url).replace(" ", "%20")

    def begin_section(self, anchor: str | None = None) -> None:
        """Begin a section that has no heading, such as a PDF's page."""
        if not self.is_full:
            self._sections.append(Section(len(self._lines), None, anchor))

    def add_link(self, href: str, anchor: str | None = None, nofollow: bool = False) -> None:
        if href := href.partition("#")[0].strip():  # a bare fragment stays in this file
            known_anchor, was_nofollow = self._hrefs.get(href, (None, True))
            self._hrefs[href] = known_anchor or anchor, was_nofollow and nofollow

    def _take(self, text: str) -> str:
        text = text[: max(self._room, 0)].replace("\0", "")
        self._room -= len(text)
        return text

    def _admit(self, text: Text) -> tuple[str, str]:
        """Return what there is room for, as plain text and as inline Markdown."""
        if isinstance(text, str):
            text = self._take(text)
            return text, text if text.isalnum() else escape(text)
        plain, marked = [], [""]
        for url, runs in groupby(text, lambda run: self.link_target(run.href)):
            piece = self._take("".join(run.text for run in runs))
            plain.append(piece)
            if url and (words := piece.strip()):
                before, _, after = piece.partition(words)
                marked[-1] = re.sub(r"!\Z", r"\\!", marked[-1] + before)  # or the link is an image
                target = _MARK_IN_URL.sub(r"\\\g<0>", url)
                marked.append(f"[{escape(' '.join(words.split()))}]({target}){after}")
            else:
                marked.append(escape(piece))
        return "".join(plain), "".join(marked)

    def _add_lines(self, text: str) -> None:
        if tidy := tidy_lines(text.splitlines()):
            self._lines += tidy.split("\n")

    def _add_block(self, markdown: str) -> None:
        if markdown:
            self._blocks.append("\n\n" + markdown)
            self._indents = []

    def _write_table(self, table: list[dict[int, str]]) -> None:
        """Write the columns that hold anything. Lone cells above the head, such as a title, are paragraphs."""
        columns = sorted({column for row in table for column in row})
        head = next((number for number, row in enumerate(table) if list(row) != columns[:1]), 0)
        padding = 3 * sum(len(columns) - len(row) for row in table)
        if padding > self._spare:
            head = len(table)
        else:
            self._spare -= padding
        for row in table[:head]:
            self._add_block(paragraphs(" ".join(row.values())))
        if lines := ["| " + " | ".join([row.get(column, "") for column in columns]) + " |" for row in table[head:]]:
            lines.insert(1, "|" + " --- |" * len(columns))
            self._add_block("\n".join(lines))

    def document(self, title: str | None) -> Document:
        resolver, text = Resolver(self.url), "\n".join(self._lines)
        found = (resolver.link(href, *self._hrefs[href]) for href in list(self._hrefs)[:MAX_LINKS])
        links = tuple(filter(None, found))
        return Document(
            Page(title=one_line(title), text=text, main_text=text, markdown="".join(self._blocks).lstrip("\n")),
            links=links,
            main_links=tuple(dict.fromkeys(link.target for link in links if link.usable)),
            sections=tuple(self._sections),
            problem=self._problem(resolver),
        )

    def _problem(self, resolver: Resolver) -> Reason | None:
        if self.has_gaps or self.is_full:
            return Reason.PARTLY_READ
        return Reason.TOO_MANY_LINKS if len(self._hrefs) > MAX_LINKS or resolver.has_dropped else None
