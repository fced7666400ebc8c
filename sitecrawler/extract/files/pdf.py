"""A PDF's title, text and links."""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.values import Document


def read_pdf(body: bytes, url: str) -> Document:
    try:
        pdf = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError:
        return Document.unreadable()
    builder, bad_pages = Builder(url), 0
    with pdf:
        for index in range(len(pdf)):
            builder.begin_section(f"page={index + 1}")
            try:
                _read_page(pdf, index, builder)
            except pypdfium2.PdfiumError:
                bad_pages += 1
                builder.has_gaps = True
        return Document.unreadable() if bad_pages == len(pdf) else builder.document(_title(pdf))


def _read_page(pdf: Any, index: int, builder: Builder) -> None:
    with closing(pdf[index]) as page:
        for uri in _uris(pdf, page):
            builder.add_link(uri)
        if not builder.is_full:
            # PDFium marks a hyphen at the end of a line with U+FFFE.
            builder.add_text(page.get_textpage().get_text_range().replace("\ufffe", ""))


def _title(pdf: Any) -> str:
    try:
        title = str(pdf.get_metadata_value("Title"))
    except UnicodeDecodeError as error:  # half a surrogate pair
        title = error.object.decode("utf-16-le", "ignore")
    return title.replace("\0", "")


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
