"""The files that a browser loads with a page, as they are written."""

import re

from turbohtml import Document

from sitecrawler.extract.css import css_hrefs
from sitecrawler.extract.markup.head import LinkTags, MetaTags, embedded_document

# An address may hold commas. It ends at a space, and its descriptors end at a comma.
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|[^,]*+)", re.ASCII)
_FOR_SHARING = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image")


def attribute_values(tree: Document, name: str, *tags: str) -> list[str]:
    return [value for node in tree.iter_elements(tags) if (value := node.attr(name))]


def assets_of(tree: Document, link_tags: LinkTags) -> list[str]:
    """Return the images, scripts and stylesheets, and then what srcset, media, icons and inline CSS name."""
    hrefs = [*attribute_values(tree, "src", "img"), *attribute_values(tree, "src", "script"), *link_tags.stylesheets]
    hrefs += [*link_tags.other_assets, *attribute_values(tree, "poster", "video")]
    hrefs += attribute_values(tree, "src", "video", "audio", "source", "track")
    hrefs += attribute_values(tree, "data-src", "img", "source", "video")  # which a script loads when it is in view
    for name in ("href", "xlink:href"):
        hrefs += [href for href in attribute_values(tree, name, "use", "image") if not href.startswith("#")]
    for name in ("srcset", "data-srcset"):
        for srcset in attribute_values(tree, name, "img", "source"):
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


def pictures_for_sharing(meta: MetaTags) -> list[str]:
    """Return the pictures for previews. Other sites load these, so one over http is no mixed content."""
    return [href for name, href in (*meta.properties, *meta.named) if name in _FOR_SHARING and href.strip()]
