"""How much of a box is links, labels and prose."""

import re
from typing import cast

from turbohtml import Element, Node, XPath

_SIZE = XPath("string-length(normalize-space())")
_PLAIN_TEXTS = XPath(".//text()[not(ancestor::a[@href])][normalize-space()]")
_LONG_TEXT = 100  # bytes, in which a Japanese letter weighs three Latin ones. Labels, dates and menu items are shorter
_SENTENCE_END = re.compile(r"[。！？．]|(?:\w{3}|[)\"”])[.!?][\"”)]?(?:$| [^\W\d])|^\.$")
_LABEL_WEIGHT = 0.3  # text that is no sentence may be a price or a table's cell, but more often is furniture
_FEW_LINKS = 0.15

_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|csv|zip)$", re.I)
_PRICE = re.compile(r"[$€£¥￥] ?\d|\d ?[円€]")
_DAYS = frozenset(map(str, range(1, 29)))  # that every month has
_CALENDAR_CELLS = 63  # six weeks, the month, the days' names and the links to other months


def size(node: Node) -> int:
    """Count its letters, with one space between words."""
    return int(cast(float, _SIZE(node)))


def links_in(box: Element) -> list[Element]:
    return [link for link in box.iter_elements("a", include_self=True) if link.attr("href") is not None]


def link_size(box: Element) -> int:
    return sum(map(size, links_in(box)))


def is_links(box: Element) -> bool:
    return link_size(box) * 2 > size(box)


def prose(box: Element) -> int:
    """Count the letters outside links that are in sentences or in long lines."""
    texts = (" ".join(text.split()) for text in cast(list[str], _PLAIN_TEXTS(box)))
    return sum(len(text) for text in texts if len(text.encode()) >= _LONG_TEXT or _SENTENCE_END.search(text))


def weight(box: Element) -> float:
    """Estimate how much a box says. It stays the same when a list of links grows, with its dates and counts."""
    whole, linked = size(box), link_size(box)
    if linked <= whole * _FEW_LINKS:
        return whole - linked
    sentences = prose(box)
    return sentences if linked * 3 > whole else sentences + (whole - linked - sentences) * _LABEL_WEIGHT


def leads_to_document(link: Element) -> bool:
    return bool(_DOCUMENT.search(link.attr("href") or ""))


def is_documents(box: Element) -> bool:
    """Whether most of its links are to files, such as the forms that go with a notice."""
    links = links_in(box)
    return sum(map(leads_to_document, links)) * 2 > len(links)


def has_price(box: Element) -> bool:
    return bool(_PRICE.search(box.text))


def is_calendar(table: Element) -> bool:
    cells = list(table.iter_elements(("td", "th")))
    return len(_DAYS) <= len(cells) <= _CALENDAR_CELLS and _DAYS.issubset(cell.text.strip() for cell in cells)


def holds_data(box: Element) -> bool:
    """Whether it holds code or a table of data, neither of which furniture has."""
    found = box.iter_elements(("pre", "table"), include_self=True)
    return any(one.tag == "pre" or not (is_links(one) or is_calendar(one)) for one in found)
