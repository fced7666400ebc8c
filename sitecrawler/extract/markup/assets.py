"""The files that a browser loads with a page, as they are written."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from sitecrawler.extract.css import css_hrefs
from sitecrawler.extract.markup.elements import Elements
from sitecrawler.extract.markup.head import LinkTags, embedded_documents

# An address may hold commas. It ends at a space, and its descriptors end at a comma.
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|[^,]*+)", re.ASCII)


def plain_assets(found: Elements, link_tags: LinkTags) -> list[str]:
    return [*found.values("img", "src"), *found.values("script", "src"), *link_tags.stylesheets]


def other_assets(tree: LexborHTMLParser, source: str, found: Elements, link_tags: LinkTags) -> list[str]:
    """Those in srcset, media, icons and inline CSS."""
    hrefs = [*link_tags.other_assets, *found.values("video", "poster")]
    for tag in ("video", "audio", "source", "track"):
        hrefs += found.values(tag, "src")
    for srcset in (*found.values("img", "srcset"), *found.values("source", "srcset")):
        hrefs += [href.rstrip(",") for href in _CANDIDATE.findall(srcset)]
    for element in found.attributes("embed", "object"):
        if not embedded_documents([element]):
            hrefs.append(element.get("data") or element.get("src") or "")
    return [*hrefs, *_in_styles(tree, source, found)]


def _in_styles(tree: LexborHTMLParser, source: str, found: Elements) -> Iterator[str]:
    for node in found.by_tag["style"]:
        css = node.text()
        if "url(" in css or "URL(" in css or "@import" in css:
            yield from css_hrefs(css)
    if "url(" in source:  # far cheaper than the selector
        for node in tree.css('[style*="url("]'):
            yield from css_hrefs(node.attrs.get("style") or "")
