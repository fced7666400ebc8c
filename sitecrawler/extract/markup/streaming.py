"""Streamed pages send slow parts last, out of sight, and a script moves each to its placeholder. We move them too."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

# React: B:1 begins a Suspense boundary's fallback, P:1 is a gap in a segment, and S:1 fills either.
_REACT_PLACEHOLDER = re.compile(r"(.*)([BP]):([0-9a-f]{1,8})")
_BOUNDARY_STARTS = {"$", "$?", "$!", "$~", "&"}
_BOUNDARY_ENDS = {"/$", "/&"}
_MAX_SOLID_DEPTH = 50  # of boundaries within boundaries; a move takes longer the deeper it lands


def finish_streaming(tree: LexborHTMLParser, templates: list[LexborNode]) -> None:
    """A placeholder whose content never came keeps its fallback."""
    by_id = {name: template for template in templates if (name := template.id)}
    _finish_react(tree, by_id)
    _finish_solid(by_id)


def _finish_react(tree: LexborHTMLParser, templates: dict[str, LexborNode]) -> None:
    placeholders = [match for name in templates if (match := _REACT_PLACEHOLDER.fullmatch(name))]
    if not placeholders:
        return
    segments = {node.id: node for node in tree.css('[id*="S:"]')}
    _hoist_links(tree, list(segments.values()))
    moves = []
    for match in placeholders:
        name, (prefix, kind, number) = match[0], match.groups()
        if segment := segments.pop(f"{prefix}S:{number}", None):
            moves.append((templates[name], segment))
            if kind == "B":
                _drop_react_fallback(templates[name])
    # Moving the inner ones first, and unwrapping the outer ones first, touches each node once.
    moved = []
    for placeholder, segment in reversed(moves):
        if placeholder.parent:  # else it went with a fallback
            with suppress(SelectolaxError):  # a segment that holds its own placeholder
                placeholder.replace_with(segment, move=True)
                moved.append(segment)
    for segment in reversed(moved):
        segment.unwrap(delete_empty=True)


def _drop_react_fallback(placeholder: LexborNode) -> None:
    if not placeholder.prev or placeholder.prev.comment_content not in _BOUNDARY_STARTS:
        return  # a minifier took the comments, so there is no telling where it ends
    depth = 0
    while node := placeholder.next:
        comment = node.comment_content
        if comment in _BOUNDARY_ENDS:
            if depth == 0:
                return
            depth -= 1
        elif comment in _BOUNDARY_STARTS:
            depth += 1
        node.decompose(recursive=False)


def _hoist_links(tree: LexborHTMLParser, segments: list[LexborNode]) -> None:
    """Once the head is sent, React writes what belongs there, such as a canonical, beside the segments."""
    parents = {parent.mem_id for segment in segments if (parent := segment.parent)}
    for link in tree.tags("link"):
        if tree.head and link.parent and link.parent.mem_id in parents and link.first_child is None:
            tree.head.insert_child(link, move=True)


def _finish_solid(templates: dict[str, LexborNode]) -> None:
    """The fallback lies between <template id="pl-1"> and <!--pl-1-->, and the content in <template id="1">."""
    waiting = [(name, 0) for name in templates if name.startswith("pl-")]
    while waiting:
        name, depth = waiting.pop()
        placeholder, late = templates.pop(name, None), templates.pop(name.removeprefix("pl-"), None)
        if not (placeholder and late and placeholder.parent) or depth > _MAX_SOLID_DEPTH:
            continue
        fallback, node = [], placeholder.next
        while node and node.comment_content != name:
            fallback.append(node)
            node = node.next
        if node is None:  # not Solid after all
            return
        for node in fallback:
            node.decompose(recursive=False)
        for content in late.template_fragments()[:1]:
            inner = {key: node for node in content.css('template[id^="pl-"]') if (key := node.id)}
            templates.update(inner)
            waiting += [(key, depth + 1) for key in inner]
            for child in content.iter(include_text=True):
                placeholder.insert_before(child, move=True)
