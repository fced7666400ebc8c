"""Drops a form's controls, and the boxes that are named as furniture and hold what such furniture holds."""

import re

from turbohtml import Element

from sitecrawler.extract.content.link_lists import drop_links, is_line_of_links, line_around
from sitecrawler.extract.content.measures import (
    are_documents,
    has_price,
    has_prose,
    holds_data,
    links_in,
    prose,
    size,
    size_of_links,
    weight,
)
from sitecrawler.extract.content.names import Kind, named_boxes
from sitecrawler.extract.content.outline import Outline
from sitecrawler.extract.text import MAIN

_COMMAND_SIZE = 30  # "Add to cart" or "Copy". A button that says more opens an answer
_OPENER = re.compile(r"accordion|collapsible|faq|question", re.I)
_PRODUCT_OPTION = re.compile(
    r"(?<!font.)(?<!page.)(?<![a-z])size|colou?r|variant|variation|attribute|classcategory", re.I
)
_SOLD_OUT = re.compile(r"sold ?out|out of stock|売り?切れ|品切れ|在庫(?:なし|切れ)|完売|受付終了", re.I)
_FIELDS = "textarea, input:is([type=text], [type=email], [type=search], [type=password], :not([type]))"
_SCRIPTED = "a:is([href='#'], [href^='javascript:'], [role=button])"
_OPENS_SOMETHING = "[aria-expanded], [aria-controls], [role=tab], textarea[readonly]"

_COOKIE = re.compile(r"cookie|クッキー", re.I)
_CONSENT = re.compile(
    r"\bus(?:e[sd]?|ing)\b|consent|accept|agree|privacy|polic|site|verwend|utili|使用|利用|同意", re.I
)
_ACCEPT = re.compile(
    r"\W*(?:i |ich )?(?:accept|agree|allow|ok|got it|underst|close|dismiss|akzept|verstanden|同意|承諾|閉じる)", re.I
)
_PARTS_OF_CONTENT = "article, main, [role=main], section, li, blockquote, figure, table, div:is(.post, .entry, .hentry)"
_BAR = ":is(body > *, [role]):not(:has(h1, h2))"
_WRAPPER_SHARE = 0.4  # a box with more of what the page says holds the content, whatever its name
_NEARLY_ALL = 0.95
_LONG_TEXT = 1000  # more prose than a menu's descriptions or a notice has
_LABEL_SIZE = 60


def drop_controls(page: Outline) -> None:
    """Drop buttons, lists of options, and the labels of fields to fill in."""
    for control in list(page.root.iter_elements(("button", "select", "textarea"))):
        if not _says_something(control) and not page.holds_title(control):
            page.drop(control)
    for link in page.root.select(_SCRIPTED):
        if 0 < size(link) <= _COMMAND_SIZE and is_line_of_links(line_around(link)) and not _says_something(link):
            page.drop(link)
    for form in page.root.select("[role=form]"):
        for label in form.select("label") if form.select_one(_FIELDS) else ():
            if not page.holds_title(label) and not has_price(label):
                page.drop(label)


def _says_something(control: Element) -> bool:
    """Whether it is a question that opens its answer, the label of a tab, or a product's options or stock."""
    if control.matches(_OPENS_SOMETHING) or control.closest("h1, h2, h3, h4, h5, h6, dt, summary"):
        return True
    names = f"{control.attr('class')} {control.attr('id')} {control.attr('name')}"
    text = control.text.strip()
    if control.tag == "button" and (size(control) > _COMMAND_SIZE or _OPENER.search(names)):
        return True
    if control.tag == "select" and _PRODUCT_OPTION.search(names):
        return True
    return text.endswith(("?", "？")) or has_price(control) or bool(_SOLD_OUT.search(text))


def drop_named(page: Outline) -> None:
    """Drop the named boxes that prove to be furniture. The others lose only their lists of links."""
    doubtful = []
    for box, kind in named_boxes(page.root):
        if kind <= Kind.REPLIES or not page.has(box):
            continue
        if page.holds_title(box):
            if kind not in (Kind.NAV, Kind.RELATED, Kind.FOOTER) or not _is_lesser_part(page, box):
                continue
            page.set_title(None)  # it was the site's name, at the top of a sidebar
        if _is_furniture(page, box, kind):
            page.drop(box)
        elif kind not in (Kind.HEADER, Kind.COOKIES, Kind.DIALOG):
            doubtful.append((box, kind))
    most = (size(page.root) - size_of_links(links_in(page.root))) * _WRAPPER_SHARE if doubtful else 0
    for box, kind in doubtful:
        if page.has(box) and _is_beside(page, box, most):
            drop_links(page, box, teasers=kind != Kind.SIDE)


