"""A presentation: each slide under its title, and then its notes."""

from typing import IO

import pptx

from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.files.office.paragraphs import Element, lines, parse
from sitecrawler.extract.files.office.parts import add_links, add_related


def read_powerpoint(file: IO[bytes], builder: Builder) -> str:
    presentation = pptx.Presentation(file)
    for slide in presentation.slides:
        root = parse(slide.part.blob)
        add_links(slide.part, root, builder)
        if title := _take_title(root):
            builder.add_heading(title, level=1)
        else:
            builder.begin_section()
        for line in lines(root):
            builder.add_text(line.text)
        add_related(slide.part, ("diagramData", "chart", "notesSlide"), builder)
    return str(presentation.core_properties.title)


def _take_title(slide: Element) -> str:
    """Removes it, so that it isn't read twice."""
    for shape in slide.iter("{*}sp"):
        placeholder = shape.find(".//{*}ph")
        if placeholder is not None and placeholder.get("type") in ("title", "ctrTitle"):
            shape.getparent().remove(shape)
            return " ".join(line.text for line in lines(shape)).strip()
    return ""
