"""A parser copies each formatting element that is left open into every block that follows (HTML §13.2.4.3)."""

import re

from sitecrawler.units import MB

FORMATTING = frozenset(
    ("a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
)

_MAX_MEMORY = 200 * MB
_NODE = 200  # about the bytes that an element or an attribute takes in the tree
_DENSEST = _NODE // 3  # bytes of tree for a byte of markup, since few attributes can have one-letter names
_EQUAL_COPIES = 3  # the parser forgets any more that are alike
# Every page is searched, so what can't add up to much is passed over: tags without attributes, and the usual links.
_USUAL_LINK = rb'(?: [a-z-]{1,30}+="[^"]{0,300}+"){1,8}+>'
_NAMES = rb"a(?!%s)|b(?:ig|)|code|em|font|i|nobr|s(?:mall|trike|trong|)|tt|u" % _USUAL_LINK
_ATTRIBUTES = rb"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+"""
_START_TAG = re.compile(rb"<(?=[abcefinstuABCEFINSTU])(?i:%s)[\s/]%s" % (_NAMES, _ATTRIBUTES))
_ATTRIBUTE = re.compile(rb"""[^\s/][^\s/=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?""")


def may_multiply(body: bytes, tags: int) -> bool:
    """Whether the copies could fill much memory, if no such element were closed and each tag began a block."""
    if len(body) * _DENSEST * tags <= _MAX_MEMORY:
        return False
    if b"\0" in body or b"\x1b" in body:  # in UTF-16 and ISO-2022-JP the bytes don't show the tags
        return True
    found = set(_START_TAG.findall(body))
    joined = b"".join(found)
    if joined.count(b"<") > len(found) and any(_START_TAG.search(tag, 1) for tag in found):
        return True  # one may lie in a comment, and hide the start of a real one
    room = _MAX_MEMORY / tags
    return len(joined) * _EQUAL_COPIES * _DENSEST > room and _size_in_tree(found) > room


def _size_in_tree(start_tags: set[bytes]) -> int:
    largest_link = others = 0
    for tag in start_tags:
        size = len(tag) + _NODE * len(_ATTRIBUTE.findall(tag))
        if tag.startswith((b"<a", b"<A")):  # a link ends the one before it
            largest_link = max(largest_link, size)
        else:
            others += size * _EQUAL_COPIES
    return largest_link + others
