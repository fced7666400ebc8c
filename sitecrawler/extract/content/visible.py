"""Leaves in the tree what a visitor can read."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from sitecrawler.extract.text import HEADINGS, UNSEEN, tag_ids

MAX_HEADING_NODES = 50  # an unclosed heading holds the rest of the page, and perhaps more such headings
_MAX_FALLBACKS = 10  # looked at. The rest are those of images
_NOTICE_SIZE = 400  # a plea to turn scripts on is shorter

_NOSCRIPT, _CODE = tag_ids("noscript"), tag_ids("pre")
_FOLDED = re.compile(r"accordion|collaps|answer|faq|panel|\btabs?(?:\b|_)", re.I)
_QUESTION = re.compile(r"accordion|faq|\bqa\b", re.I)
_LINE_NUMBERS = "span.linenos, span.lineno, pre span.ln"  # as Pygments and Chroma write them
_EDIT_LINK = re.compile(r"\[ ?(?:edit|編集) ?\]", re.I)


def remove_unseen(body: LexborNode, elements: list[LexborNode]) -> None:
    hidden = [node for node in body.css("[hidden]") if node.tag != "body"]
    if hidden:
        controls = (node.attributes["aria-controls"] or "" for node in body.css("[aria-controls]"))
        controlled = set(" ".join(controls).split())
        hidden = [node for node in hidden if not _is_folded(node, controlled)]
    headings, fallbacks, has_code = [], [], False
    for node in elements:
        tag = node.tag_id
        if tag in _NOSCRIPT:
            fallbacks.append(node)
        elif tag in UNSEEN:
            node.decompose(recursive=False)
        elif tag in HEADINGS:
            headings.append(node)
        elif tag in _CODE:
            has_code = True
    for node in hidden + body.css(".mw-editsection") + (body.css(_LINE_NUMBERS) if has_code else []):
        node.decompose(recursive=False)
    shown = _whole_page_fallback(body, fallbacks)
    for node in fallbacks:
        if node is not shown:
            node.decompose(recursive=False)
    for node in headings:
        _tidy_heading(node)


def _whole_page_fallback(body: LexborNode, fallbacks: list[LexborNode]) -> LexborNode | None:
    """Some applications send an empty shell, with the content in <noscript> for those who run no scripts."""
    for node in fallbacks[:_MAX_FALLBACKS]:
        size = _letter_count(node)
        if size > _NOTICE_SIZE and size * 2 > _letter_count(body):
            return node
    return None


def _letter_count(node: LexborNode) -> int:
    return sum(map(len, node.text_lexbor().split()))


def _is_folded(node: LexborNode, controlled: set[str]) -> bool:
    """Hidden only until the visitor opens it: an answer, an accordion's panel or a tab."""
    attributes = node.attributes
    return (
        (attributes.get("hidden") or "").lower() == "until-found"
        or attributes.get("role") in ("tabpanel", "region")
        or attributes.get("id") in controlled
        or node.tag == "dd"
        or bool(_FOLDED.search(attributes.get("class") or ""))
        or (node.parent is not None and bool(_QUESTION.search(node.parent.attributes.get("class") or "")))
    )


def _tidy_heading(heading: LexborNode) -> None:
    """Drops its "[edit]" link, and spells out a heading that is only an image."""
    nodes = list(islice(heading.traverse(include_text=True), MAX_HEADING_NODES))
    if len(nodes) == MAX_HEADING_NODES:
        return
    text = heading.text_lexbor()
    if not text.strip():
        for node in nodes:
            if node.tag == "img" and (alt := node.attributes.get("alt")):
                node.insert_before(f" {alt} ")
    elif _EDIT_LINK.search(text):
        for node in nodes[1:]:
            if node.is_element_node and _EDIT_LINK.fullmatch(node.text_lexbor().strip()):
                node.decompose(recursive=False)
