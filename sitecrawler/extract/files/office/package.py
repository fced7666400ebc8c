"""The zip file of an office document, and the parts in it that refer to one another (ECMA-376 part 2)."""

import io
import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from sitecrawler.units import MB

Element = Any  # lxml has no type annotations

# A file may unpack to this much plus so many times its size. Ordinary XML packs to a tenth or so, a bomb to 1/1000.
_UNPACKED_BYTES, _UNPACKED_RATIO = 20 * MB, 100
_SAFELY = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}
_ID = "relationships}id"
_PARSER = etree.XMLParser(**_SAFELY)
# Ruby and furigana, tracked deletions, the copy of a shape for old programs, and tab stops.
_UNSEEN = ("{*}rt", "{*}rPh", "{*}del", "{*}moveFrom", "{*}Fallback", "{*}tabs", "{*}tabLst")


class TooLarge(Exception):
    """The file would unpack to far more than an ordinary one."""


class Relationship(NamedTuple):
    kind: str  # the last word of its type, which Strict Open XML keeps
    target: str


class Package:
    def __init__(self, body: bytes) -> None:
        self.archive = ZipFile(io.BytesIO(body))
        members = self.archive.infolist()
        if sum(member.file_size for member in members) > _UNPACKED_BYTES + _UNPACKED_RATIO * len(body):
            raise TooLarge
        self._names = {_key(member.filename): member.filename for member in members}
        self.root = Part(self, "")

    def part(self, path: str) -> "Part | None":
        name = self._names.get(_key(path))
        return Part(self, name) if name else None


class Part:
    def __init__(self, package: Package, name: str) -> None:
        self._package = package
        self.name = name

    def read(self) -> bytes:
        return self._package.archive.read(self.name)

    def parse(self) -> Element:
        root = etree.fromstring(self.read(), _PARSER)
        etree.strip_elements(root, *_UNSEEN)
        return root

    def stream(self, *tags: str) -> Iterator[Element]:
        """Yield the elements of a part that may be huge, each of which is then forgotten."""
        with self._package.archive.open(self.name) as file:
            for _, element in etree.iterparse(file, tag=tags, **_SAFELY):
                yield element
                element.clear()
                if element.getprevious() is not None:
                    element.getparent().remove(element.getprevious())

    def related(self, *kinds: str) -> Iterator["Part"]:
        """Yield the parts that it refers to, kind by kind. Those that the file lacks are passed over."""
        for kind in kinds:
            targets = dict.fromkeys(one.target for one in self._relationships.values() if one.kind == kind)
            yield from filter(None, map(self._at, targets))

    def named_by(self, element: Element) -> "Part | None":
        return self.with_id(attribute(element, _ID))

    def with_id(self, id: str) -> "Part | None":
        relationship = self._relationships.get(id)
        return self._at(relationship.target) if relationship else None

    def has_links(self) -> bool:
        return any(one.kind == "hyperlink" for one in self._relationships.values())

    def href(self, element: Element) -> str | None:
        """Return where a link leads, unless that is within the file. Word writes NULL for an address that it lost."""
        kind, target = self._relationships.get(attribute(element, _ID), ("", ""))
        return target if kind == "hyperlink" and target != "NULL" and not target.startswith("#") else None

    def _at(self, target: str) -> "Part | None":
        return self._package.part(posixpath.join(posixpath.dirname(_key(self.name)), target.replace("\\", "/")))

    @cached_property
    def _relationships(self) -> dict[str, Relationship]:
        part = self._at(f"_rels/{posixpath.basename(_key(self.name))}.rels")
        return {
            one.get("Id"): Relationship(one.get("Type", "").rpartition("/")[2], one.get("Target", ""))
            for one in (part.parse() if part else ())
        }


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, ending: str) -> str:
    """Return the attribute whose name ends so, since Strict Open XML has other namespaces."""
    return "" if element is None else next((value for name, value in element.items() if name.endswith(ending)), "")


def value(element: Element, *path: str) -> str:
    """Return one of Word's properties."""
    return attribute(element.find("/".join("{*}" + name for name in path)), "val")


def whole(digits: str | None, default: int) -> int:
    return int(digits) if digits and digits.isdecimal() and len(digits) < 9 else default


def _key(path: str) -> str:
    return posixpath.normpath("/" + unquote(path).replace("\\", "/").lstrip("/")).lower()[1:]
