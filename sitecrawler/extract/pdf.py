"""A PDF's title, text and links."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from sitecrawler.extract.links import MAX_LINKS, Resolver
from sitecrawler.extract.text import one_line, tidy_lines
from sitecrawler.extract.values import Document, Page
from sitecrawler.policy.codes import Reason

MAX_TEXT = 2_000_000  # characters


def read_pdf(body: bytes, url: str) -> Document:
    texts: list[str] = []
    hrefs: dict[str, None] = {}
    room = MAX_TEXT
    try:
        with pypdfium2.PdfDocument(body) as pdf:
            title = pdf.get_metadata_value("Title")
            for page in pdf:
                if room > 0:
                    # PDFium marks a hyphen at the end of a line with U+FFFE.
                    texts.append(page.get_textpage().get_text_range().replace("\ufffe", "")[:room])
                    room -= len(texts[-1])
                hrefs.update(dict.fromkeys(_uris(pdf, page)))
                page.close()
    except (pypdfium2.PdfiumError, UnicodeError):
        return Document.unreadable()
    resolver = Resolver(url)
    links = (resolver.link(href, None) for href in list(hrefs)[:MAX_LINKS])
    return Document(
        Page(title=one_line(title), text=tidy_lines("\n".join(texts).replace("\0", "").splitlines())),
        links=tuple(filter(None, links)),
        problem=Reason.TOO_MANY_LINKS if len(hrefs) > MAX_LINKS else None,
    )


def _uris(pdf: Any, page: Any) -> Iterator[str]:
    position, link = ctypes.c_int(0), pdfium.FPDF_LINK()
    while pdfium.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(link)):
        action = pdfium.FPDFLink_GetAction(link)
        if action and pdfium.FPDFAction_GetType(action) == pdfium.PDFACTION_URI:
            size = pdfium.FPDFAction_GetURIPath(pdf, action, None, 0)
            buffer = ctypes.create_string_buffer(size)
            pdfium.FPDFAction_GetURIPath(pdf, action, buffer, size)
            if buffer.value:
                yield buffer.value.decode("utf-8", "replace")
