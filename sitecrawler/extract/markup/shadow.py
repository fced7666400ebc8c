"""Declarative shadow roots, flattened as a browser lays them out (DOM §4.2.2, HTML §4.12.3)."""

from turbohtml import Comment, Document, Element

from sitecrawler.extract.text import HEADINGS

_HOSTS = HEADINGS | {"article", "aside", "blockquote", "body", "div", "footer", "header", "main", "nav", "p"}
_HOSTS |= {"section", "span"}


def attach_shadow_roots(tree: Document) -> None:
    """Give each host the content of its shadow root, with the host's own children in their slots."""
    roots: dict[Element, Element] = {}
    for template in tree.select("template:is([shadowrootmode=open i], [shadowrootmode=closed i])"):
        host = template.parent
        if isinstance(host, Element) and (host.tag in _HOSTS or "-" in host.tag[1:]):
            roots.setdefault(host, template)
    for host, template in reversed(roots.items()):  # the inner ones first, so that their slots are gone
        _flatten(host, template)


def _flatten(host: Element, template: Element) -> None:
    template.extract()
    all_slots = template.select("slot")
    slots = {slot.attr("name") or "": slot for slot in reversed(all_slots)}  # the first of a name wins
    # A child that no slot takes isn't shown, but its links and robots tags still count.
    unslotted = Element("span", {"hidden": ""})
    filled = set()
    for child in list(host):
        if isinstance(child, Comment):
            continue
        slot = slots.get(child.attr("slot") or "" if isinstance(child, Element) else "")
        if slot and slot not in filled:
            filled.add(slot)
            slot.clear()
        (slot or unslotted).append(child)
    for slot in all_slots:
        slot.tag = "span"
    for content in template:
        host.extend(list(content))
    host.append(unslotted)
