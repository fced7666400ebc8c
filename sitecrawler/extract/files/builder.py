"""Gathers the Document of a file that is no HTML. All of such a file is its main content."""

from sitecrawler.codes import Reason
from sitecrawler.extract.links import MAX_LINKS, Resolver
from sitecrawler.extract.text import one_line, tidy_lines
from sitecrawler.extract.values import Document, Page, Section

MAX_TEXT = 2_000_000  # characters


class Builder:
    def __init__(self, url: str) -> None:
        self._url = url
        self._lines: list[str] = []
        self._sections: list[Section] = []
        self._hrefs: dict[str, tuple[str | None, bool]] = {}  # anchor text and nofollow
        self._room = MAX_TEXT
        self.has_gaps = False

    @property
    def is_full(self) -> bool:
        return self._room <= 0

    def first_line(self, headings: bool = True) -> str | None:
        """The best title for a file that states none."""
        skipped = set() if headings else {section.line for section in self._sections}
        return next((line for number, line in enumerate(self._lines) if number not in skipped), None)

    def first_heading(self) -> str | None:
        return self._sections[0].heading if self._sections else None

    def add_text(self, text: str) -> None:
        if tidy := tidy_lines(self._admit(text).splitlines()):
            self._lines += tidy.split("\n")

    def add_code(self, code: str) -> None:
        """Its lines keep their indents."""
        self._lines += filter(None, map(str.rstrip, self._admit(code).splitlines()))

    def add_heading(self, text: str, level: int) -> None:
        if heading := " ".join(self._admit(text).split()):
            self._sections.append(Section(len(self._lines), heading, level=min(level, 6)))
            self._lines.append(heading)

    def begin_section(self, anchor: str | None = None) -> None:
        """One with no heading."""
        if not self.is_full:
            self._sections.append(Section(len(self._lines), None, anchor))

    def add_link(self, href: str, anchor: str | None = None, nofollow: bool = False) -> None:
        if href := href.partition("#")[0].strip():  # a bare fragment stays in this file
            known_anchor, was_nofollow = self._hrefs.get(href, (None, True))
            self._hrefs[href] = known_anchor or anchor, was_nofollow and nofollow

    def _admit(self, text: str) -> str:
        text = text[: self._room].replace("\0", "")
        self._room -= len(text)
        return text

    def document(self, title: str | None) -> Document:
        resolver, text = Resolver(self._url), "\n".join(self._lines)
        found = (resolver.link(href, *self._hrefs[href]) for href in list(self._hrefs)[:MAX_LINKS])
        links = tuple(filter(None, found))
        return Document(
            Page(title=one_line(title), text=text, main_text=text),
            links=links,
            main_links=tuple(dict.fromkeys(link.target for link in links if link.usable)),
            sections=tuple(self._sections),
            problem=self._problem(resolver),
        )

    def _problem(self, resolver: Resolver) -> Reason | None:
        if self.has_gaps or self.is_full:
            return Reason.PARTLY_READ
        return Reason.TOO_MANY_LINKS if len(self._hrefs) > MAX_LINKS or resolver.has_dropped else None
