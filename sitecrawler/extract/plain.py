"""Markdown that renders as the text it was made from."""

import re

_INLINE_MARK = re.compile(r"[\\`*\[\]~|]|<(?! )|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARK = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[#>+=-]|:-))", re.MULTILINE)


def plain_markdown(text: str) -> str:
    """Return Markdown with the same lines and words, in which a blank line ends a paragraph."""
    return paragraphs(escape(text))


def escape(text: str) -> str:
    """Escape what would be markup within a line."""
    return _INLINE_MARK.sub(lambda mark: "\\" + mark[0], text)


def paragraphs(escaped: str) -> str:
    """Turn lines of inline Markdown into paragraphs, none of which reads as another kind of block."""
    text = "\n".join(" ".join(line.split()) for line in escaped.splitlines()).strip()
    text = _BLOCK_MARK.sub(lambda mark: mark[0] + "\\", text)
    return "\n\n".join(paragraph.replace("\n", "  \n") for paragraph in re.split("\n\n+", text))