def _is_lesser_part(page: Outline, box: Element) -> bool:
    return box.tag in ("aside", "nav", "footer") and prose(box) * 2 < prose(page.root)


def _is_beside(page: Outline, box: Element, most: float) -> bool:
    """Whether a box is too little of the page to be a wrapper of its content."""
    if not box.select_one("a, table") or (len(links_in(box)) == 1 and has_price(box)):  # a "recommended" plan
        return False
    if box.tag in ("aside", "nav"):
        return True
    if (main := box.closest(MAIN)) and size(box) * 2 > size(main) > _LONG_TEXT:
        return False
    if size(box) > _LONG_TEXT and size(box) > size(page.root) * _NEARLY_ALL:
        return False
    return weight(box) < most or _is_column_apart(page, box)


def _is_column_apart(page: Outline, box: Element) -> bool:
    """Whether the title has a text of its own outside this box, however short."""
    around = page.title.parent if page.title else None
    if page.title is None or not isinstance(around, Element) or around in box.ancestors:
        return False
    return around.tag != "header" and size(around) > size(page.title) and weight(box) < _LONG_TEXT * 3


def _is_furniture(page: Outline, box: Element, kind: Kind) -> bool:
    if kind in (Kind.SIDE, Kind.RELATED):  # such as a shop's filters
        is_form = box.select_one("input[type=checkbox]") is not None
        return is_form and not has_prose(box) and not box.select_one("img, table")
    if kind == Kind.MENU:
        return _is_menu(page, box)
    if kind in (Kind.COOKIES, Kind.DIALOG):
        is_notice = (kind == Kind.DIALOG and not box.closest(_PARTS_OF_CONTENT)) or _is_cookie_notice(box)
        return is_notice and (page.title is not None or not _swallows_the_content(page, box))
    if kind == Kind.COMMENT_FORM and not box.select_one(_FIELDS) and not box.matches("[role=form]"):
        return False
    if kind in (Kind.HEADER, Kind.FOOTER) and not _is_the_sites(page, box, kind):
        return False
    return not _swallows_the_content(page, box)


def _is_menu(page: Outline, box: Element) -> bool:
    """Whether it holds only links and labels."""
    links, whole = links_in(box), size(box)
    if whole > size_of_links(links) and (has_prose(box) or holds_data(box)):
        return False
    if are_documents(links) and page.follows_title(box):
        return False
    return bool(links) or (whole <= _LABEL_SIZE and not has_price(box) and not box.select_one("h1 ~ *, h2 ~ *, h3 ~ *"))


def _is_cookie_notice(box: Element) -> bool:
    """Whether it asks for consent, as opposed to a text on cookies. Its buttons have left gaps by now."""
    return bool(_COOKIE.search(box.text) and _CONSENT.search(box.text)) and (
        box.select_one("[role=button], button, input") is not None
        or any(_ACCEPT.match(link.text) for link in box.iter_elements("a"))
        or (not box.closest(_PARTS_OF_CONTENT) and box.matches(_BAR) and size(box) < _LONG_TEXT)
    )


def _is_the_sites(page: Outline, box: Element, kind: Kind) -> bool:
    """Whether a header or footer is the whole site's, and not that of a post, a card or a quotation."""
    parent = box.parent
    if not isinstance(parent, Element) or parent.closest(_PARTS_OF_CONTENT):
        return box.attr("role") in ("banner", "contentinfo") and kind == Kind.FOOTER
    if kind == Kind.HEADER:
        return not page.follows_title(box) if page.title else bool(links_in(box))
    # A card or a reply has a footer of its own: its box holds little of the page.
    return page.holds_title(parent) or size(parent) == size(box) or size(parent) * 2 > size(page.root)


def _swallows_the_content(page: Outline, box: Element) -> bool:
    """Whether it holds most of the page's prose, as an unclosed <nav> does."""
    return (
        size(box) > _LONG_TEXT
        and (own := weight(box)) > _LONG_TEXT
        and own * 2 > weight(page.root)
        and prose(box) > _LONG_TEXT
    )
