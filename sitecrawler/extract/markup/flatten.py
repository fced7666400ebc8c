"""Rewrites a page that would take too long to read as flat markup with the same text, links and metadata."""

from turbohtml import Token, TokenType, escape, tokenize

from sitecrawler.extract.text import LINE_ENDS

_KEPT = ("html", "title", "meta", "link", "base", "a", "area", "frame", "iframe")
_ATTRIBUTES = ("href", "src", "rel", "name", "property", "content", "http-equiv", "hreflang", "type", "lang")
_UNSEEN = ("script", "style", "noframes", "noembed")
_MAX_TEXTS_IN_LINK = 20  # an unclosed one would hold the rest of the page


def flatten(source: str) -> str:
    """Leave a line break for each block, and no element within another but in the head."""
    pieces, is_unseen, left_in_link = [], False, 0
    for token in tokenize(source):
        if token.type == TokenType.TEXT and not is_unseen:
            left_in_link -= 1
            pieces.append(escape(token.data or "") + ("</a>" if left_in_link == 0 else ""))
        elif token.type in (TokenType.START_TAG, TokenType.END_TAG):
            is_start = token.type == TokenType.START_TAG
            is_unseen = is_start and token.tag in _UNSEEN
            if token.tag in _KEPT:
                pieces.append(_start_tag(token) if is_start else f"</{token.tag}>")
                left_in_link = _MAX_TEXTS_IN_LINK if is_start and token.tag == "a" else left_in_link
            elif token.tag in LINE_ENDS:
                pieces.append(" " if token.tag in ("td", "th") else "<br>")
    return "".join(pieces)


def _start_tag(token: Token) -> str:
    attributes = "".join(f' {name}="{escape(value)}"' for name in _ATTRIBUTES if (value := token.attr(name)))
    return f"<{token.tag}{attributes}>"
