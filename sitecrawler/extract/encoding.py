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
    try:
        # The last character may have been cut in half.
        return None if codecs.getincrementaldecoder("utf-8")().decode(body).isascii() else "utf-8"
    except UnicodeDecodeError:
        return None
