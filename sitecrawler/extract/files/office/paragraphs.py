"""The paragraphs and tables in a part's XML. Word and the shapes of all three programs name them alike.

The libraries' own `text` leaves out text boxes, content controls, tracked insertions and every word that has ruby.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from lxml import etree

Element = Any  # lxml has no type annotations

_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
# Ruby and furigana, tracked deletions, the copy of a shape for old programs, and tab stops.
_UNSEEN = ("{*}rt", "{*}rPh", "{*}del", "{*}moveFrom", "{*}Fallback", "{*}tabs", "{*}tabLst")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_RELATIONSHIP_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_LINK_FIELD = re.compile(r'HYPERLINK\s+"([^"]+)"')


class Line(NamedTuple):
    text: str
    paragraph: Element | None = None  # None for a table's row


def parse(xml: bytes) -> Element:
    root = etree.fromstring(xml, _PARSER)
    etree.strip_elements(root, *_UNSEEN)
    return root


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def lines(element: Element) -> Iterator[Line]:
    """A text box follows the paragraph that holds it."""
    name = name_of(element)
    if name == "tr" and all(len(cell.findall(".//{*}p")) <= 1 for cell in element):
        yield Line(" ".join(text_of(paragraph) for paragraph in element.iter("{*}p")))
        return
    if name == "p":
        yield Line(text_of(element), element)
    for child in element:
        yield from lines(child)


def text_of(element: Element) -> str:
    """Without that of the paragraphs within it."""
    pieces = []
    for child in element:
        name = name_of(child)
        if name == "t":
            pieces.append(child.text or "")
        elif name in _CHARACTERS:
            pieces.append(_CHARACTERS[name])
        elif name != "p" and child.get("type") != "slidenum":
            pieces.append(text_of(child))
    return "".join(pieces)


def links(root: Element, targets: Mapping[str, str]) -> Iterator[tuple[str, str | None]]:
    """Each href with its text. `targets` holds the part's addresses by the id of their relationship."""
    for link in root.iter("{*}hyperlink", "{*}hlinkClick"):
        if href := targets.get(link.get(_RELATIONSHIP_ID)):
            run = link if name_of(link) == "hyperlink" else link.getparent().getparent()
            yield href, text_of(run)
    # Word also keeps links as fields, whose code may be split over several runs.
    codes = "".join(code.text or "" for code in root.iter("{*}instrText"))
    codes += " ".join(value for field in root.iter("{*}fldSimple") for value in field.values())
    for href in _LINK_FIELD.findall(codes):
        yield href, None
