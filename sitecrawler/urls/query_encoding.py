"""A link's query in its page's encoding, as browsers send it (WHATWG Encoding, sections 12 and 13).

Python's Japanese codecs lack some characters and give other bytes for others. w3lib has the standard's decoders but no
encoders, so the tables here are its decoders turned round.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import product

_TO_ASCII, _TO_ROMAN, _TO_KANJI = b"\x1b(B", b"\x1b(J", b"\x1b$B"
_ROMAN = {"¥": b"\\", "‾": b"~"}  # JIS X 0201 has these in the places of two ASCII characters
_HALF_WIDTH = range(0xA1, 0xE0)
_TO_FULL_WIDTH = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF61, 0xFF9E)}
_TO_FULL_WIDTH |= {ord("ﾞ"): "゛", ord("ﾟ"): "゜"}


def encode_query(query: str, encoding: str) -> str:
    """Escape a query's letters in the page's encoding. The URL parser escapes what else needs it."""
    data = _iso_2022_jp(query) if encoding == "iso2022_jp" else b"".join(_encode(one, encoding) for one in query)
    return re.sub(rb"[\x1b#\x80-\xff]", lambda byte: b"%%%02X" % ord(byte[0]), data).decode("ascii")


def _encode(character: str, encoding: str) -> bytes:
    if encoding in ("cp932", "euc_jp") and not character.isascii():
        return _table(encoding).get(character) or _reference(character)
    return character.encode(encoding, "ignore") or _reference(character)


def _reference(character: str) -> bytes:
    """Write an escaped "&#NNN;" for a character that the encoding lacks."""
    return b"%%26%%23%d%%3B" % ord(character)


def _iso_2022_jp(query: str) -> bytes:
    pieces, mode = [], _TO_ASCII
    for character in query.translate(_TO_FULL_WIDTH):
        data = _encode(character, "euc_jp")
        if not data.isascii():
            wanted, data = _TO_KANJI, bytes(byte & 0x7F for byte in data)
        elif character in _ROMAN or (mode == _TO_ROMAN and character not in "\\~"):
            wanted = _TO_ROMAN
        else:
            wanted = _TO_ASCII
        pieces.append(data if wanted == mode else wanted + data)
        mode = wanted
    return b"".join(pieces) + (b"" if mode == _TO_ASCII else _TO_ASCII)


@cache
def _table(encoding: str) -> dict[str, bytes]:
    from w3lib.encoding import to_unicode  # the reading commands never need it

    table = dict(_ROMAN)
    for code in map(bytes, _codes(encoding)):
        character = to_unicode(code, encoding)
        if "\ufffd" not in character:
            table.setdefault(character, code)  # of two codes for one character, the first is sent
    table["−"] = table["－"]
    return table


def _codes(encoding: str) -> Iterable[tuple[int, ...]]:
    if encoding == "euc_jp":
        return [*product([0x8E], _HALF_WIDTH), *product(range(0xA1, 0xFF), repeat=2)]
    # Leads ED to F9 are only ever decoded: NEC's copy of IBM's characters, and the user's own.
    leads = [*range(0x81, 0xA0), *range(0xE0, 0xED), *range(0xFA, 0xFD)]
    return [*product([0x80, *_HALF_WIDTH]), *product(leads, range(0x40, 0xFD))]
