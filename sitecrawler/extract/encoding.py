"""Bytes to text. w3lib decodes and detects as browsers do; unlike them, we don't believe a header against the page."""

import codecs
import re
from functools import partial

from w3lib.encoding import (
    html_body_declared_encoding,
    html_encoding,
    html_to_unicode,
    http_content_type_encoding,
    read_bom,
    to_unicode,
)

_JIS_ESCAPE = re.compile(rb"\x1b\$[B@]")
_STRAY_BYTES = 5  # even a short page may have this many, and a long one a tenth of its characters more


def decode(body: bytes, content_type: str | None = None, url: str | None = None) -> tuple[str, str]:
    """The encoding and the text. A BOM wins. Where the header and the page disagree, or are silent, the bytes tell."""
    if b"<" in body[-5:]:
        body = re.sub(rb"<meta\Z", b"", body, flags=re.IGNORECASE)  # w3lib panics on this ending
    if read_bom(body)[0]:
        return html_to_unicode(content_type, body)
    header = http_content_type_encoding(content_type)
    if header == "utf-8" and (text := as_utf8(body)):
        return header, text
    declared = [name for name in (header, html_body_declared_encoding(body)) if name]
    if len(set(declared)) == 1:
        encoding = declared[0]
    elif _is_jis(body):
        encoding = "iso2022_jp"
    elif not declared and (text := as_utf8(body)):
        return "utf-8", text
    else:
        # One bad byte, or half a character, makes the detector rule out the right encoding.
        candidates = declared or [html_encoding(None, body, url=url), "utf-8", "cp932", "euc_jp"]
        encoding = max(candidates, key=partial(_fit, body, url))
    return encoding, to_unicode(body, encoding)


def decode_text(body: bytes, content_type: str | None = None) -> str:
    """For XML, JSON and Markdown, which are UTF-8 if they can be, and may quote a meta tag."""
    return (as_utf8(body) or decode(body.lstrip(), content_type)[1]).removeprefix("\ufeff")


def as_utf8(body: bytes) -> str | None:
    """The text less a last character that was cut in half, or None if it is no UTF-8."""
    try:
        return None if _is_jis(body) else codecs.utf_8_decode(body)[0]
    except UnicodeDecodeError:
        return None


def _is_jis(body: bytes) -> bool:
    """ISO-2022-JP, which the detector never names."""
    return b"\x1b" in body and body.isascii() and bool(_JIS_ESCAPE.search(body))


def _fit(body: bytes, url: str | None, encoding: str) -> tuple[bool, int]:
    """Greater is better: whether nearly all of it decodes, and then whether the detector agrees about that part."""
    text = to_unicode(body, encoding).removesuffix("\ufffd")  # it may have been cut there
    sound = text.replace("\ufffd", "")
    bad, good = len(text) - len(sound), len(sound) - len(sound.encode("ascii", "ignore"))
    if bad >= good or bad > _STRAY_BYTES + good / 10:
        return False, 0
    sample = sound.replace("<", " ").encode(encoding, "ignore")  # so that no meta tag answers
    if html_encoding(None, sample, url=url) != encoding:
        return True, 0
    # Any bytes are Latin-1, while few are UTF-8 by chance: the more bytes a character takes, the surer it is.
    return True, 1 + len(body) - len(text)
