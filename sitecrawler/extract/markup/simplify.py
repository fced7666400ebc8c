"""Rewrites markup that would take a parser too long into shallow markup with the same text and links."""

import re
from collections import Counter

from sitecrawler.extract.markup.formatting import FORMATTING
from sitecrawler.extract.markup.tags import RAW_TEXT, VOID, Tag, scan
from sitecrawler.extract.text import BLOCKS, CELLS

MAX_DEPTH = 100
_MAX_ATTRIBUTES = 40
_MAX_TAGS_IN_LINK = 20  # the parser copies an open link into each block that follows
_ATTRIBUTES = re.compile(
    rf"""<[^\s/>]++(?:[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?){{0,{_MAX_ATTRIBUTES}}}+""",
    re.A,
)
_CHILDLESS = {*VOID, *RAW_TEXT, "frame"}
_ONCE = ("html", "head", "body")  # the parser adds a second one's attributes to the first
_STAND_INS = dict.fromkeys(BLOCKS.values(), "<br>") | dict.fromkeys([*CELLS.values(), "option"], " ")


def simplify(source: str) -> str:
    """Bold, fonts and their like are left out. So are elements below MAX_DEPTH, though not what they hold."""
    rewriter, pieces, position = _Rewriter(), [], 0
    for tag in scan(source):
        text = source[position : tag.start]
        pieces.append(text[:-1] + "&lt;" if text.endswith("<") else text)  # it must not join what follows
        pieces.append(rewriter.rewrite(tag, source))
        position = tag.end
    return "".join(pieces) + source[position:]


class _Rewriter:
    def __init__(self) -> None:
        self._stack: list[str] = []
        self._open: Counter[str] = Counter()
        self._seen: set[str] = set()
        self._left_in_link = 0

    def rewrite(self, tag: Tag, source: str) -> str:
        if tag.name == "a":
            was_open, self._left_in_link = self._left_in_link, 0 if tag.is_end else _MAX_TAGS_IN_LINK
            return ("</a>" if was_open else "") + ("" if tag.is_end else _trimmed(tag, source))
        if tag.name in FORMATTING:
            return ""
        if tag.name in _CHILDLESS:
            return f"</{tag.name}>" if tag.is_end else _trimmed(tag, source)
        markup = self._end(tag.name) if tag.is_end else self._start(tag, source)
        if self._left_in_link:
            self._left_in_link -= 1
            return markup if self._left_in_link else "</a>" + markup
        return markup

    def _start(self, tag: Tag, source: str) -> str:
        if tag.name in _ONCE:
            if tag.name in self._seen:
                return ""
            self._seen.add(tag.name)
        self._stack.append(tag.name)
        self._open[tag.name] += 1
        return _trimmed(tag, source) if len(self._stack) <= MAX_DEPTH else _STAND_INS.get(tag.name, "")

    def _end(self, name: str) -> str:
        """It also ends what was left open inside it."""
        if not self._open[name]:
            return "<br>" if name == "p" else ""
        ends, closed = [], None
        while closed != name:
            closed = self._stack.pop()
            self._open[closed] -= 1
            if len(self._stack) < MAX_DEPTH:
                ends.append(f"</{closed}>")
        return "".join(ends) or _STAND_INS.get(name, "")


def _trimmed(tag: Tag, source: str) -> str:
    """The parser compares each attribute with all those before it."""
    kept = _ATTRIBUTES.match(source, tag.start, tag.end)
    assert kept
    return kept[0] + (" />" if source.endswith("/>", kept.end(), tag.end) else ">")
