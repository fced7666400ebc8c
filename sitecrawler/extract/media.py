"""What a body is, by its Content-Type, its file name and its first bytes."""

import re
from enum import Enum, auto
from functools import lru_cache

HEAD_BYTES = 1024  # enough to tell. PDF readers look this far for the signature


class Media(Enum):
    HTML = auto()
    PDF = auto()
    OFFICE = auto()
    CSV = auto()
    MARKDOWN = auto()
    TEXT = auto()
    UNKNOWN = auto()  # only the body can tell
    DATA = auto()  # could be a sitemap or a feed
    OTHER = auto()


OOXML = "application/vnd.openxmlformats-officedocument."
_BY_TYPE = {
    "text/html": Media.HTML,
    "application/xhtml+xml": Media.HTML,
    "application/pdf": Media.PDF,
    "application/x-pdf": Media.PDF,
    OOXML + "wordprocessingml.document": Media.OFFICE,
    OOXML + "spreadsheetml.sheet": Media.OFFICE,
    OOXML + "presentationml.presentation": Media.OFFICE,
    "application/vnd.oasis.opendocument.spreadsheet": Media.OFFICE,
    "text/csv": Media.CSV,
    "text/x-csv": Media.CSV,
    "application/csv": Media.CSV,
    "text/comma-separated-values": Media.CSV,
    "text/x-comma-separated-values": Media.CSV,
    "text/tab-separated-values": Media.CSV,
    "text/markdown": Media.MARKDOWN,
    "text/x-markdown": Media.MARKDOWN,
    "text/x-web-markdown": Media.MARKDOWN,
}
_BY_EXTENSION = {
    "pdf": Media.PDF,
    **dict.fromkeys(("docx", "docm", "dotx", "dotm"), Media.OFFICE),
    **dict.fromkeys(("xlsx", "xlsm", "xltx", "xltm", "xlsb", "ods"), Media.OFFICE),
    **dict.fromkeys(("pptx", "pptm", "ppsx", "ppsm", "potx", "potm"), Media.OFFICE),
    "csv": Media.CSV,
    "tsv": Media.CSV,
    "md": Media.MARKDOWN,
    "markdown": Media.MARKDOWN,
}
ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0"  # begins an .xls file, and also a .doc or an encrypted .docx
_UNTYPED = ("", "application/octet-stream", "binary/octet-stream", "application/unknown")
_SPECIFIC = ("image/", "audio/", "video/", "font/", "text/", "multipart/")
_LISTING_TYPE = re.compile(r"xml|gzip|gunzip|rss|atom|json")
_FILE_NAME = re.compile(r"""filename\*?\s*=(?:\s*"[^"]*|[^;]*)\.(\w+)""", re.I)

_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|!--|html|head|body|title|meta|script|div|h1|[ap]\b)", re.I
)
_STRAY = rb"(?:\xef\xbb\xbf|\s)*"  # download scripts print a BOM or blank lines first
_PDF_START = re.compile(_STRAY + rb"%PDF-\d")
# A zip file, and the name of its first member if that is one of an office file's.
_ZIP_START = re.compile(
    _STRAY + rb"PK\x03\x04.{26}(?P<office>\[Content_Types\]|(?:_rels|docProps|customXml|word|xl|ppt)/"
    rb"|mimetypeapplication/vnd\.oasis\.opendocument\.spreadsheet)?",
    re.S,
)


@lru_cache(maxsize=64)
def media_type(content_type: str | None) -> str:
    return re.split("[;,]", content_type or "", maxsplit=1)[0].strip().lower()


def declared_media(content_type: str | None, url: str, disposition: str | None = None) -> Media:
    """Judge by the headers. Download scripts invent types, so an unknown one leaves it to the name and the body."""
    name = media_type(content_type)
    if name in _BY_TYPE:
        return _BY_TYPE[name]
    extension = _extension(url, disposition)
    named = _BY_EXTENSION.get(extension)
    if name == "text/plain":
        return named if named in (Media.MARKDOWN, Media.CSV) else Media.TEXT
    if not _is_generic(name) and not named:
        return Media.DATA if _is_data(name) else Media.OTHER
    if name and name in _UNTYPED and extension in ("xml", "gz"):
        return Media.DATA
    return named if named and _is_generic(name) else Media.UNKNOWN


def actual_media(content_type: str | None, url: str, body: bytes, disposition: str | None = None) -> Media:
    """Judge by the body's first HEAD_BYTES too. A file's signature wins over what it is called."""
    if body.startswith((b"<!", b"<html")) and media_type(content_type) == "text/html":
        return Media.HTML  # the usual case, which is asked about several times a page
    head = body[:HEAD_BYTES]
    if _PDF_START.match(head):
        return Media.PDF
    zip_file = _ZIP_START.match(head)
    if zip_file and (zip_file["office"] or _named(url, disposition) is Media.OFFICE):
        return Media.OFFICE
    if head.startswith(OLE) and (
        media_type(content_type).endswith("excel") or _extension(url, disposition) in ("xls", "xlt")
    ):
        return Media.OFFICE  # the name alone won't do, since scripts give it to HTML and CSV too
    if b"%PDF-" in head and _named(url, disposition) is Media.PDF and not _HTML_START.match(head):
        return Media.PDF  # behind a script's warning
    media = declared_media(content_type, url, disposition)
    if media is not Media.UNKNOWN:
        return media
    if not media_type(content_type) and _HTML_START.match(body):
        return Media.HTML
    return Media.OTHER


def _is_generic(name: str) -> bool:
    """Whether a server might send any file under this type."""
    return not name.startswith(_SPECIFIC) and not _is_data(name)


def _is_data(name: str) -> bool:
    return bool(_LISTING_TYPE.search(name)) and not name.startswith(("image/", "application/vnd."))


def _named(url: str, disposition: str | None) -> Media | None:
    return _BY_EXTENSION.get(_extension(url, disposition))


def _extension(url: str, disposition: str | None) -> str:
    file_name = _FILE_NAME.search(disposition[:HEAD_BYTES]) if disposition else None
    if file_name:
        return file_name[1].lower()
    return url.partition("?")[0].rpartition(".")[2].lower()
