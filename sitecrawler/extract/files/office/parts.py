"""Reads a part of a package, as python-docx and python-pptx both give it."""

from collections.abc import Iterator
from typing import Any

from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.files.office.paragraphs import Element, lines, links, parse

Part = Any


def add_links(part: Part, root: Element, builder: Builder) -> None:
    targets = {id: relation.target_ref for id, relation in part.rels.items() if relation.is_external}
    for href, text in links(root, targets):
        builder.add_link(href, text)


def add_related(part: Part, kinds: tuple[str, ...], builder: Builder) -> None:
    """The text and links of the parts that it refers to, kind by kind."""
    seen = set()  # each section may have its own copy of a header
    for related in _related(part, kinds):
        root = parse(related.blob)
        text = "\n".join(line.text for line in lines(root))
        if text not in seen:
            seen.add(text)
            builder.add_text(text)
        add_links(related, root, builder)


def _related(part: Part, kinds: tuple[str, ...]) -> Iterator[Part]:
    for kind in kinds:
        for relation in part.rels.values():
            if relation.reltype.endswith(f"/{kind}") and not relation.is_external:
                yield relation.target_part
