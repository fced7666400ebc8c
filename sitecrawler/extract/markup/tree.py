"""A page's tree as a visitor's browser would have it, without running its scripts."""

from functools import lru_cache

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from sitecrawler.extract.markup.shadow import attach_shadow_roots
from sitecrawler.extract.markup.simplify import simplify
from sitecrawler.extract.markup.streaming import finish_streaming
from sitecrawler.extract.markup.xhtml import close_swallowing_tags, xml_as_html

_OPTIONS = LexborDocumentOptions.WO_EVENTS
# Ends whatever one noscript left open, so that it can't swallow the next.
_END_OF_NOSCRIPT = "<!----></iframe></script></style></textarea></title></template>"


def build_tree(source: str, is_xml: bool = False, simplified: bool = False) -> LexborHTMLParser:
    source = xml_as_html(source) if is_xml else close_swallowing_tags(source)
    if simplified:
        source = simplify(source)
    # With scripting on, a noscript holds plain text, so an element opened there can't outlive it.
    tree = LexborHTMLParser(source, options=_OPTIONS, scripting=True)
    if templates := tree.tags("template"):
        finish_streaming(tree, templates)
        attach_shadow_roots(tree, templates)
    if noscripts := tree.tags("noscript"):
        _parse_contents(noscripts)
    return tree


def _parse_contents(noscripts: list[LexborNode]) -> None:
    """Their links, images and robots tags are meant for the likes of us. One parser for all is much cheaper."""
    texts = {number: text for number, node in enumerate(noscripts) if "<" in (text := node.text(deep=False))}
    if not texts:
        return
    source = "".join(f"<template id={number}>{text}{_END_OF_NOSCRIPT}" for number, text in texts.items())
    parsed = {template.id: template for template in LexborHTMLParser(source, options=_OPTIONS).tags("template")}
    for number in texts:
        noscript = noscripts[number]
        for text_node in noscript.iter(include_text=True):
            text_node.decompose(recursive=False)
        template = parsed.get(str(number))
        for content in template.template_fragments() if template else ():
            for child in content.iter(include_text=True):
                noscript.insert_child(child)


def with_attribute(within: LexborNode, name: str, condition: str = "") -> list[LexborNode]:
    """For a rare one that only the page can have set. The source is quicker to search, and can't escape a name."""
    return within.css(f"[{name}]{condition}") if name.encode() in _in_lower_case(within.parser.raw_html) else []


@lru_cache(maxsize=1)
def _in_lower_case(source: bytes) -> bytes:
    return source.lower()
