"""Writes a tree as text, and says where its headings lie."""

from itertools import islice

from turbohtml import Element, Node, PlainText, Text

from sitecrawler.extract.text import HEADINGS, tidy_lines
from sitecrawler.extract.values import Section

# The parser lets no NUL through from the page itself, so it can mark where code and headings begin and end.
_MARK = "\0"
_PLAIN = PlainText(layout="strict", bullet="", table_cell_separator=" ")
_INNER_BLOCKS = (
    ":not(div, li, ul, section, article, body, dd, dl, header, footer, main, aside, nav, figure, blockquote)"
    " > :is(div, p, h1, h2, h3, h4, h5, h6, ul, ol, dl, pre, table, blockquote, figure, section, header, footer,"
    " article, aside, nav, main, li)"
)

_MAX_STEPS = 16  # back and up to a heading's anchor. DocBook wraps one in four boxes
_LONG_ANCHOR = 40


def text_of(root: Element) -> str:
    """Write a line for each block. Code keeps its own lines and indents. It changes the tree."""
    return _write(root, [])[0]


def main_text_and_sections(root: Element) -> tuple[str, tuple[Section, ...]]:
    """Write the text as `text_of` does, and say at which of its lines each heading stands."""
    headings = [heading for heading in root.iter_elements(HEADINGS) if _is_plain(heading)]
    anchors = [_anchor(heading) for heading in headings]
    text, places = _write(root, headings)
    sections, long_anchors = [], set()
    for heading, anchor in zip(headings, anchors, strict=True):
        if anchor and len(anchor) > _LONG_ANCHOR:  # the parser copies an unclosed <b id> into every heading
            anchor = None if anchor in long_anchors else anchor
            long_anchors.add(anchor)
        if heading in places:
            sections.append(Section(*places[heading], anchor, level=int(heading.tag[1])))
    return text, tuple(sections)


def _is_plain(heading: Element) -> bool:
    """Whether it has a line of its own, and holds no other heading and no code."""
    return not heading.closest("table, pre") and not heading.select_one("h1, h2, h3, h4, h5, h6, pre")


def _write(root: Element, headings: list[Element]) -> tuple[str, dict[Element, tuple[int, str]]]:
    """Return the text, and the number and words of each heading's line."""
    for block in root.iter_elements(("ol", "blockquote")):  # the library would number or indent these
        block.tag = "div"
    for block in root.select(_INNER_BLOCKS):  # and would join these to the text that follows
        if not block.matches(":is(h1, h2, h3, h4, h5, h6, pre) *"):
            block.insert_after(Element("br"))
    wanted = set(headings)
    marked = [
        one for one in root.iter_elements(HEADINGS | {"pre"} if wanted else "pre") if one.tag == "pre" or one in wanted
    ]
    for element in marked:
        element.insert(0, Text(_MARK))
        element.append(Text(_MARK))

    pieces = root.to_text(_PLAIN).split(_MARK)
    parts, places, line = [], {}, 0
    for number, piece in enumerate(pieces):
        owner = marked[number // 2] if number % 2 else None
        part = _code(piece) if owner and owner.tag == "pre" else tidy_lines(piece.split("\n"))
        if part:
            if owner in wanted:
                places[owner] = line, part.partition("\n")[0]
            parts.append(part)
            line += part.count("\n") + 1
    return "\n".join(parts), places


def _code(text: str) -> str:
    return "\n".join(map(str.rstrip, text.replace("\xa0", " ").split("\n"))).strip("\n")


def _anchor(heading: Element) -> str | None:
    return heading.attr("id") or _anchor_inside(heading) or _anchor_before(heading)


def _name(element: Element) -> str | None:
    return element.attr("id") or (element.attr("name") if element.tag in ("a", "span") else None)


def _anchor_inside(parent: Element) -> str | None:
    named = [one for one in islice(parent.iter_elements(include_self=True), _MAX_STEPS) if _name(one)]
    # An empty element before the one that holds the words is an old spelling, kept for old links.
    named.sort(key=lambda one: not len(one))
    return _name(named[0]) if named else None


def _anchor_before(heading: Element) -> str | None:
    """Find an empty anchor just before the heading, or the id of the section that it opens."""
    node: Node = heading
    empty_anchor = None
    for _ in range(_MAX_STEPS):
        if (previous := node.previous_sibling) is not None:
            node = previous
            if isinstance(node, Element | Text) and node.text.strip():
                break
            if isinstance(node, Element):
                empty_anchor = empty_anchor or _anchor_inside(node)
        elif isinstance(parent := node.parent, Element) and parent.tag != "body":
            node = parent
            if name := _name(parent):
                # Sphinx puts a section's other labels, such as "id1", before its heading.
                return name if parent.tag == "section" else empty_anchor or name
        else:
            break
    return empty_anchor
