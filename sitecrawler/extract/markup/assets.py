"""The files that a browser loads with a page, as they are written."""

import re

from turbohtml import Document

from sitecrawler.extract.css import css_hrefs
from sitecrawler.extract.markup.head import LinkTags, embedded_document

# An address may hold commas. It ends at a space, and its descriptors end at a comma.
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|[^,]*+)", re.ASCII)


def attribute_values(tree: Document, name: str, *tags: str) -> list[str]:
    return [value for node in tree.iter_elements(tags) if (value := node.attr(name))]


def assets_of(tree: Document, link_tags: LinkTags) -> list[str]:
    """Return the images, scripts and stylesheets, and then what srcset, media, icons and inline CSS name."""
    hrefs = [*attribute_values(tree, "src", "img"), *attribute_values(tree, "src", "script"), *link_tags.stylesheets]
    hrefs += [*link_tags.other_assets, *attribute_values(tree, "poster", "video")]
    hrefs += attribute_values(tree, "src", "video", "audio", "source", "track")
    for srcset in attribute_values(tree, "srcset", "img", "source"):
        hrefs += [href.rstrip(",") for href in _CANDIDATE.findall(srcset)]
    for node in tree.iter_elements(("embed", "object")):
        if not embedded_document(node):
            hrefs.append(node.attr("data") or node.attr("src") or "")
    for node in tree.iter_elements("style"):
        css = node.text
        if "url(" in css or "URL(" in css or "@import" in css:
            hrefs += css_hrefs(css)
    for node in tree.select('[style*="url("]'):
        hrefs += css_hrefs(node.attr("style") or "")
    return hrefs
