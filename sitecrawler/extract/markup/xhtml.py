"""Rewrites XHTML so that an HTML parser reads what its author meant."""

import re
from html import escape

from sitecrawler.extract.markup.tags import VOID, scan

# XML allows no "<" inside a tag, so a failed match never reads past the next one.
_XML_TOKEN = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)
      | <(?P<empty>[A-Za-z][^\s/<>]*+) (?:[^<>"'/]++|"[^<"]*+"|'[^<']*+')*+ />""",
    re.S | re.X,
)
# The names of tags.SWALLOWING, grouped by their first letters since every page is searched for them.
_SELF_CLOSED = re.compile(
    rb"<(?:s(?:cript|tyle)|t(?:itle|extarea|emplate)|iframe|no(?:script|frames|embed)|xmp)[^<>]*+(?<=/)>"
)


def xml_as_html(source: str) -> str:
    """For application/xhtml+xml, where any element may close itself and CDATA is text."""
    return _XML_TOKEN.sub(_as_html, source)


def _as_html(token: re.Match[str]) -> str:
    if token["cdata"] is not None:
        return escape(token["cdata"], quote=False)
    name = token["empty"]
    return f"{token[0][:-2]}></{name}>" if name and name.lower() not in VOID else token[0]


def has_self_closed_tag(body: bytes) -> bool:
    """Take a quick look for what `close_swallowing_tags` mends."""
    return _SELF_CLOSED.search(body) is not None


def close_swallowing_tags(source: str) -> str:
    """For text/html, where a browser ignores the slash of <script/> and loses what follows, even a noindex.

    We differ from it only there: <div/> and <a/> lose nothing, and pages rely on their staying open.
    """
    pieces, position = [], 0
    for tag in scan(source):
        if tag.is_empty:
            pieces.append(f"{source[position : tag.end - 2]}></{tag.name}>")
            position = tag.end
    return "".join(pieces) + source[position:]
