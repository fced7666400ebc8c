"""A page from which furniture is being taken."""

from turbohtml import Element, Node

from sitecrawler.extract.content.measures import is_links, size
from sitecrawler.extract.text import BLOCKS, MAIN

_LEAD = 200  # letters that may stand in a banner beside the title
_LEAVE_A_GAP = BLOCKS - {"li", "tr", "thead", "tbody", "tfoot"}


class Outline:
    """The tree, its title heading, and a record of what was dropped."""

    def __init__(self, root: Element, title: Element | None, url: str) -> None:
        self.root, self.url = root, url
        self._dropped: list[tuple[Node, Element]] = []  # each with the gap that it has left
        self.set_title(title)

    def set_title(self, title: Element | None) -> None:
        self.title = title
        main = title.closest(MAIN) if title else None
        #: The main element, if it holds the title and more. Otherwise it is a banner or an empty shell.
        self.main = main if title and main and size(main) > size(title) + _LEAD else None
        self._around_title: set[Node] = {title, *title.ancestors} if title else set()

    def holds_title(self, node: Node) -> bool:
        return node in self._around_title

    def has(self, element: Element) -> bool:
        """Whether it is still in the page."""
        return element.closest("body") is not None

    def follows_title(self, node: Node) -> bool:
        """Whether it comes after the title heading. Without one, everything does."""
        if self.title is None:
            return True
        while node.parent is not None and not self.holds_title(node.parent):
            node = node.parent
        return not self._around_title.isdisjoint(node.previous_siblings)

    def drop(self, node: Node) -> None:
        """Take a node out. A block leaves an empty one, so that the texts around it stay apart."""
        if node.parent is None:  # it went with an earlier node's line
            return
        tag = node.tag if isinstance(node, Element) else ""
        gap = Element(tag if tag in ("td", "th") else "div" if tag in _LEAVE_A_GAP else "span")
        if tag == "button":
            gap.attrs["role"] = tag  # it still tells of a notice that asks something
        node.replace_with(gap)
        self._dropped.append((node, gap))

    def restore_all(self) -> None:
        while self._dropped:
            node, gap = self._dropped.pop()
            gap.replace_with(node)

    def restore_links_under_title(self) -> None:
        """Give back the lists of links that follow the title in the nearest box that had any."""
        left = size(self.root)
        for around in self.title.ancestors if self.title else ():
            if isinstance(around, Element) and around.tag == "header":
                return
            for node, gap in reversed(self._dropped):  # a box that was emptied went after its lists
                if _is_a_list(node) and around in gap.ancestors and self.follows_title(gap):
                    gap.replace_with(node)
            if size(self.root) > left:
                return


def _is_a_list(node: Node) -> bool:
    return isinstance(node, Element) and node.tag not in ("footer", "aside") and (is_links(node) or not size(node))
