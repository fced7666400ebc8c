"""Writes a tree as GitHub-flavoured Markdown."""

import re

from turbohtml import Element, Markdown

from sitecrawler.extract.links import MARKDOWN_SCHEMES, Resolver
from sitecrawler.extract.text import HEADINGS
from sitecrawler.urls import MAX_URL_LENGTH
from sitecrawler.urls.secrets import without_session

_OPTIONS = Markdown(
    inline=Markdown.Inline(quote_open="", quote_close=""),
    tables=Markdown.Tables(header="detect", cell_blocks="text"),
)
_LANGUAGE = re.compile(r"(?:^| )(?:language-|lang-|highlight-(?:source-)?|brush: ?)(?!default|none|text)([\w+#]{1,20})")
_MAX_ADDRESSES = 20_000_000  # letters in all. The parser copies an unclosed link into every block that follows


def markdown_of(root: Element, resolver: Resolver) -> str:
    """Write the Markdown, with absolute links. It changes the tree."""
    room = _MAX_ADDRESSES
    for image in root.iter_elements("img"):
        source = resolver.web_url(image.attr("data-src") or image.attr("src"))
        if source and image.attr("alt") != "" and image.attr("width") not in ("0", "1"):  # else it is decoration
            image.attrs["src"] = without_session(source)
        else:
            image.extract()
    addresses: dict[str, str | None] = {}  # many links differ only in their fragments
    for link in root.iter_elements("a"):
        address, mark, fragment = (link.attr("href") or "").partition("#")
        if address not in addresses and room > 0:
            addresses[address] = _absolute(address, resolver)
        base = addresses.get(address) if room > 0 else None
        url = f"{base}{mark}{fragment.strip()}" if base and len(base) + len(fragment) <= MAX_URL_LENGTH else None
        if url and (link.text.strip() or link.select_one("img")):
            link.attrs["href"] = url
            room -= len(url)
        else:
            link.tag = "span"
    # A link can't hold blocks in Markdown, so the heading of a linked card would be lost.
    for heading in list(root.iter_elements(HEADINGS)):
        if (card := heading.closest("a")) is not None:
            heading.wrap_children(Element("a", {"href": card.attr("href")}))
            card.tag = "div"
    for code in root.iter_elements("pre"):
        _name_language(code)
    return root.to_markdown(_OPTIONS)


def _absolute(address: str, resolver: Resolver) -> str | None:
    url = resolver.resolve(address)
    return without_session(url) if url and url.startswith(MARKDOWN_SCHEMES) else None


def _name_language(code: Element) -> None:
    """Name the language on the block itself, where a highlighter names it on a box around it."""
    if (box := code.closest("[class*=lang], [class*=highlight-], [class*=brush]")) is None:
        return
    if language := _LANGUAGE.search(box.attr("class") or ""):
        code.attrs["class"] = f"language-{language[1]}"
