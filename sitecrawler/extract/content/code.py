"""Leaves each block of code as its lines, without their numbers."""

import re

from turbohtml import Element, Text

from sitecrawler.extract.content.measures import size
from sitecrawler.extract.text import LINE_ENDS, set_apart

# As Pygments, Chroma, Rouge, highlight.js, Hexo, cgit and GitHub name them.
_NUMBERED = (
    ":is([class*=lineno], [class*=line-num i], [class*=linenum i], [class*=gutter],"
    " .ln, .lnt, .blob-num, .hljs-ln-numbers)"
)
_NUMBERS = re.compile(r"[\s:|]*\d[\d\s:|]*")
_EDGE = "\0"  # of a block within code. The parser lets no NUL through from the page itself
_EDGES = re.compile(r"\n?\0[\0\s]*?\0\n?(?!\0)|\n?\0\n?")


def tidy_code(body: Element) -> None:
    for old in body.iter_elements(("xmp", "listing", "plaintext")):
        old.tag = "pre"
    for code in [code for code in body.iter_elements("pre") if not (code.parent and code.parent.closest("pre"))]:
        for element in code.select(_NUMBERED):
            if _NUMBERS.fullmatch(element.text) and size(element) < size(code):
                element.extract()
        if code.select_one("br, div, p, li, tr, pre"):
            _flatten(code)
    for cell in body.select(f"td:first-child:has(+ td pre), :is(td, th){_NUMBERED}"):
        row = cell.parent
        is_named = cell.matches(_NUMBERED) and row and row.select_one("pre, code, [class*=code]")
        if _NUMBERS.fullmatch(cell.text) and (is_named or _counts_up(cell.text.split())):
            cell.extract()


def _counts_up(words: list[str]) -> bool:
    is_first = len(words) > 1 and words[0].isascii() and words[0].isdigit() and len(words[0]) < 9
    return is_first and words == [str(int(words[0]) + step) for step in range(len(words))]


def _flatten(code: Element) -> None:
    """Replace its breaks and blocks with line ends. Highlighters wrap each line, which may have a line end too."""
    for element in list(code.iter_elements(LINE_ENDS)):
        if element.tag == "br":
            element.replace_with(Text("\n"))
        else:
            set_apart(element, _EDGE)
    holder = code.select_one(":scope > code:only-child") or code  # its class may name the language
    text = _EDGES.sub("\n", code.text).replace(_EDGE, "").strip("\n")
    holder.text = text
    if holder != code:
        holder.extract()
        code.clear()
        code.append(holder)
