"""Streamed pages send slow parts last, out of sight, and a script moves each to its placeholder. We move them too."""

import re
from contextlib import suppress

from turbohtml import Comment, Document, Element, Node

# React: B:1 begins a Suspense boundary's fallback, P:1 is a gap in a segment, and S:1 fills either.
_REACT_PLACEHOLDER = re.compile(r"(.*)([BP]):([0-9a-f]{1,8})")
_BOUNDARY_STARTS = {"$", "$?", "$!", "$~", "&"}
_BOUNDARY_ENDS = {"/$", "/&"}


def finish_streaming(tree: Document, templates: list[Element]) -> None:
    """Move each part to its place. A placeholder whose content never came keeps its fallback."""
    by_id = {name: template for template in templates if (name := template.attr("id"))}
    _finish_react(tree, by_id)
    _finish_solid(by_id)


def _comment(node: Node | None) -> str | None:
    return node.data if isinstance(node, Comment) else None


def _finish_react(tree: Document, templates: dict[str, Element]) -> None:
    placeholders = [match for name in templates if (match := _REACT_PLACEHOLDER.fullmatch(name))]
    if not placeholders:
        return
    segments = {node.attr("id"): node for node in tree.select('[id*="S:"]')}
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
        with suppress(ValueError):  # the placeholder went with a fallback, or lies in its own segment
            placeholder.replace_with(segment)
            moved.append(segment)
    for segment in reversed(moved):
        segment.unwrap()


def _drop_react_fallback(placeholder: Element) -> None:
    if _comment(placeholder.previous_sibling) not in _BOUNDARY_STARTS:
        return  # a minifier took the comments, so there is no telling where it ends
    depth = 0
    while node := placeholder.next_sibling:
        comment = _comment(node)
        if comment in _BOUNDARY_ENDS:
            if depth == 0:
                return
            depth -= 1
        elif comment in _BOUNDARY_STARTS:
            depth += 1
        node.extract()


def _hoist_links(tree: Document, segments: list[Element]) -> None:
    """Move to the head what React writes beside the segments once the head is sent, such as a canonical."""
    parents, head = {segment.parent for segment in segments}, tree.select_one("head")
    for link in tree.select("link:empty"):
        if head and link.parent in parents:
            head.append(link)


def _finish_solid(templates: dict[str, Element]) -> None:
    """Replace the fallback between <template id="pl-1"> and <!--pl-1--> with the content of <template id="1">."""
    for name, placeholder in templates.items():
        late = templates.get(name.removeprefix("pl-"))
        if late is None or late is placeholder:
            continue
        fallback, node = [], placeholder.next_sibling
        while node and _comment(node) != name:
            fallback.append(node)
            node = node.next_sibling
        if node is None:  # not Solid after all
            return
        for node in fallback:
            node.extract()
        with suppress(ValueError):  # the placeholder lies in its own content
            placeholder.insert_before(*[child for content in late for child in content])
