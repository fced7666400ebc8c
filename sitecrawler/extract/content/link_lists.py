"""Drops the lists of links from a box that lies beside the content. Its prose stays."""

from turbohtml import Element, Node, Text

from sitecrawler.extract.content.measures import (
    has_price,
    is_calendar,
    is_documents,
    link_size,
    links_in,
    prose,
    size,
)
from sitecrawler.extract.content.names import Kind, kind_of
from sitecrawler.extract.content.outline import Outline
from sitecrawler.extract.text import BLOCKS, HEADINGS

_LABEL_SIZE = 40  # a date, a count or a category beside a link, or the heading of a list
_EXCERPT_SIZE = 600
_TITLE_SIZE = 20  # bytes. A name is shorter
_MAX_DEPTH = 100
_LISTS = ("ul", "ol", "dl", "table")
_ENDS_A_LINE = BLOCKS | {"br"}


def drop_links(page: Outline, box: Element, teasers: bool = True) -> None:
    """Drop a box's lists of links with their labels. With `teasers`, an excerpt goes with the link that heads it."""
    if _sift(page, box, teasers, 0):
        page.drop(box)


def _sift(page: Outline, box: Element, teasers: bool, depth: int) -> bool:
    """Drop the lists within a box, or return True if all of it is one."""
    links = links_in(box)
    if box.tag == "table" and is_calendar(box):
        return True
    if not links and not box.select_one("table"):
        return False
    if depth == _MAX_DEPTH or box.tag == "pre" or page.holds_title(box) or kind_of(box) == Kind.REPLIES:
        return False
    if is_documents(box) and page.follows_title(box):
        return False
    linked = sum(map(size, links))
    plain = size(box) - linked
    if teasers and plain <= _EXCERPT_SIZE and _is_teaser(page, box, links):
        return True
    has_blocks = next(box.iter_elements(_ENDS_A_LINE), None) is not None
    if box.tag == "table" or not has_blocks or plain <= len(links):
        return plain <= max(_LABEL_SIZE, linked * 2) and bool(links) and not (plain and prose(box))

    parts = []
    for child in box:
        if isinstance(child, Element) and _is_box(child) and _sift(page, child, teasers, depth + 1):
            parts.append(child)
    bare = _lines_of_links(box)
    for node in (*parts, *[node for line in bare for node in line]):
        page.drop(node)
    # What is left may be only the labels of what went.
    count = len(parts) + len(bare)
    is_labels = count > 0 and size(box) <= _LABEL_SIZE * count and not prose(box) and not box.select_one("table, pre")
    return is_labels and (box.tag in _LISTS or count > 1 or not has_price(box) or link_size(box) > 0 or _is_card(parts))


def _is_card(parts: list[Element]) -> bool:
    return any(part.select_one("img") for part in parts)


def _is_box(element: Element) -> bool:
    return element.tag in BLOCKS or next(element.iter_elements(BLOCKS), None) is not None


def _is_teaser(page: Outline, box: Element, links: list[Element]) -> bool:
    """Whether the box opens with the linked title of another page, and says only a little about it."""
    titles = [link for link in links if _is_a_title(page, link)]
    if not titles or len({link.attr("href") for link in titles}) > 2:  # the second may be its category
        return False
    before = " ".join(box.text.split()).partition(" ".join(titles[0].text.split()))[0]
    return len(before) <= _LABEL_SIZE and not box.select_one("ul, ol, table")


def _is_a_title(page: Outline, link: Element) -> bool:
    """Whether a link to another page is a heading, or a long line by itself."""
    href, parent = link.attr("href") or "", link.parent
    if not href or "#" in href or page.url.endswith(href) or not isinstance(parent, Element) or not size(link):
        return False
    if next(link.iter_elements(HEADINGS), None):
        return True
    if heading := link.closest("h1, h2, h3, h4, h5, h6"):
        return size(heading) == size(link)
    return len(link.text.strip().encode()) >= _TITLE_SIZE and not any(
        isinstance(node, Text) and node.data.strip() for node in line_around(link)
    )


def _lines_of_links(box: Element) -> list[list[Node]]:
    """Find the lines that stand in a box without a block of their own, and hold only links and their labels."""
    lines: list[list[Node]] = [[]]
    for child in box:
        if isinstance(child, Element) and (child.tag == "br" or _is_box(child)):
            lines.append([])
        elif isinstance(child, Element | Text):
            lines[-1].append(child)
    return [line for line in lines if is_line_of_links(line)]


def is_line_of_links(line: list[Node]) -> bool:
    elements = [node for node in line if isinstance(node, Element)]
    if not any(map(links_in, elements)):
        return False
    plain = "".join(node.data for node in line if isinstance(node, Text)).strip()
    labels = len(" ".join(plain.split())) + sum(size(one) - link_size(one) for one in elements)
    return labels <= _LABEL_SIZE and not plain.endswith((".", "。", "!", "?")) and not any(map(prose, elements))


def line_around(node: Node) -> list[Node]:
    """Return the nodes of the line that a text or an inline element stands in."""
    while isinstance(parent := node.parent, Element) and not _breaks_a_line(parent) and parent.tag != "body":
        node = parent
    line = [node]
    while (before := line[0].previous_sibling) is not None and not _breaks_a_line(before):
        line.insert(0, before)
    while (after := line[-1].next_sibling) is not None and not _breaks_a_line(after):
        line.append(after)
    return [one for one in line if isinstance(one, Element | Text)]


def _breaks_a_line(node: Node) -> bool:
    return isinstance(node, Element) and next(node.iter_elements(_ENDS_A_LINE, include_self=True), None) is not None
