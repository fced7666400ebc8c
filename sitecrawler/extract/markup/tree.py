"""A page's tree as a visitor's browser would have it, without running its scripts."""

from typing import NamedTuple

from turbohtml import Document, Element, parse, parse_fragment

from sitecrawler.extract.encoding import charset_of
from sitecrawler.extract.markup.shadow import attach_shadow_roots
from sitecrawler.extract.markup.streaming import finish_streaming
from sitecrawler.extract.markup.tags import close_swallowing_tags, has_self_closed_tag, xml_as_html
from sitecrawler.extract.media import media_type


class Source(NamedTuple):
    """A page as it was written."""

    body: bytes
    encoding: str  # its name in the WHATWG Encoding standard

    @property
    def text(self) -> str:
        return self.body.decode(f"whatwg-{self.encoding}", "replace").removeprefix("\ufeff")


def build_tree(body: bytes, content_type: str | None) -> tuple[Document, Source]:
    """Decode and parse a page."""
    tree = _parse(body, charset_of(content_type))
    source = Source(body, tree.encoding or "UTF-8")
    if media_type(content_type) == "application/xhtml+xml":
        tree = _parse(xml_as_html(source.text))
    elif has_self_closed_tag(body):
        tree = _parse(close_swallowing_tags(source.text))
    if templates := list(tree.iter_elements("template")):
        finish_streaming(tree, templates)
        attach_shadow_roots(tree)
        tree.remove("template")
    for noscript in list(tree.iter_elements("noscript")):
        _parse_content(noscript)
    return tree, source


def _parse(markup: bytes | str, charset: str | None = None) -> Document:
    # With scripting on, a noscript holds plain text, so an element opened there can't outlive it.
    return parse(
        markup,
        encoding=charset,
        detect_encoding=True,
        positions=False,
        scripting=True,
        allow_declarative_shadow_roots=False,  # the library would hide a closed one from us
    )


def _parse_content(noscript: Element) -> None:
    """Parse a noscript's text, since its links, images and robots tags are meant for the likes of us."""
    if "<" in (text := noscript.text):
        noscript.clear()
        noscript.extend(list(parse_fragment(text, positions=False).remove("template")))
