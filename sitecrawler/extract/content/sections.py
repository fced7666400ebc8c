"""The main text, and where its headings lie."""

from itertools import islice

from selectolax.lexbor import LexborNode

from sitecrawler.extract.content.layout import MARK_CHARACTERS, Layout, join_runs
from sitecrawler.extract.content.selection import Selection
from sitecrawler.extract.content.visible import MAX_HEADING_NODES
from sitecrawler.extract.values import Section

_MAX_STEPS = 16  # back and up to a heading's anchor. DocBook wraps one in four boxes, each with a mark and a space
_LONG_ANCHOR = 40
_BLANK = " \t\r\n\f\xa0" + MARK_CHARACTERS


def text_and_sections(layout: Layout, selection: Selection) -> tuple[str, tuple[Section, ...]]:
    headings = []
    after = 0
    for box in layout.headings:
        if box.start >= after:  # one inside another is part of it
            after = box.end
            if any(run.text for run in selection.chosen(box.start, box.end)):
                headings.append(box)
    starts = [box.start for box in headings]
    lead = join_runs(selection.chosen(0, starts[0] if starts else None))
    parts, sections = [lead] if lead else [], []
    line = lead.count("\n") + 1 if lead else 0
    long_anchors: set[str | None] = set()
    for box, end in zip(headings, [*starts[1:], None], strict=False):
        part = join_runs(selection.chosen(box.start, end))
        anchor = _anchor(box.node)
        if anchor and len(anchor) > _LONG_ANCHOR:  # the parser copies an unclosed <b id> into every heading
            anchor = None if anchor in long_anchors else anchor
            long_anchors.add(anchor)
        sections.append(Section(line, part.partition("\n")[0], anchor, level=int(box.tag[1])))
        parts.append(part)
        line += part.count("\n") + 1
    return "\n".join(parts), tuple(sections)


def _anchor(heading: LexborNode) -> str | None:
    return heading.id or _anchor_inside(heading) or _anchor_before(heading)


def _name(node: LexborNode) -> str | None:
    return node.id or (node.attrs.get("name") if node.tag == "a" else None)


def _anchor_inside(parent: LexborNode) -> str | None:
    named = [node for node in islice(parent.traverse(), MAX_HEADING_NODES) if _name(node)]
    # An empty element before the one that holds the words is an old spelling, kept for old links.
    named.sort(key=lambda node: node.first_child is None)
    return _name(named[0]) if named else None


def _anchor_before(heading: LexborNode) -> str | None:
    """An empty anchor just before the heading, or the id of the section that it opens."""
    node, empty_anchor = heading, None
    for _ in range(_MAX_STEPS):
        if (previous := node.prev) is not None:
            node = previous
            if not _is_blank(node):
                break
            if node.is_element_node:
                empty_anchor = empty_anchor or _anchor_inside(node)
        elif (parent := node.parent) is not None and parent.tag != "body":
            node = parent
            if name := _name(node):
                # Sphinx puts a section's other labels, such as "id1", before its heading.
                return name if node.tag == "section" else empty_anchor or name
        else:
            break
    return empty_anchor


def _is_blank(node: LexborNode) -> bool:
    for count, inner in enumerate(node.traverse(include_text=True)):
        if count == _MAX_STEPS or (inner.text_content or "").strip(_BLANK):
            return False
    return True
