"""Spares a box whose name says furniture while what it holds says content.

A name may be a box's subject ("signup", "credit") or its look ("aside", "popular") as well as its job.
"""

from sitecrawler.extract.content.analysis import Analysis
from sitecrawler.extract.content.layout import HEADING_TAGS, Box
from sitecrawler.extract.content.names import Kind, is_about_author, is_about_subject

_TEXT_TAGS = frozenset(("p", "pre", "ul", "ol", "dl", "table"))
_CARD_RUNS = 40  # a plan with its features has fewer
_NEIGHBOURS = 2  # on each side


def is_content(page: Analysis, box: Box, siblings: list[Box], index: int) -> bool:
    """Whether its place in the page outweighs even a name that leaves no doubt. It is `siblings[index]`."""
    if page.title is None or box.start < page.title.end or box.tag in ("nav", "dialog"):
        return False
    selection, parent = page.selection, box.node.parent
    if box.tag == "footer":
        return parent is not None and parent.tag in ("blockquote", "figure")  # a quotation's source
    if selection.is_links(box):
        return page.is_documents(box)
    near = siblings[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
    if any(_is_priced_variant(page, box, other) for other in near):
        return True
    if box.tag == "tr":
        is_like_others = index > 1 and all(len(row.children) == len(box.children) for row in near)
        return is_like_others and len(box.children) > 1 and not selection.links(box)  # a total
    if page.main and not selection.links(box) and page.holds_data(box):
        return True
    if box.tag != "aside":
        return False
    is_bare_price = page.main is not None and not selection.links(box) and page.has_price(box)
    return is_bare_price or _is_note(page, box, siblings[index - 1 : index], siblings[index + 1 : index + 2])


def _is_note(page: Analysis, aside: Box, before: list[Box], after: list[Box]) -> bool:
    """Sentences among the paragraphs of a text, as opposed to a column beside it."""
    if any(child.tag == "article" for child in aside.children):
        return False  # another page's card
    parent = aside.node.parent
    in_text = (parent is not None and parent.tag == "section") or any(box.tag in _TEXT_TAGS for box in after)
    follows_text = any(box.tag in _TEXT_TAGS or box.tag in HEADING_TAGS for box in before)
    return (in_text and (follows_text or not after)) and page.selection.prose(aside) * 2 > page.selection.size(aside)


def _is_priced_variant(page: Analysis, box: Box, other: Box) -> bool:
    """As "plan popular" is of "plan"."""
    if other.tag != box.tag or max(box.end - box.start, other.end - other.start) > _CARD_RUNS:
        return False
    plain = set((other.node.attrs.get("class") or "").split())
    is_variant = bool(plain) and plain < set((box.node.attrs.get("class") or "").split())
    return is_variant and page.has_price(box) and page.has_price(other)


def holds_facts(page: Analysis, box: Box) -> bool:
    """For a box with a doubtful name."""
    selection, kind = page.selection, page.kinds[box]
    if kind == Kind.REVIEWS:
        return False
    has_links = bool(selection.links(box))
    if kind == Kind.COMMENTS:
        return not has_links and _is_remark(page, box)
    if page.holds_data(box):
        return True
    if not has_links and not selection.prose(box) and page.has_price(box):
        return True  # on its own, as in a card's footer. Beside links it is another product's
    if page.title is None or box.start < page.title.end:
        return False
    if page.is_documents(box):
        return True
    if selection.is_links(box) or is_about_author(box):
        return False
    tags = {inner.tag for inner in box.walk()}
    if tags & {"form", "button"} or box.node.css_first("input"):
        return False
    if page.clues.is_thread:
        return False
    is_section = bool(tags & HEADING_TAGS and selection.prose(box))
    return "dl" in tags or (not has_links and (is_section or is_about_subject(box)))


def _is_remark(page: Analysis, box: Box) -> bool:
    """The writer's own, within an article's text: a speech bubble, or a line of code."""
    in_text = page.text is not None and page.text.holds(box)
    return in_text and not any(inner.tag in HEADING_TAGS or inner.tag in ("li", "form") for inner in box.walk())
