"""Drops the boxes whose names say that they are furniture."""

import re

from sitecrawler.extract.content.analysis import Analysis
from sitecrawler.extract.content.exemptions import holds_facts, is_content
from sitecrawler.extract.content.layout import HEADING_TAGS, Box
from sitecrawler.extract.content.names import Kind, kind_of

_WRAPPER_SHARE = 0.4  # a box with a doubtful name and more of the content than this wraps the content
_NEARLY_ALL = 0.9  # of the prose, for a box whose name leaves no doubt
_LONG_TEXT = 1000  # more prose than a sidebar's profile or a footer's notice has
_MENU_LINK_SHARE = 0.3  # the rest is its heading, dates and counts
_COMMAND_SIZE = 30  # "Add to cart" or "Copy". A button that says more opens an answer
_NEVER_FURNITURE = HEADING_TAGS | {"pre", "dt", "th", "summary", "caption"}
_SPECIAL_TAGS = _NEVER_FURNITURE | {"table", "button", "select"}
_OPENER = re.compile(r"accordion|collapsible|faq|question", re.I)
_PRODUCT_OPTION = re.compile(
    r"(?<!font.)(?<!page.)(?<![a-z])size|colou?r|variant|variation|attribute|classcategory", re.I
)
_SOLD_OUT = re.compile(r"sold ?out|out of stock|売り?切れ|品切れ|在庫(?:なし|切れ)|完売|受付終了", re.I)


def drop_named(page: Analysis, root: Box) -> None:
    selection = page.selection
    doubtful = _drop_certain(page, root)
    selection.recount()
    total = selection.weight(root)
    _note_article(page)
    judged_to = 0
    for box in doubtful:
        if box.start >= judged_to and _looks_the_part(page, box, total):
            judged_to = box.end  # also if it stays: searching each box within it again would take quadratic time
            if not holds_facts(page, box):
                selection.drop(box)
    selection.recount()


def _drop_certain(page: Analysis, root: Box) -> list[Box]:
    """Notes each box's kind on the way. Returns the boxes that may be furniture, in document order."""
    doubtful = []
    stack = [(root.children, enumerate(root.children))]
    while stack:
        siblings, rest = stack[-1]
        for index, box in rest:
            if box.tag in _SPECIAL_TAGS:
                if box.tag in _NEVER_FURNITURE or (box.tag == "table" and _is_data(page, box)):
                    continue
                if box.tag != "table" and _is_control(page, box):
                    page.selection.drop(box)
                    continue
            if kind := kind_of(box):
                page.kinds[box] = kind
                if kind == Kind.FURNITURE and box.holds(page.title) and _is_lesser_part(page, box, root):
                    page.title = None  # it was the site's name, at the top of a sidebar
                if Kind.HEADER <= kind <= Kind.FURNITURE and not box.holds(page.title):
                    if kind >= Kind.SUSPECT and is_content(page, box, siblings, index):
                        del page.kinds[box]
                        continue
                    if kind == Kind.FURNITURE and not _is_misnamed(page, box, root):
                        page.selection.drop(box)
                        continue
                    doubtful.append(box)
            if box.children:
                stack.append((box.children, enumerate(box.children)))
                break
        else:
            stack.pop()
    return doubtful


def _note_article(page: Analysis) -> None:
    """One box named as an article's text makes the page an article, unless it says that it is something else."""
    bodies = page.outermost([box for box, kind in page.kinds.items() if kind == Kind.BODY])
    if len(bodies) == 1 and not (page.clues.is_thread or page.clues.is_product or page.clues.says_listing):
        page.clues = page.clues._replace(is_article=True)
        page.text = bodies[0]


def _is_data(page: Analysis, table: Box) -> bool:
    """With header cells its names are its columns' ("author"). Without them they may be those of a page's parts."""
    return any(cell.tag == "th" for row in table.children for cell in row.children) and page.is_data_table(table)


def _is_control(page: Analysis, box: Box) -> bool:
    """As opposed to a question that opens its answer, the label of a tab, or a product's options and stock."""
    if box.children or (box.tag == "button" and page.selection.size(box) > _COMMAND_SIZE):
        return False
    attributes = box.node.attributes
    is_label = "aria-expanded" in attributes or "aria-controls" in attributes or attributes.get("role") == "tab"
    names = f"{attributes.get('class')} {attributes.get('id')} {attributes.get('name')}"
    if is_label or (_OPENER if box.tag == "button" else _PRODUCT_OPTION).search(names):
        return False
    text = page.layout.text(box)
    return not (text.endswith(("?", "？")) or page.has_price(box) or _SOLD_OUT.search(text))


def _is_lesser_part(page: Analysis, box: Box, root: Box) -> bool:
    return page.selection.prose(box) * 2 < page.selection.prose(root)


def _is_misnamed(page: Analysis, box: Box, root: Box) -> bool:
    """An unclosed <nav>, say, swallows the content."""
    prose, title = page.selection.prose(box), page.title
    if title and (box.end <= title.start or page.selection.prose(Box.around(root, title.end, box.start))):
        return False  # the content begins at the title, outside this box
    return prose > _LONG_TEXT and prose > page.selection.prose(root) * _NEARLY_ALL


def _looks_the_part(page: Analysis, box: Box, total: float) -> bool:
    selection, kind = page.selection, page.kinds[box]
    weight = selection.weight(box)
    if kind in (Kind.REVIEWS, Kind.COMMENTS):
        # Elsewhere they may be what the page is for.
        return (page.clues.is_article if kind == Kind.COMMENTS else page.clues.is_product) and weight < total
    if kind == Kind.MENU and selection.links(box) < selection.size(box) * _MENU_LINK_SHARE:
        return False
    if kind == Kind.HEADER and (box.start >= page.title.end if page.title else page.main):
        return False  # a section's or a post's
    return weight <= total * _WRAPPER_SHARE
