"""What a body is, by its Content-Type and its first bytes."""

import re
from enum import Enum, auto
from functools import lru_cache

_UNTYPED = ("", "application/octet-stream", "binary/octet-stream", "application/unknown")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|!--|html|head|body|title|meta|script|div|h1|[ap]\b)", re.I
)
_LISTING_TYPE = re.compile(r"xml|gzip|gunzip|rss|atom|json")


class Media(Enum):
    HTML = auto()
    PDF = auto()
    TEXT = auto()
    UNKNOWN = auto()  # only the body can tell
    DATA = auto()  # could be a sitemap or a feed
    OTHER = auto()


@lru_cache(maxsize=64)
def media_type(content_type: str | None) -> str:
    return re.split("[;,]", content_type or "", maxsplit=1)[0].strip().lower()


def declared_media(content_type: str | None, url: str) -> Media:
    name = media_type(content_type)
    if name in ("text/html", "application/xhtml+xml"):
        return Media.HTML
    path = url.partition("?")[0].lower()
    if name in ("application/pdf", "application/x-pdf") or (name in _UNTYPED and path.endswith(".pdf")):
        return Media.PDF
    if name == "text/plain":
        return Media.TEXT
    if not name:
        return Media.UNKNOWN
    is_data = _LISTING_TYPE.search(name) and not name.startswith(("image/", "application/vnd."))
    return Media.DATA if is_data or (name in _UNTYPED and path.endswith((".xml", ".gz"))) else Media.OTHER


def actual_media(content_type: str | None, url: str, body: bytes) -> Media:
    media = declared_media(content_type, url)
    if media is not Media.UNKNOWN:
        return media
    if body.startswith(b"%PDF-"):
        return Media.PDF
    return Media.HTML if _HTML_START.match(body) else Media.OTHER
