"""The tags of a page as they are written, to mend XHTML and to answer what the tree can't."""

import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"}
_RAW_TEXT = ("script", "style", "title", "textarea", "iframe", "noframes", "noembed", "xmp")
SWALLOWING = (*_RAW_TEXT, "noscript", "template")  # left open, these take the rest of the page with them
_NEXT_TAG = {name: re.compile(rf"<(/?){name}[\s/>]", re.I) for name in SWALLOWING}
_END_TAG = {name: re.compile(rf"</{name}[\s/>]", re.I) for name in _RAW_TEXT}
# Once begun, each branch matches whatever follows, so nothing is read twice.
_TOKEN = re.compile(
    r"""<!(?=--).*?(?:--!?>|\Z)
      | <(/?)([a-z][^\s/>]*) (?: [^>=]+ | =\s*(?:"[^"]*"?|'[^']*'?)? )* >?""",
    re.I | re.S | re.X | re.A,
)
# XML allows no "<" inside a tag, so a failed match never reads past the next one.
_XML_TOKEN = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)
      | <(?P<empty>[A-Za-z][^\s/<>]*+) (?:[^<>"'/]++|"[^<"]*+"|'[^<']*+')*+ />""",
    re.S | re.X,
)
# The names of SWALLOWING, grouped by their first letters since every page is searched for them.
_SELF_CLOSED = re.compile(
    rb"<(?:s(?:cript|tyle)|t(?:itle|extarea|emplate)|iframe|no(?:script|frames|embed)|xmp)[^<>]*+(?<=/)>"
)


class _Tag(NamedTuple):
    name: str
    is_end: bool
    is_empty: bool  # one of SWALLOWING, written as <name/> and with no end tag of its own
    start: int  # offsets in the source
    end: int


def _scan(source: str) -> Iterator[_Tag]:
    """Yield the tags, passing over comments, attribute values and the text of scripts and their like."""
    position = 0
    while token := _TOKEN.search(source, position):
        position = token.end()
        if not token[2]:
            continue
        name, is_end = token[2].lower(), bool(token[1])
        is_empty = False
        if name in _NEXT_TAG and not is_end and token[0].endswith("/>"):
            following = _NEXT_TAG[name].search(source, position)
            is_empty = not (following and following[1])
        yield _Tag(name, is_end, is_empty, token.start(), position)
        if name in _END_TAG and not is_end and not is_empty:
            end_tag = _END_TAG[name].search(source, position)
            position = end_tag.start() if end_tag else len(source)


def written_head(source: str) -> str:
    """Return the source up to </head> or <body>, or nothing if it has neither."""
    ends = (tag.end for tag in _scan(source) if tag.name == ("head" if tag.is_end else "body"))
    return source[: next(ends, 0)]


def xml_as_html(source: str) -> str:
    """Rewrite application/xhtml+xml as HTML, since there any element may close itself and CDATA is text."""
    return _XML_TOKEN.sub(_as_html, source)


def _as_html(token: re.Match[str]) -> str:
    if token["cdata"] is not None:
        return escape(token["cdata"], quote=False)
    name = token["empty"]
    return f"{token[0][:-2]}></{name}>" if name and name.lower() not in _VOID else token[0]


def has_self_closed_tag(body: bytes) -> bool:
    """Take a quick look for what `close_swallowing_tags` mends."""
    return _SELF_CLOSED.search(body) is not None


def close_swallowing_tags(source: str) -> str:
    """Close <script/> and its like in text/html, where a browser would lose what follows, even a noindex.

    We differ from it only there: <div/> and <a/> lose nothing, and pages rely on their staying open.
    """
    pieces, position = [], 0
    for tag in _scan(source):
        if tag.is_empty:
            pieces.append(f"{source[position : tag.end - 2]}></{tag.name}>")
            position = tag.end
    return "".join(pieces) + source[position:]
