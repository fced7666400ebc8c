"""Leaves in the tree what a visitor can read, in a form that keeps its words apart."""

import re

from turbohtml import Element, Text

from sitecrawler.extract.content.code import tidy_code
from sitecrawler.extract.content.formulas import spell_formulas
from sitecrawler.extract.content.measures import size
from sitecrawler.extract.content.tables import tidy_tables
from sitecrawler.extract.text import BLOCKS, HEADINGS, set_apart

_UNSEEN = ("script", "style", "iframe", "noframes", "noembed", "title", "desc", "rt", "rp", "datalist")
_NOTICE_SIZE = 400  # a plea to turn scripts on is shorter
_FOLDED = re.compile(r"accordion|collaps|answer|faq|panel|\btabs?(?:\b|_)", re.I)
_QUESTION = re.compile(r"accordion|faq|\bqa\b", re.I)

# Blocks that the library's writers take for inline elements.
_OTHER_BLOCKS = ("fieldset", "legend", "dialog", "hgroup", "search", "dir", "center", "form")
_ROLES = ("dialog", "form", "search")  # which keep their meaning as a role
_CONTROLS = ("label", "button", "select", "option", "textarea", "text")  # the last is SVG's
_STRUCK_OUT = ("del", "s", "strike")  # such as an old price, which is no part of the new one
_NEIGHBOURS = "a + a, span + span[class], span + span > a:first-child, a + span[class], span[class] + a, time + *"
_NEW_WORD = re.compile(r"[a-z][A-Z\d]|\d[A-Z\d]")  # across the edge between two spans

_PERMALINK_SIGNS = frozenset(("¶", "#", "§", "🔗", "⚓", "⚓︎", "†", "\u200b", "\uf0c1"))  # the last is an icon font's
_EDIT_LINK = re.compile(r"\[ ?(?:edit|編集) ?\]", re.I)
_MAX_HEADING = 1000  # an unclosed heading holds the rest of the page


def tidy(body: Element) -> None:
    """Take out what is not shown, and spell out what only the layout tells a visitor."""
    for unseen in list(body.iter_elements(_UNSEEN)):
        unseen.extract()
    body.remove("span.mw-editsection")
    _remove_hidden(body)
    _remove_fallbacks(body)
    tidy_code(body)
    tidy_tables(body)
    for block in body.iter_elements(_OTHER_BLOCKS):
        if block.tag in _ROLES:
            block.attrs.setdefault("role", block.tag)
        block.tag = "div"
    for anchor in body.select("a:not([href])"):
        anchor.tag = "span"
    for link in body.select("a[href*='#']"):
        if link.text.strip() in _PERMALINK_SIGNS:
            link.clear()
    for heading in body.iter_elements(HEADINGS):
        _tidy_heading(heading)
    spell_formulas(body)
    _separate_labels(body)


def _remove_hidden(body: Element) -> None:
    if hidden := body.select("[hidden]"):
        controlled = {
            id for node in body.select("[aria-controls]") for id in (node.attr("aria-controls") or "").split()
        }
        for node in hidden:
            if not _is_folded(node, controlled):
                node.extract()


def _is_folded(node: Element, controlled: set[str]) -> bool:
    """Whether it is hidden only until the visitor opens it: an answer, an accordion's panel or a tab."""
    parent = node.parent
    return (
        node.matches("[hidden=until-found i], [role=tabpanel], [role=region], dd")
        or node.attr("id") in controlled
        or bool(_FOLDED.search(node.attr("class") or ""))
        or (isinstance(parent, Element) and bool(_QUESTION.search(parent.attr("class") or "")))
    )


def _remove_fallbacks(body: Element) -> None:
    """Remove each <noscript>, unless it holds the content of an application that sends an empty shell."""
    fallbacks = list(body.iter_elements("noscript"))
    largest = max(fallbacks, key=size, default=None)
    if largest and size(largest) > _NOTICE_SIZE and size(largest) * 2 > size(body):
        largest.tag = "div"
    if largest:
        body.remove("noscript")


def _tidy_heading(heading: Element) -> None:
    """Drop its "[edit]" link, spell out one that is only an image, and make it one line."""
    text = heading.text
    if len(text) > _MAX_HEADING and size(heading) > _MAX_HEADING:
        heading.tag = "div"
    elif not text.strip():
        for image in heading.select("img[alt]"):
            image.replace_with(Text(f" {image.attr('alt')} "))
    elif _EDIT_LINK.search(text):
        for node in heading.select("*"):
            if _EDIT_LINK.fullmatch(node.text.strip()):
                node.extract()
    for line_break in heading.iter_elements("br"):
        line_break.replace_with(Text(" "))
    for block in list(heading.iter_elements(BLOCKS)) if heading.tag in HEADINGS else ():
        set_apart(block)


def _separate_labels(body: Element) -> None:
    """Put spaces where only a style sets neighbours apart."""
    for control in body.iter_elements(_CONTROLS):
        set_apart(control)
    for struck in body.iter_elements(_STRUCK_OUT):
        if (after := struck.next_sibling) is not None and after.text[:1].strip(" .,;:!?)。、"):
            struck.insert_after(Text(" "))
    for element in body.select(_NEIGHBOURS):
        before = element.previous_sibling
        if before is None and element.parent:
            before = element.parent.previous_sibling
        if isinstance(before, Element) and _are_apart(before, element) and not element.closest("pre, code"):
            element.insert_before(Text(" "))


def _are_apart(before: Element, after: Element) -> bool:
    if after.tag == "a" and (link := before if before.tag == "a" else before.select_one("a:last-child")):
        return link.attr("href") != after.attr("href")
    left, right = before.text, after.text
    return len(left) > 1 and len(right) > 1 and bool(_NEW_WORD.fullmatch(left[-1] + right[0]))
