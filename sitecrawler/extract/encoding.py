"""Bytes to text. turbohtml decodes and detects as browsers do; this module only hands it what was declared."""

import codecs
import re

from turbohtml.detect import detect

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.I)
_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""")
# No later byte of a character is below 0x40, except in ISO-2022-JP, where an escape begins each run of them.
_LAST_WORD = re.compile(rb"(?:\x1b(?:\$[^\x1b]*|\()?|(?<![\x40-\xff])[\x40-\xff]*[\x80-\xff])\Z")
_LONGEST_WORD = 1000


def charset_of(content_type: str | None) -> str | None:
    """Return the header's charset, if browsers know it."""
    match = _CHARSET.search(content_type or "")
    return _if_known(match[1]) if match else None


def _if_known(label: str) -> str | None:
    try:
        codecs.lookup(f"whatwg-{label}")
    except LookupError:
        return None
    return label


def decode(body: bytes, content_type: str | None = None) -> str:
    """Decode a file that is no HTML by its BOM, its header, its XML declaration, or else its bytes."""
    declaration = _XML_DECLARATION.match(body)
    label = charset_of(content_type) or (declaration and _if_known(declaration[1].decode()))
    found = detect(body)
    codec = f"whatwg-{label}" if label and not found.bom else found.codec
    return body.decode(codec or "utf-8", "replace").removeprefix("\ufeff")


def decode_text(body: bytes, content_type: str | None = None) -> str:
    """Decode XML, JSON or Markdown, which are UTF-8 whenever they can be."""
    return (as_utf8(body) or decode(body, content_type)).removeprefix("\ufeff")


def as_utf8(body: bytes) -> str | None:
    """Return the text less a last character that was cut in half, or None if it is no UTF-8."""
    try:
        return None if b"\x1b$" in body else codecs.utf_8_decode(body)[0]  # that escape begins ISO-2022-JP
    except UnicodeDecodeError:
        return None


def without_cut_character(body: bytes) -> bytes:
    """End a body that we have cut at a whole character, since half of one rules out the right encoding."""
    last_word = _LAST_WORD.search(body[-_LONGEST_WORD:])
    return body[: -len(last_word[0])] if last_word else body
