"""A Word document: its body, and then what stands around it."""

import re
from typing import IO

import docx

from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.files.office.paragraphs import Element, lines, parse
from sitecrawler.extract.files.office.parts import add_links, add_related

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_AROUND_THE_BODY = ("diagramData", "chart", "footnotes", "endnotes", "header", "footer")
_HEADING_STYLE = re.compile(r"heading ([1-9])|title", re.IGNORECASE)  # stored in English in every language


def read_word(file: IO[bytes], builder: Builder) -> str:
    document = docx.Document(file)
    styles = {style.get(_W + "styleId"): style for style in document.styles.element.iter(_W + "style")}
    root = parse(document.part.blob)
    for text, paragraph in lines(root):
        if paragraph is not None and (level := _heading_level(paragraph, styles)):
            builder.add_heading(text, level)
        else:
            builder.add_text(text)
    add_links(document.part, root, builder)
    add_related(document.part, _AROUND_THE_BODY, builder)
    return str(document.core_properties.title)


def _heading_level(paragraph: Element, styles: dict[str, Element]) -> int | None:
    """By its outline level, or that of its style or of one that this is based on."""
    element, parent = paragraph, _value(paragraph, "pPr", "pStyle")
    for _ in range(len(styles) + 1):  # styles may be based on each other in a loop
        outline = _value(element, "pPr", "outlineLvl")
        if outline.isdecimal():
            return int(outline) + 1 if int(outline) < 9 else None  # 9 is body text
        if name := _HEADING_STYLE.fullmatch(_value(element, "name")):
            return int(name[1] or 1)
        if parent not in styles:
            break
        element = styles[parent]
        parent = _value(element, "basedOn")
    return None


def _value(element: Element, *path: str) -> str:
    found = element.find("/".join(_W + name for name in path))
    return "" if found is None else str(found.get(_W + "val", ""))
