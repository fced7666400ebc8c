"""Where the bytes of a large page go, for the audit of what a 2 MB crawler misses."""

import re

from sitecrawler.extract.values import Weight
from sitecrawler.units import MB

GOOGLEBOT_CAP = 2 * MB

_SIGNALS = {
    "title": rb"<title[\s>]",
    "description": rb"<meta\b[^<>]{0,2000}?\bname\s*=\s*[\"']?description\b",
    "canonical": rb"<link\b[^<>]{0,2000}?\brel\s*=\s*[\"']?canonical\b",
    "hreflang": rb"<link\b[^<>]{0,2000}?\bhreflang\s*=",
    "robots tag": rb"<meta\b[^<>]{0,2000}?\bname\s*=\s*[\"']?(?:robots|googlebot)\b",
    "structured data": rb"<script\b[^<>]{0,2000}?application/ld\+json",
}
SIGNALS = tuple(_SIGNALS)
_RAW_TEXT = re.compile(rb"<(script|style)\b[^<>]*>|<!--")


def weigh(body: bytes) -> Weight:
    markup = bytearray(body.lower())
    inline = {b"script": 0, b"style": 0}
    position = 0
    while opening := _RAW_TEXT.search(markup, position):
        tag = bytes(opening[1] or b"")
        position = markup.find(b"</" + tag if tag else b"-->", opening.end())
        if position < 0:
            position = len(markup)
        if tag:
            inline[tag] += position - opening.end()
        markup[opening.end() : position] = bytes(position - opening.end())  # a tag in there is no tag
    found = {name: re.search(pattern, markup) for name, pattern in _SIGNALS.items()}
    offsets = {name: match.start() for name, match in found.items() if match}
    return Weight(inline[b"script"], inline[b"style"], offsets)
