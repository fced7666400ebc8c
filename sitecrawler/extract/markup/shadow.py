"""Declarative shadow roots, flattened as a browser lays them out (DOM §4.2.2, HTML §4.12.3)."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawler.extract.text import tag_ids

_HOSTS = tag_ids("article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span")


class _ShadowRoot(NamedTuple):
    host: LexborNode
    template: LexborNode
    content: LexborNode
    slots: dict[str, LexborNode]


def attach_shadow_roots(tree: LexborHTMLParser, templates: list[LexborNode]) -> None:
    roots: dict[int, _ShadowRoot] = {}
    waiting = templates[::-1]
    while waiting:
        template = waiting.pop()
        if (template.attributes.get("shadowrootmode") or "").lower() not in ("open", "closed"):
            continue
        host = template.parent
        if not host or host.mem_id in roots or not (host.tag_id in _HOSTS or "-" in (host.tag or "")[1:]):
            continue
        for content in template.template_fragments()[:1]:
            # The first slot of a name wins.
            slots = {slot.attributes.get("name") or "": slot for slot in reversed(content.css("slot"))}
            roots[host.mem_id] = _ShadowRoot(host, template, content, slots)
            waiting += reversed(content.css("template"))
    for root in reversed(roots.values()):  # the inner ones first, while they are near the top of their own trees
        _flatten(tree, root)


def _flatten(tree: LexborHTMLParser, root: _ShadowRoot) -> None:
    root.template.decompose(recursive=False)
    # A child that no slot takes isn't shown, but its links and robots tags still count.
    unslotted = tree.create_node("span")
    unslotted.attrs["hidden"] = ""
    filled = set()
    for child in root.host.iter(include_text=True):
        if child.is_comment_node:
            continue
        name = child.attributes.get("slot") or ""
        slot = root.slots.get(name)
        if slot and name not in filled:
            filled.add(name)
            for fallback in slot.iter(include_text=True):
                fallback.decompose(recursive=False)
        (slot or unslotted).insert_child(child, move=True)
    for child in root.content.iter(include_text=True):
        root.host.insert_child(child, move=True)
    if unslotted.first_child:
        root.host.insert_child(unslotted, move=True)
