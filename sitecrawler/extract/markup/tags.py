"""The tags of a page as they are written, for the few questions that its tree can't answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr"}
RAW_TEXT = ("script", "style", "title", "textarea", "iframe", "noframes", "noembed", "xmp")
SWALLOWING = (*RAW_TEXT, "noscript", "template")  # left open, these take the rest of the page with them
_NEXT_TAG = {name: re.compile(rf"<(/?){name}[\s/>]", re.I) for name in SWALLOWING}
_END_TAG = {name: re.compile(rf"</{name}[\s/>]", re.I) for name in RAW_TEXT}
# Once begun, each branch matches whatever follows, so nothing is read twice.
_TOKEN = re.compile(
    r"""<!(?=--).*?(?:--!?>|\Z)
      | <(/?)([a-z][^\s/>]*) (?: [^>=]+ | =\s*(?:"[^"]*"?|'[^']*'?)? )* >?""",
    re.I | re.S | re.X | re.A,
)


class Tag(NamedTuple):
    name: str
    is_end: bool
    is_empty: bool  # one of SWALLOWING, written as <name/> and with no end tag of its own
    start: int  # offsets in the source
    end: int


def scan(source: str) -> Iterator[Tag]:
    """Passes over comments, attribute values and the text of scripts and their like."""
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
        yield Tag(name, is_end, is_empty, token.start(), position)
        if name in _END_TAG and not is_end and not is_empty:
            end_tag = _END_TAG[name].search(source, position)
            position = end_tag.start() if end_tag else len(source)


def written_head(source: str) -> str:
    """The source up to </head> or <body>, or nothing if it has neither."""
    ends = (tag.end for tag in scan(source) if tag.name == ("head" if tag.is_end else "body"))
    return source[: next(ends, 0)]
