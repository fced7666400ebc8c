"""How much of a box is links, labels and prose."""

import re
from collections.abc import Iterator
from typing import cast

from turbohtml import Element, Node, XPath

_PLAIN_TEXTS = XPath(".//text()[normalize-space()][not(ancestor::a)]")
_LONG_TEXT = 100  # bytes, in which a Japanese letter weighs three Latin ones. Labels, dates and menu items are shorter
_SENTENCE_END = re.compile(r"[。！？．]|[.!?](?:(?<=[^\W\d]{3}.)|(?<=[)\"”].))[\"”)]?(?:$| [^\W\d])|^\.$")
_ENDS_IN_A_NUMBER = re.compile(r"[^\W\d]{2} [^\W\d]+ \S*\d[.!?]$")
_BESIDE_A_LINK = 10  # letters of a date or a count

_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|csv|zip)$", re.I)
_PRICE = re.compile(r"[$€£¥￥] ?\d|\d ?[円€]")
_DAYS = frozenset(map(str, range(1, 29)))  # that every month has
_CALENDAR_CELLS = 63  # six weeks, the month, the days' names and the links to other months


def size(node: Node) -> int:
    """Count its letters, less the white space."""
    return _letters(node.text)


def _letters(text: str) -> int:
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")


def links_in(box: Element) -> list[Element]:
    """List its links. In a tidied tree, every <a> is one."""
    return list(box.iter_elements("a", include_self=True))


def size_of_links(links: list[Element]) -> int:
    return _letters("".join([link.text for link in links]))


def is_links(box: Element) -> bool:
    return size_of_links(links_in(box)) * 2 > size(box)


def has_prose(box: Element) -> bool:
    """Whether it has a sentence or a long line outside its links."""
    return any(_sentences(box))


def prose(box: Element) -> int:
    """Count the letters of such sentences and lines."""
    return sum(map(len, _sentences(box)))


def _sentences(box: Element) -> Iterator[str]:
    for written in cast(list[str], _PLAIN_TEXTS(box)):
        text = " ".join(written.split())
        if len(text.encode()) >= _LONG_TEXT or _SENTENCE_END.search(text) or _ENDS_IN_A_NUMBER.search(text):
            yield text


def weight(box: Element) -> int:
    """Estimate how much a box says. It does not grow with a list of links, or with their dates and counts."""
    links = links_in(box)
    return max(size(box) - size_of_links(links) - _BESIDE_A_LINK * len(links), 0)


def leads_to_document(link: Element) -> bool:
    return bool(_DOCUMENT.search(link.attr("href") or ""))


def are_documents(links: list[Element]) -> bool:
    """Whether they lead to files, such as the forms that go with a notice. The first and the last tell."""
    return bool(links) and leads_to_document(links[0]) and leads_to_document(links[-1])


def has_price(box: Element) -> bool:
    return bool(_PRICE.search(box.text))


def is_calendar(table: Element) -> bool:
    cells = list(table.iter_elements(("td", "th")))
    return len(_DAYS) <= len(cells) <= _CALENDAR_CELLS and _DAYS.issubset(cell.text.strip() for cell in cells)


def holds_data(box: Element) -> bool:
    """Whether it holds code or a table without links, neither of which furniture has."""
    found = box.iter_elements(("pre", "table"), include_self=True)
    return any(one.tag == "pre" or not (one.select_one("a") or is_calendar(one)) for one in found)
