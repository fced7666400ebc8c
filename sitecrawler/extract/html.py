"""An HTML page's links, metadata and visible text."""

import re
from collections.abc import Iterable
from itertools import starmap

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from sitecrawler.extract.content import read_content
from sitecrawler.extract.encoding import decode
from sitecrawler.extract.links import MAX_LINKS, Resolver
from sitecrawler.extract.selectors import select_fields
from sitecrawler.extract.text import SHAPING_TAGS, one_line, tag_ids
from sitecrawler.extract.values import Document, Link, Page, ReadOptions
from sitecrawler.policy.codes import Reason

MAX_NESTING = 10_000

_FEED_TYPES = {"application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json"}
_REFRESH = re.compile(r"""\s*[\d.]+\s*(?:[;,]\s*|\s+)(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)
_USUAL = ReadOptions()
_CONTAINERS = (b"div", b"ul", b"ol", b"dl", b"section", b"blockquote")
_ANCHORS = tag_ids("a area")
_OTHERS = tag_ids("frame iframe meta link base title script img")
_WANTED = frozenset(_ANCHORS | _OTHERS | SHAPING_TAGS)


def is_too_deep(body: bytes) -> bool:
    """A quick look for the usual runaway nesting, which takes the parser quadratic time."""
    if body.count(b"<") <= MAX_NESTING:
        return False
    return any(body.count(b"<" + tag) - body.count(b"</" + tag) > MAX_NESTING for tag in _CONTAINERS)


def refresh_target(content: str) -> str | None:
    """The address in a Refresh header or meta tag."""
    match = _REFRESH.match(content)
    return (match[1] or match[2] or match[3]) if match else None


def read_html(body: bytes, content_type: str | None, url: str, options: ReadOptions = _USUAL) -> Document:
    encoding, source = decode(body, content_type, url)
    tree = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
    elements = [node for node in tree.root.traverse() if node.tag_id in _WANTED] if tree.root else []
    found = _Elements(elements)
    resolver = Resolver(url, encoding)
    if base := resolver.web_url(next(iter(found.values("base", "href")), None)):
        resolver = Resolver(base, encoding)

    def urls(hrefs: Iterable[str]) -> tuple[str, ...]:
        return tuple(filter(None, map(resolver.web_url, list(dict.fromkeys(hrefs))[:MAX_LINKS])))

    images = found.values("img", "src")
    assets = [*images, *found.values("script", "src"), *found.related("stylesheet")] if options.assets else []
    meta = found.named_meta()
    descriptions = (content for name, content in meta if name == "description")
    root = tree.root.attributes if tree.root else {}
    links = tuple(filter(None, starmap(resolver.link, found.hrefs.values())))
    content = read_content(tree, elements, one_line(found.title), url)
    page = Page(
        title=one_line(found.title),
        description=one_line(next(descriptions, None)),
        lang=one_line(root.get("lang") or root.get("xml:lang") or found.http_equiv("content-language")),
        canonical=next(iter(urls(found.related("canonical"))), None),
        text=content.text,
        main_text=content.main_text,
        fields=dict(select_fields(source, options.selectors)) if options.selectors else {},
    )
    return Document(
        page,
        links=links,
        main_links=urls(href.partition("#")[0] for href in content.hrefs),
        sections=content.sections,
        is_listing=content.is_listing,
        feeds=tuple(Link(feed, None) for feed in urls(found.feeds())),
        assets=urls(assets),
        images=tuple({source.partition("?")[0][:200] for source in images}),
        meta=meta,
        encoding=encoding,
        has_scripts=bool(found.elements["script"]),
        problem=Reason.TOO_MANY_LINKS if found.has_more_links else None,
    )


class _Elements:
    """The elements that matter, gathered in one pass."""

    def __init__(self, nodes: list[LexborNode]) -> None:
        self.title: str | None = None
        self.hrefs: dict[str, tuple[str, str | None, bool]] = {}  # href, anchor text and nofollow
        self.has_more_links = False
        self.elements: dict[str, list[dict[str, str | None]]] = {
            tag: [] for tag in ("meta", "link", "base", "script", "img")
        }
        for node in nodes:
            tag = node.tag_id
            if tag in _ANCHORS:
                attributes = node.attributes
                href, mark, _ = (attributes.get("href") or "").partition("#")
                if href or (not mark and "href" in attributes):  # a bare fragment stays on this page
                    rel = attributes.get("rel")
                    self._add(href, node, rel is not None and "nofollow" in rel.lower().replace(",", " ").split())
            elif tag in _OTHERS:
                self._take(_OTHERS[tag], node)
        if target := refresh_target(self.http_equiv("refresh") or ""):
            self._add(target, None, False)

    def _take(self, tag: str, node: LexborNode) -> None:
        if tag in self.elements:
            self.elements[tag].append(node.attributes)
        elif tag == "title":
            if self.title is None and node.parent and node.parent.tag not in ("svg", "g", "symbol"):
                self.title = node.text()
        elif source := node.attributes.get("src"):
            self._add(source, None, False)

    def _add(self, href: str, node: LexborNode | None, nofollow: bool) -> None:
        known = self.hrefs.get(href)
        if known is None:
            if len(self.hrefs) < MAX_LINKS:
                self.hrefs[href] = href, _anchor_text(node), nofollow
            else:
                self.has_more_links = True
        elif not known[1] or (known[2] and not nofollow):
            self.hrefs[href] = href, known[1] or _anchor_text(node), known[2] and nofollow

    def values(self, tag: str, name: str) -> list[str]:
        return [value for element in self.elements[tag] if (value := element.get(name))]

    def named_meta(self) -> tuple[tuple[str, str], ...]:
        return tuple(
            (name.strip().lower(), element.get("content") or "")
            for element in self.elements["meta"]
            if (name := element.get("name"))
        )

    def http_equiv(self, name: str) -> str | None:
        for element in self.elements["meta"]:
            if (element.get("http-equiv") or "").strip().lower() == name:
                return element.get("content")
        return None

    def related(self, rel: str, types: set[str] | None = None) -> list[str]:
        return [
            href
            for element in self.elements["link"]
            if (href := element.get("href"))
            and rel in (element.get("rel") or "").lower().split()
            and (types is None or (element.get("type") or "").partition(";")[0].strip().lower() in types)
        ]

    def feeds(self) -> list[str]:
        # JSON Feed 1.0 is announced as plain JSON, but so is each WordPress API address.
        old_json = [href for href in self.related("alternate", {"application/json"}) if "feed" in href]
        return [*self.related("alternate", _FEED_TYPES), *old_json]


def _anchor_text(node: LexborNode | None) -> str | None:
    if node is None:
        return None
    text = node.text_lexbor()
    if text and not text.isspace():
        return text
    image = node.css_first("[alt]")
    return image.attributes["alt"] if image else None
