"""Decoding a page as a browser would."""

import codecs
import re

from w3lib.encoding import (
    html_body_declared_encoding,
    html_to_unicode,
    http_content_type_encoding,
    read_bom,
    to_unicode,
)

_JIS_ESCAPE = re.compile(rb"\x1b\$[B@]")
_KANA = re.compile("[ぁ-んァ-ヶ]{2}")


def decode(body: bytes, content_type: str | None = None, url: str | None = None) -> tuple[str, str]:
    """The encoding and the text. A BOM wins, then the header, then a declaration, then a guess."""
    if b"<" in body[-5:]:
        body = re.sub(rb"<meta\Z", b"", body, flags=re.IGNORECASE)  # w3lib panics on this ending
    if not read_bom(body)[0] and not http_content_type_encoding(content_type):
        encoding = html_body_declared_encoding(body) or _evident_encoding(body)
        if encoding:
            return encoding, to_unicode(body, encoding)
    return html_to_unicode(content_type, body, url=url)


def _evident_encoding(body: bytes) -> str | None:
    if body.isascii():
        return "iso2022_jp" if _JIS_ESCAPE.search(body) else None
    if not _start_of(body, "utf-8").isascii():
        return "utf-8"
    return next((name for name in ("euc_jp", "cp932") if _KANA.search(_start_of(body, name))), None)


def _start_of(body: bytes, encoding: str) -> str:
    """The text less a last character that was cut in half, or nothing if the encoding doesn't fit."""
    try:
        return codecs.getincrementaldecoder(encoding)().decode(body)
    except UnicodeDecodeError:
        return ""
