"""The tags of a page as they are written, for the few questions that its tree can't answer."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

MAX_NESTING = 10_000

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
_CONTAINERS = ("div", "ul", "ol", "dl", "section", "blockquote")
_CLOSERS = ("li", "dd", "td", "th", "tr", "table", "article", "noscript", "template")  # end what was left open inside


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


def is_too_deep(body: bytes) -> bool:
    """A quick look for the usual runaway nesting, which takes the parser quadratic time."""
    if body.count(b"<") <= MAX_NESTING:
        return False
    unclosed = (body.count(f"<{name}".encode()) - body.count(f"</{name}".encode()) for name in _CONTAINERS)
    # Counting also sees the markup in scripts, whose end tags are often escaped. So it can only clear a page.
    return max(unclosed) > MAX_NESTING and _nests_too_deep(body.decode("latin-1"))


def _nests_too_deep(source: str) -> bool:
    stack: list[str] = []
    open_now: Counter[str] = Counter()
    for tag in scan(source):
        if tag.is_end:
            while open_now[tag.name]:
                closed = stack.pop()
                open_now[closed] -= 1
                if closed == tag.name:
                    break
        elif tag.name in _CONTAINERS or tag.name in _CLOSERS:
            stack.append(tag.name)
            open_now[tag.name] += 1
            if open_now[tag.name] > MAX_NESTING and tag.name in _CONTAINERS:
                return True
    return False
