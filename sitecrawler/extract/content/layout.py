"""A page as a flat list of runs of text, and a tree of the boxes that hold them.

Marks are put into the tree around each block and link, and lexbor then gives all the text in one call.
That is much quicker than visiting the text nodes, and takes linear time however deep the page is.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from sitecrawler.extract.text import BLOCKS, BREAKS, CELLS, HEADINGS, tag_ids

# Marks begin with NUL, which the parser never lets through from the page itself. The character that tells
# a box's marks apart is one that Python takes for white space, so it needn't be cut off the text after it.
_BOX, _OPEN, _CLOSE, _BREAK = "\0\0", "\x1c", "\x1d", "\x1e"
_LINK, _LINK_OPEN, _LINK_CLOSE = "\0", "<", ">"
_OPEN_MARK, _CLOSE_MARK, _BREAK_MARK = ((_BOX + mark).encode() for mark in (_OPEN, _CLOSE, _BREAK))
_LINK_OPEN_MARK, _LINK_CLOSE_MARK = ((_LINK + mark).encode() for mark in (_LINK_OPEN, _LINK_CLOSE))

MARK_CHARACTERS = _BOX + _OPEN + _CLOSE + _BREAK + _LINK_OPEN + _LINK_CLOSE

# Cython picks among a method's argument types on each call, which takes as long as the insertion itself.
_insert_before, _insert_after = (
    getattr(method, "__signatures__", {}).get("bytes", method)
    for method in (LexborNode.insert_before, LexborNode.insert_after)
)

_BOXES = BLOCKS | CELLS
_LINKS = tag_ids("a area")
_OPTIONS = tag_ids("option")
_MARKED = frozenset(_BOXES | _LINKS | BREAKS | _OPTIONS)
_CELL_TAGS = frozenset(CELLS.values())
HEADING_TAGS = frozenset(HEADINGS.values())
_PERMALINK_SIGNS = frozenset(("¶", "#", "§", "🔗", "⚓", "⚓︎", "†", "\u200b", "\uf0c1"))  # the last is an icon font's


@dataclass(slots=True)
class Run:
    """The text between two edges of boxes: a line, or a cell's part of one. A whole <pre> is one run."""

    text: str  # empty if there are only links without text
    line: int  # the same for runs that share a line
    size: int  # in UTF-8, where a Japanese letter weighs three Latin ones: about what it says
    link_size: int
    hrefs: tuple[str, ...]


@dataclass(slots=True, eq=False)
class Box:
    """A block or cell, which holds runs[start:end]."""

    node: LexborNode
    tag: str
    start: int
    end: int
    children: list["Box"]

    @classmethod
    def around(cls, parent: "Box", start: int, end: int) -> "Box":
        """A stretch of the parent's runs, to be measured and judged like a paragraph."""
        return cls(parent.node, "p", start, end, [])

    def holds(self, other: "Box | None") -> bool:
        return other is not None and self.start <= other.start and other.end <= self.end

    def walk(self) -> Iterator["Box"]:
        """This box and all within it, in document order."""
        stack = [self]
        while stack:
            box = stack.pop()
            yield box
            if box.children:
                stack += box.children[::-1]


