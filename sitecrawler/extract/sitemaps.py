"""Sitemaps as real sites write them, read piece by piece.

An XML parser gives up, or silently drops text, at the first bare ampersand or stray tag. A scan for the
few tags that matter does neither, and has no entities to expand.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import unescape
from itertools import chain

from sitecrawler.extract.encoding import as_utf8, decode_text
from sitecrawler.extract.inflate import GZIP_MAGIC, DamagedBody, Inflater
from sitecrawler.extract.values import Entry
from sitecrawler.units import MB, parse_date
from sitecrawler.urls import WEB_SCHEMES, resolve

MAX_SITEMAP_BYTES = 50 * MB
FORMAT_BYTES = 64 * 1024  # that `format_of` looks at

_PIECE = FORMAT_BYTES
_MAX_VALUE = 16 * 1024
_NOT_UTF8 = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf-?8)""", re.IGNORECASE)
_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?:([\w-]+):)?([A-Za-z][\w-]*)", re.DOTALL)
_ROOTS = {"urlset", "sitemapindex", "rss", "feed", "rdf", "html"}
_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)"
    r"|<(?P<close>/?)(?P<tag>[^\s<>/]*)[^<>]*>?|(?P<text>[^<]+)",
    re.DOTALL,
)
_WEB_LINE = re.compile(r"\n[^\w\n]*+https?:.*", re.IGNORECASE)
_FIELDS = {"loc": "loc", "lastmod": "lastmod", "url": "bare", "sitemap": "bare"}  # some leave out <loc>
_HREF = re.compile(r"""\shref\s*=\s*["']\s*([^"'\s]+)""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_ENTITY_LEFT = re.compile(r"^&\w+;|/&\w+;")  # one from a DTD, which we don't expand


def unpacked(body: bytes) -> Iterator[bytes]:
    """Yield the body in pieces, gunzipped if need be, up to the size limit or to any damage."""
    inflater = Inflater("gzip, gzip" if body.startswith(GZIP_MAGIC) else "")  # some are packed twice
    room = MAX_SITEMAP_BYTES
    with suppress(DamagedBody):
        for start in range(0, len(body), _PIECE):
            for piece in inflater.feed(body[start : start + _PIECE]):
                yield piece[:room]
                room -= len(piece)
                if room <= 0:
                    return


def _texts(body: bytes) -> Iterator[str]:
    pieces = filter(None, unpacked(body))
    first = next(pieces, b"")
    if as_utf8(first) and not _NOT_UTF8.match(first):
        return map(codecs.getincrementaldecoder("utf-8-sig")("replace").decode, chain([first], pieces))
    text = decode_text(b"".join([first, *pieces]))  # the protocol asks for UTF-8, so few need this much memory
    return (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))


def format_of(body: bytes, strict: bool = False) -> str | None:
    """Return one of urlset, sitemapindex, text, rss, rdf, feed, json and html, whatever the server calls it."""
    head = decode_text(next(filter(None, unpacked(body)), b"")).lstrip()
    if head.startswith("{"):
        return "json" if "jsonfeed.org" in head or '"items"' in head else None
    if head[:8].lower().startswith(WEB_SCHEMES):
        return "text"
    for tag in _FIRST_TAG.finditer(head):
        if tag[2] and tag[2].lower() in _ROOTS:
            return tag[2].lower()
        if tag[2] and strict:  # otherwise PHP warnings may come first
            break
    if strict or head.startswith("<"):
        return None
    return "text" if re.search(r"^https?://", head, re.MULTILINE) else None


def text_entries(body: bytes) -> Iterator[Entry]:
    rest = ""
    for text in chain(_texts(body), ["\n"]):
        text = rest[:_MAX_VALUE] + text.replace("\r", "\n")
        lines, _, rest = text.rpartition("\n")
        for line in _WEB_LINE.findall("\n" + lines):
            if (target := resolve(line.strip())) and target.startswith(WEB_SCHEMES):
                yield Entry(target)


def xml_entries(body: bytes, url: str, is_index: bool) -> Iterator[Entry]:
    for location, lastmod, alternates in _records(_tokens(_texts(body))):
        target = resolve(location, url) if not _ENTITY_LEFT.search(location) else None
        if target and target.startswith(WEB_SCHEMES):
            others = tuple(filter(None, (resolve(href, url) for href in alternates.split())))
            yield Entry(target, parse_date(lastmod) if lastmod else None, is_index, alternates=others)


def _tokens(pieces: Iterable[str]) -> Iterator[re.Match[str]]:
    rest = ""
    for piece in pieces:
        text = rest + piece
        rest = ""
        for token in _TOKEN.finditer(text):
            if token.end() < len(text):
                yield token
            else:  # it may go on in the next piece; of a huge one, keep how it opens and how it might close
                rest = token[0] if len(token[0]) < 2 * _MAX_VALUE else token[0][:_MAX_VALUE] + token[0][-3:]
    yield from _TOKEN.finditer(rest)


def _records(tokens: Iterable[re.Match[str]]) -> Iterator[tuple[str, str, str]]:
    """Yield each loc with its lastmod and alternates. Tags of other namespaces, such as image:loc, are passed over."""
    prefix = ""
    values: dict[str, str] = {}
    reading: str | None = None
    for token in tokens:
        if token["tag"] is None:
            if reading and len(values[reading]) < _MAX_VALUE:
                values[reading] += token["cdata"] or _ENTITY.sub(_character, token["text"] or "")
            continue
        tag, opens = token["tag"].lower(), not token["close"]
        if tag.endswith((":urlset", ":sitemapindex")):
            prefix = tag.partition(":")[0] + ":"
        tag = tag.removeprefix(prefix)
        if opens and tag == "url" and reading == "loc" and not values["loc"].strip():
            continue  # <loc><url>...</url></loc>
        if tag in ("url", "sitemap") or (opens and tag == "loc" and "loc" in values):
            yield from _record(values)
            values = {}
        if tag.endswith("link") and "hreflang" in token[0] and (href := _HREF.search(token[0])):
            values["alternates"] = f"{values.get('alternates', '')[:_MAX_VALUE]} {_ENTITY.sub(_character, href[1])}"
        reading = _FIELDS.get(tag) if opens else None
        if reading:
            values[reading] = ""
    if reading not in ("loc", "bare"):  # a cut inside the address leaves half of one
        yield from _record(values)


def _record(values: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    bare = values.get("bare", "").strip()
    if location := values.get("loc", "").strip() or (bare if bare.startswith(WEB_SCHEMES) else ""):
        yield location, values.get("lastmod", "").strip(), values.get("alternates", "")


def _character(entity: re.Match[str]) -> str:
    return unescape(entity[0])
