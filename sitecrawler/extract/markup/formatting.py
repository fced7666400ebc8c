"""A parser copies each formatting element that is left open into every block that follows (HTML §13.2.4.3)."""

import re

FORMATTING = frozenset(
    ("a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
)

_MAX_COPIED = 3_000_000  # bytes of tags. In the tree they take up to 50 times as much
_EQUAL_COPIES = 3  # the parser forgets any more that are alike
_NAMES = rb"a|b(?:ig)?|code|em|font|i|nobr|s(?:mall|trike|trong)?|tt|u"
_ATTRIBUTES = rb"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+"""
# Every page is searched, so other tags and the usual short links are passed over first.
_SHORT_LINK = rb'a(?: [a-z]{1,9}+="[^"]{0,150}+"){1,4}+>'
_START_TAG = re.compile(rb"<(?=[abcefinstuABCEFINSTU])(?!%s)((?i:%s)(?=[\s/>])%s)" % (_SHORT_LINK, _NAMES, _ATTRIBUTES))


def may_multiply(body: bytes, tags: int) -> bool:
    """Whether the copies could fill much memory, if none of these elements were closed."""
    if b"\0" in body or b"\x1b" in body:  # in UTF-16 and ISO-2022-JP the bytes don't show the tags
        return True
    longest_link = others = 0
    for tag in set(_START_TAG.findall(body)):
        if b"<" in tag and _START_TAG.search(tag):  # it may lie in a comment, and hide the start of a real one
            return True
        if tag[0] in b"aA":  # a link ends the one before it
            longest_link = max(longest_link, len(tag))
        else:
            others += _EQUAL_COPIES * (len(tag) + 2)
    return (longest_link + others) * tags > _MAX_COPIED