class Layout:
    """Changes the tree. Boxes that hold nothing are left out."""

    def __init__(self, body: LexborNode) -> None:
        self.runs: list[Run] = []
        self.root = Box(body, "body", 0, 0, [])
        self.tagged: dict[str, list[Box]] = {tag: [] for tag in _BOXES.values()}  # each in the order of their ends
        boxes, hrefs = _mark(body)
        self._hrefs = iter(hrefs)
        self._open_link: str | None = None  # a link may hold several runs
        self._read(iter((_BREAK + body.text_lexbor()).split(_BOX)), iter(boxes))
        self.root.end = len(self.runs)
        self.headings = sorted(
            (box for tag in sorted(HEADING_TAGS) for box in self.tagged[tag]), key=lambda box: box.start
        )

    def text(self, box: Box) -> str:
        return join_runs(self.runs[box.start : box.end])

    def _read(self, pieces: Iterator[str], boxes: Iterator[Box]) -> None:
        runs, box, parents, line = self.runs, self.root, [], 0
        for piece in pieces:
            mark = piece[0]
            if mark == _OPEN:
                parents.append(box)
                box = next(boxes)
                box.start = len(runs)
                if box.tag not in _CELL_TAGS:
                    line += 1
                if box.tag == "pre":
                    code, piece = _take_code(piece, pieces, boxes)
                    self._add(code, line, is_code=True)
                    mark = _CLOSE
            if mark == _CLOSE:
                closed, box = box, parents.pop()
                closed.end = len(runs)
                if closed.end > closed.start:
                    box.children.append(closed)
                    self.tagged[closed.tag].append(closed)
                if closed.tag not in _CELL_TAGS:
                    line += 1
            elif mark == _BREAK and box.tag not in HEADING_TAGS:
                line += 1
            if piece.isspace():
                continue
            if _LINK in piece or self._open_link is not None:
                self._add(piece, line)
            else:  # as _add would, which is slow to call for each line of each page
                text = " ".join(piece.split())
                runs.append(Run(text, line, len(text.encode()), 0, ()))

    def _add(self, text: str, line: int, is_code: bool = False) -> None:
        hrefs: tuple[str, ...] = ()
        linked = text if self._open_link is not None else ""
        if _LINK in text:
            text, linked, hrefs = self._take_links(text, is_code)
        if is_code:
            text, linked = "\n".join(map(str.rstrip, text.replace("\xa0", " ").split("\n"))).strip("\n"), ""
        else:
            text = " ".join(text.split())
        if text or hrefs:
            link_size = len(" ".join(linked.split()).encode()) if linked else 0
            self.runs.append(Run(text, line, len(text.encode()), link_size, hrefs))

    def _take_links(self, marked: str, is_code: bool) -> tuple[str, str, tuple[str, ...]]:
        """The text without its marks, the part of it that is in links, and the links that begin in it."""
        first, *pieces = marked.split(_LINK)
        texts = [first]
        hrefs: list[str] = []
        linked = [first] if self._open_link is not None else []
        for piece in pieces:
            text = piece[1:]
            if piece[0] == _LINK_CLOSE:
                self._open_link = None
            else:
                href = self._open_link = next(self._hrefs)
                if "#" in href and text.strip() in _PERMALINK_SIGNS:
                    continue
                if not texts[-1] and not is_code and href not in hrefs[-1:]:
                    texts.append(" ")  # neighbouring links are set apart by their style
                hrefs.append(href)
                linked.append(text)
            texts.append(text)
        return "".join(texts), " ".join(linked), tuple(hrefs)


def join_runs(runs: Iterable[Run]) -> str:
    parts, line = [], None
    for run in runs:
        if run.text:
            parts.append(" " if run.line == line else "\n")
            parts.append(run.text)
            line = run.line
    return "".join(parts[1:])


def _mark(body: LexborNode) -> tuple[list[Box], list[str]]:
    """Returns the boxes and the links' hrefs, in the order of their opening marks."""
    boxes, hrefs = [], []
    for node in body.traverse():
        tag = node.tag_id
        if tag not in _MARKED:
            continue
        if tag in _BOXES:
            _insert_before(node, _OPEN_MARK)
            _insert_after(node, _CLOSE_MARK)
            boxes.append(Box(node, _BOXES[tag], 0, 0, []))
        elif tag in _LINKS:
            if (href := node.attributes.get("href")) is not None:
                _insert_before(node, _LINK_OPEN_MARK)
                _insert_after(node, _LINK_CLOSE_MARK)
                hrefs.append(href)
        else:
            _insert_before(node, _BREAK_MARK if tag in BREAKS else b" ")
    return boxes, hrefs


def _take_code(first: str, pieces: Iterator[str], boxes: Iterator[Box]) -> tuple[str, str]:
    """Reads to the end of a <pre>. Returns its text, and the piece after it."""
    parts, depth = [first[1:]], 1
    for piece in pieces:
        mark = piece[0]
        if mark == _OPEN:
            next(boxes)
            depth += 1
        elif mark == _CLOSE:
            depth -= 1
            if depth == 0:
                break
        # Highlighters wrap each line in a block, which may end with a line break of its own.
        if mark == _BREAK or (parts and parts[-1] and not parts[-1].endswith("\n") and piece[1:2] != "\n"):
            parts.append("\n")
        if piece[1:]:
            parts.append(piece[1:])
    return "".join(parts), piece
