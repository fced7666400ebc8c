"""A presentation: each slide under its title, and then its notes."""

from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.files.office.package import Element, Part, whole
from sitecrawler.extract.files.office.paragraphs import Blocks, Item, add_related, as_gap


def read_powerpoint(part: Part, root: Element, builder: Builder) -> None:
    for entry in root.iterfind("{*}sldIdLst/{*}sldId"):
        if slide := part.named_by(entry):
            with as_gap(builder):
                _add_slide(slide, builder)
        else:
            builder.has_gaps = True


def _add_slide(slide: Part, builder: Builder) -> None:
    root = slide.parse()
    blocks = _Slide(slide, root, builder)
    title = next((shape for shape in root.iter("{*}sp") if _placeholder(shape) in ("title", "ctrTitle")), None)
    if title is not None and any(run.text.strip() for run in blocks.lines(title)):
        builder.add_heading(blocks.lines(title), level=1)
        title.getparent().remove(title)  # or it is read twice
    else:
        builder.begin_section()
    blocks.add(root)
    add_related(slide, ("diagramData", "chart", "notesSlide"), builder)


class _Slide(Blocks):
    def item(self, paragraph: Element) -> Item | None:
        """The content of a slide has bullets unless it says otherwise, and other shapes only if they say so."""
        shape, properties = paragraph.getparent().getparent(), paragraph.find("{*}pPr")
        depth = 0 if properties is None else whole(properties.get("lvl"), 0)
        if (numbers := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
            return Item(depth, shape, whole(numbers.get("startAt"), 1))
        if paragraph.find("{*}pPr/{*}buNone") is not None:
            return None
        is_content = _placeholder(shape) == "obj" or (depth and _placeholder(shape) == "body")
        return Item(depth) if is_content or paragraph.find("{*}pPr/{*}buChar") is not None else None


def _placeholder(shape: Element) -> str | None:
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return None if placeholder is None else str(placeholder.get("type", "obj"))
