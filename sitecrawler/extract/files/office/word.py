"""A Word document: its body, and then what stands around it."""

import email
import re
from collections.abc import Iterator
from functools import cache
from typing import cast

from sitecrawler.extract.encoding import decode, decode_text
from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.files.markdown import add_html
from sitecrawler.extract.files.office.package import Element, Package, Part, attribute, name_of, value, whole
from sitecrawler.extract.files.office.paragraphs import Blocks, Item, add_related, as_gap
from sitecrawler.extract.media import ZIP

_AROUND_THE_BODY = ("diagramData", "chart", "footnotes", "endnotes", "header", "footer")
# Word stores the names of its own styles in English in every language.
_HEADING_STYLE = re.compile(r"heading ([1-9])|title", re.IGNORECASE)
_CODE_STYLE = re.compile(r"(?:source )?code|html preformatted|preformatted text", re.IGNORECASE)
_MIME_START = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?(?:mime-version|content-type):", re.IGNORECASE)
_MAX_NESTING = 5


def read_word(part: Part, root: Element, builder: Builder, depth: int = 0) -> None:
    _Body(part, root, builder, depth).add(root)
    add_related(part, _AROUND_THE_BODY, builder)


class _Body(Blocks):
    def __init__(self, part: Part, root: Element, builder: Builder, depth: int) -> None:
        super().__init__(part, root, builder)
        self._depth = depth
        self._code: list[str] = []
        self._styles: dict[str, Element] = {}
        self._levels: dict[tuple[str, str], Element] = {}  # by list and depth
        for styles in part.related("styles"):
            with as_gap(builder):
                self._styles = {attribute(style, "styleId"): style for style in styles.parse().iter("{*}style")}
        for numbering in part.related("numbering"):
            with as_gap(builder):
                self._levels = _list_levels(numbering.parse())
        self._lineage = cache(lambda name: list(self._based_on(name)))

    def add(self, element: Element) -> None:
        if name_of(element) == "altChunk":
            with as_gap(self.builder):
                self._add_chunk(self.part.named_by(element))
        else:
            super().add(element)

    def add_paragraph(self, paragraph: Element) -> None:
        if not self._is_code(paragraph):
            super().add_paragraph(paragraph)
            return
        self._code.append("".join(run.text for run in self.runs(paragraph)))
        if paragraph.getnext() is None or not self._is_code(paragraph.getnext()):
            self.builder.add_code("\n".join(self._code))
            self._code = []

    def heading_level(self, paragraph: Element) -> int | None:
        for element in self._formats(paragraph):
            if (outline := whole(value(element, "pPr", "outlineLvl"), -1)) >= 0:
                return outline + 1 if outline < 9 else None  # 9 is body text
            if name := _HEADING_STYLE.fullmatch(value(element, "name")):
                return int(name[1] or 1)
        return None

    def item(self, paragraph: Element) -> Item | None:
        series, depth = (
            next(filter(None, (value(element, "pPr", "numPr", name) for element in self._formats(paragraph))), "0")
            for name in ("numId", "ilvl")
        )
        level = self._levels.get((series, depth))
        if level is None or (form := value(level, "numFmt")) == "none":
            return None
        return Item(whole(depth, 0), None if form == "bullet" else series, whole(value(level, "start"), 1))

    def _is_code(self, paragraph: Element) -> bool:
        return any(_CODE_STYLE.fullmatch(value(style, "name")) for style in self._formats(paragraph)[1:])

    def _formats(self, paragraph: Element) -> list[Element]:
        """Return the paragraph, its style, and those that this is based on."""
        return [paragraph, *self._lineage(value(paragraph, "pPr", "pStyle"))]

    def _based_on(self, name: str) -> Iterator[Element]:
        seen = set()  # styles may be based on each other in a loop
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")

    def _add_chunk(self, chunk: Part | None) -> None:
        """Add a file that Word converts when it opens the document. Its bytes tell more than its stated type."""
        body = chunk.read() if chunk else b""
        start = body.removeprefix(b"\xef\xbb\xbf").lstrip()
        if chunk is None or start.startswith(b"{\\rtf") or self._depth >= _MAX_NESTING:
            self.builder.has_gaps = True
        elif body.startswith(ZIP):
            for part in Package(body).root.related("officeDocument"):
                read_word(part, part.parse(), self.builder, self._depth + 1)
        elif chunk.name.lower().endswith(".txt"):
            self.builder.add_text(decode_text(body))
        elif _MIME_START.match(start):
            self._add_web_archive(start)
        elif re.search("<[a-zA-Z]", text := decode(body)):
            add_html(text, self.builder)
        else:
            self.builder.add_text(text)

    def _add_web_archive(self, body: bytes) -> None:
        pages = [piece for piece in email.message_from_bytes(body).walk() if piece.get_content_type() == "text/html"]
        self.builder.has_gaps |= not pages
        for page in pages:
            html = cast(bytes, page.get_payload(decode=True))
            add_html(decode(html, str(page["Content-Type"])), self.builder)


def _list_levels(numbering: Element) -> dict[tuple[str, str], Element]:
    kinds = {attribute(kind, "abstractNumId"): kind for kind in numbering.iter("{*}abstractNum")}
    return {
        (attribute(series, "numId"), attribute(level, "ilvl")): level
        for series in numbering.iter("{*}num")
        for holder in (kinds.get(value(series, "abstractNumId"), series), series)  # its own levels win
        for level in holder.iter("{*}lvl")
    }
