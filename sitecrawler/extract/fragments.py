"""Whether a link's #fragment leads anywhere. A page's anchors are kept as checksums, which are small and no text."""

import re
import struct
from collections.abc import Collection, Container
from urllib.parse import quote
from zlib import crc32

from sitecrawler.urls import decoded_forms

_UNESCAPED = "!#$%&'()*+,/:;=?@[\\]^{|}"  # in a fragment, by the URL standard
_GO_NOWHERE = ("", "top", "0", "_")  # the last two are written for a link that must not scroll
_LINES = re.compile(r"(L?\d+)-(L?\d+)")


def anchor_named(fragment: str) -> str | None:
    """Return the anchor that it needs. The top, a placeholder, a text fragment and a script's route need none."""
    name = fragment.partition(":~:")[0].rstrip()
    return None if name.lower() in _GO_NOWHERE or name[0] in "!/?" or "=" in name else name


def checksums(names: Collection[str]) -> set[int]:
    return set(map(crc32, map(str.encode, names)))


def leads_to_one_of(name: str, anchors: Container[int]) -> bool:
    """Whether a name is among the anchors: with its escapes, without them, or with GitHub's prefix."""
    if crc32(name.encode()) in anchors:
        return True
    if (lines := _LINES.fullmatch(name)) and all(crc32(line.encode()) in anchors for line in lines.groups()):
        return True  # a source listing's script marks the range
    forms = decoded_forms(name) | {quote(name, _UNESCAPED)}
    return any(crc32((prefix + form).encode()) in anchors for form in forms for prefix in ("", "user-content-"))


def pack(anchors: Collection[int]) -> bytes:
    return struct.pack(f"<{len(anchors)}I", *sorted(anchors))


def unpack(packed: bytes) -> frozenset[int]:
    return frozenset(struct.unpack(f"<{len(packed) // 4}I", packed))
