"""Text as a reader sees it: a line for each block, single spaces within it."""

from selectolax.lexbor import LexborHTMLParser

_MAX_ONE_LINE = 2000
_UNSEEN = "script,style,noscript,template,iframe,noframes,noembed,title,rt,rp,[hidden]"
_CELLS = "td,th,option,button"
_BLOCKS = (
    "p,div,li,tr,br,dt,dd,h1,h2,h3,h4,h5,h6,pre,blockquote,table,caption,ul,ol,dl,hr,section,article,aside,"
    "header,footer,nav,main,form,fieldset,legend,figure,figcaption,address,details,summary,center"
)
_BREAK = "\0"  # the parser lets none through from the page itself


def one_line(text: str | None) -> str | None:
    return " ".join((text or "").split())[:_MAX_ONE_LINE] or None


def tidy_lines(lines: list[str]) -> str:
    return "\n".join(filter(None, map(" ".join, map(str.split, lines))))


def visible_text(tree: LexborHTMLParser) -> str:
    """Inline markup adds no space, so <b>設</b>定 stays one word. Changes the tree."""
    body = tree.body
    if body is None:
        return ""
    for node in body.css(_UNSEEN):
        if node.tag != "body":
            node.decompose(recursive=False)
    for node in body.css(_CELLS):
        node.insert_before(" ")
    for node in body.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    return tidy_lines(body.text_lexbor().split(_BREAK))
