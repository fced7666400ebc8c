"""Drops the lists of links from a box that lies beside the content. Its prose stays."""

import re

from turbohtml import Element, Node, Text

from sitecrawler.extract.content.measures import are_documents, has_prose, is_calendar, links_in, size, size_of_links
from sitecrawler.extract.content.names import Kind, kind_of
from sitecrawler.extract.content.outline import Outline
from sitecrawler.extract.text import LINE_ENDS, holds_any

_LABEL_SIZE = 50  # a date, a byline or a category beside a link, or the heading of a list
_COUNT_SIZE = 12  # a date or a count alone
_EXCERPT_SIZE = 600
_TITLE_SIZE = 20  # bytes. A name is shorter
_LINKS_IN_A_TEASER = 12
_MAX_DEPTH = 100
_REPLY = re.compile(r"\s*(?:re|aw|返信) ?(?:\[\d+\]|\^\d+)?[:：]", re.I)
_CONTACT = re.compile(r"(?:電話|tel\b|phone|fax)\D{0,6}\d{2}", re.I)


def drop_links(page: Outline, box: Element, teasers: bool = True) -> None:
    """Drop a box's lists of links with their labels. With `teasers`, an excerpt goes with the link that heads it."""
    if _sift(page, box, teasers, 0):
        page.drop(box)


def _sift(page: Outline, box: Element, teasers: bool, depth: int) -> bool:
    """Drop the lists within a box, or return True if all of it is one."""
    links, tag = links_in(box), box.tag
    if tag == "table" and is_calendar(box):
        return True
    if (not links and not box.select_one("table")) or (tag == "table" and box.select_one("th")):
        return False
    if depth == _MAX_DEPTH or tag == "pre" or page.holds_title(box) or kind_of(box) == Kind.REPLIES:
        return False
    if are_documents(links) and page.follows_title(box):
        return False
    linked = size_of_links(links)
    plain = size(box) - linked
    if not plain or (teasers and plain <= _EXCERPT_SIZE and _is_teaser(page, box, links)):
        return bool(links)
    is_list = tag in ("ul", "ol") and plain <= _COUNT_SIZE * len(links)
    if is_list and not has_prose(box):
        return True
    if tag == "table" or not any(map(breaks_a_line, box)):
        return bool(links) and plain <= max(_LABEL_SIZE, linked * 2) and not has_prose(box)

    lines: list[list[Node]] = [[]]
    gone: list[list[Node]] = []
    for child in box:
        if not breaks_a_line(child):
            lines[-1].append(child)
            continue
        lines.append([])
        if isinstance(child, Element) and _sift(page, child, teasers, depth + 1):
            gone.append([child])
    gone += filter(is_line_of_links, lines)
    for part in gone:
        for node in part:
            page.drop(node)
    if box.select_one("p") and any((link.attr("href") or "").startswith("#") for link in links):
        return False  # a reply, however short, under its permalink
    # What is left may be only the labels of what went.
    is_short = bool(gone) and size(box) <= _LABEL_SIZE * len(gone)
    return is_short and not (has_prose(box) or box.select_one("table, pre") or _CONTACT.search(box.text))


def _is_teaser(page: Outline, box: Element, links: list[Element]) -> bool:
    """Whether the box opens with the linked title of another page, and says only a little about it."""
    if len(links) > _LINKS_IN_A_TEASER or _CONTACT.search(box.text):  # an office, under the link to its page
        return False
    title = next((link for link in links if _is_a_title(page, link)), None)
    if title is None or ((item := title.closest("li")) and box in item.ancestors):
        return False  # an item of a list heads no more than that item
    before = " ".join(box.text.split()).partition(" ".join(title.text.split()))[0]
    return len(before) <= _LABEL_SIZE


def _is_a_title(page: Outline, link: Element) -> bool:
    """Whether a link to another page is a heading, or a long line by itself."""
    href, parent = link.attr("href") or "", link.parent
    if not href or "#" in href or page.url.endswith(href) or not isinstance(parent, Element) or not size(link):
        return False
    if _REPLY.match(link.text) and not link.closest("aside"):  # each post of a thread has an address of its own
        return False
    if link.select_one("h1, h2, h3, h4, h5, h6"):
        return True
    if heading := link.closest("h1, h2, h3, h4, h5, h6"):
        return size(heading) == size(link)
    return len(link.text.strip().encode()) >= _TITLE_SIZE and not any(
        isinstance(node, Text) and node.data.strip() for node in line_around(link)
    )


def is_line_of_links(line: list[Node]) -> bool:
    """Whether a line that has no block of its own holds only links and their labels."""
    elements = [node for node in line if isinstance(node, Element)]
    if not (links := [link for element in elements for link in links_in(element)]):
        return False
    plain = "".join(node.data for node in line if isinstance(node, Text)).strip()
    labels = len("".join(plain.split())) + sum(map(size, elements)) - size_of_links(links)
    return labels <= _LABEL_SIZE and not plain.endswith((".", "。", "!", "?")) and not any(map(has_prose, elements))


def line_around(node: Node) -> list[Node]:
    """Return the nodes of the line that a text or an inline element stands in."""
    while isinstance(parent := node.parent, Element) and not breaks_a_line(parent) and parent.tag != "body":
        node = parent
    line = [node]
    while (before := line[0].previous_sibling) is not None and not breaks_a_line(before):
        line.insert(0, before)
    while (after := line[-1].next_sibling) is not None and not breaks_a_line(after):
        line.append(after)
    return [one for one in line if isinstance(one, Element | Text)]


def breaks_a_line(node: Node) -> bool:
    if not isinstance(node, Element):
        return False
    return node.tag in LINE_ENDS or holds_any(node, LINE_ENDS)
