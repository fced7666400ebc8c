"""A PDF's title, text, filled fields, text boxes and links."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
import turbohtml

from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.values import Document

_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_CHOICES = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)


def read_pdf(body: bytes, url: str) -> Document:
    try:
        pdf = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError:
        return Document.unreadable()
    builder, bad_pages = Builder(url), 0
    with pdf, _form(pdf) as form:
        for index in range(len(pdf)):
            builder.begin_section(f"page={index + 1}")
            try:
                _read_page(pdf, form, index, builder)
            except pypdfium2.PdfiumError:
                bad_pages += 1
                builder.has_gaps = True
        return Document.unreadable() if bad_pages == len(pdf) else builder.document(_title(pdf))


@contextmanager
def _form(pdf: Any) -> Iterator[Any]:
    """Open the fields. `init_forms` would miss those of a merged file, which has often lost its list of them."""
    settings = pdfium.FPDF_FORMFILLINFO(version=2)
    form = pdfium.FPDFDOC_InitFormFillEnvironment(pdf, settings)
    try:
        yield form
    finally:
        pdfium.FPDFDOC_ExitFormFillEnvironment(form)


def _read_page(pdf: Any, form: Any, index: int, builder: Builder) -> None:
    with closing(pdf[index]) as page:
        for uri in _uris(pdf, page):
            builder.add_link(uri)
        if not builder.is_full:
            # PDFium marks a hyphen at the end of a line with U+FFFE.
            builder.add_text(page.get_textpage().get_text_range().replace("\ufffe", ""))
            for text in _annotations(form, page):
                builder.add_text(text)


def _annotations(form: Any, page: Any) -> Iterator[str]:
    """Yield what the page's fields and text boxes show."""
    pdfium.FORM_OnAfterLoadPage(page, form)
    try:
        for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
            annotation = pdfium.FPDFPage_GetAnnot(page, index)
            kind = None if pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN else pdfium.FPDFAnnot_GetSubtype(annotation)
            if kind == pdfium.FPDF_ANNOT_FREETEXT:
                plain, rich = (
                    _string(pdfium.FPDFAnnot_GetStringValue, annotation, key) for key in (b"Contents", b"RC")
                )
                yield plain or turbohtml.parse(rich).to_text()
            elif kind == pdfium.FPDF_ANNOT_WIDGET:
                yield _field_text(form, annotation)
            pdfium.FPDFPage_CloseAnnot(annotation)
    finally:
        pdfium.FORM_OnBeforeClosePage(page, form)


def _field_text(form: Any, widget: Any) -> str:
    """Return what was typed or chosen, unless it is a password. Buttons and ticks have no text."""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _CHOICES:
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
        if chosen := [option for option in options if pdfium.FPDFAnnot_IsOptionSelected(form, widget, option)]:
            return "\n".join(_string(pdfium.FPDFAnnot_GetOptionLabel, form, widget, option) for option in chosen)
    elif (
        kind != pdfium.FPDF_FORMFIELD_TEXTFIELD
        or pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return ""
    return _string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(get: Callable[..., int], *arguments: object) -> str:
    """Call one of PDFium's functions that fill a buffer with UTF-16."""
    size = get(*arguments, None, 0)
    buffer = (pdfium.FPDF_WCHAR * (size // 2))()
    get(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "ignore")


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
