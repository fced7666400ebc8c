"""What a page's <meta> and <link> elements say, and which documents it embeds."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawler.extract.links import is_followed
from sitecrawler.extract.markup.tags import written_head
from sitecrawler.extract.media import media_type

_FEED_TYPES = {"application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json"}
_ASSET_RELS = {"icon", "apple-touch-icon", "mask-icon", "manifest", "preload", "modulepreload"}
_MAX_REFRESHES = 10
_PLAYED_TYPE = re.compile(r"video/|audio/|image/|flash|shockwave|futuresplash|mplayer|realmedia|silverlight|ogg|java")
_PLAYED_FILE = re.compile(
    r"\.(?:sw[fv]|flv|spl|dcr|mp[34g]|mpeg|m4[av]|mov|qt|avi|wm[av]|as[fx]|webm|og[agv]|3gp|mkv|m3u8?|ra?m|wav|midi?"
    r"|aac|aiff?|flac|jpe?g|png|gif|webp|avif|svgz?|bmp|ico|tiff?)\Z",
    re.I,
)


class Refresh(NamedTuple):
    content: str
    in_noscript: bool


class MetaTags:
    def __init__(self, nodes: list[LexborNode]) -> None:
        self.named: list[tuple[str, str]] = []
        self.properties: list[tuple[str, str]] = []  # Open Graph's and RDFa's names
        self.refreshes: list[Refresh] = []
        self.description: str | None = None
        self.language: str | None = None
        self.upgrades_requests = False  # browsers load its http assets over https
        for node in nodes:
            attributes = node.attributes
            content = attributes.get("content") or ""
            if name := attributes.get("name"):
                name = name.strip().lower()
                self.named.append((name, content))
                if name == "description" and self.description is None:
                    self.description = content
            if name := attributes.get("property"):
                self.properties.append((name.strip().lower(), content))
            if name := attributes.get("http-equiv"):
                name = name.strip().lower()
                if name == "refresh" and len(self.refreshes) < _MAX_REFRESHES:
                    self.refreshes.append(Refresh(content, _is_inside(node, "noscript")))
                elif name == "content-language" and self.language is None:
                    self.language = content
                elif name == "content-security-policy":
                    self.upgrades_requests |= "upgrade-insecure-requests" in content.lower()


class LinkTags:
    """Each list holds hrefs as written."""

    def __init__(self, nodes: list[LexborNode], source: str) -> None:
        self.canonicals: list[str] = []
        self.followed: list[str] = []
        self.feeds: list[str] = []
        self.stylesheets: list[str] = []
        self.other_assets: list[str] = []
        self.alternates: list[tuple[str, str]] = []  # hreflang and href
        has_stray_canonical = False
        for node in nodes:
            attributes = node.attributes
            href, rel = attributes.get("href"), attributes.get("rel")
            if not href or not rel:
                continue
            rels = rel.lower().split()
            if "stylesheet" in rels:
                self.stylesheets.append(href)
            elif "alternate" in rels and _is_feed(href, media_type(attributes.get("type"))):
                self.feeds.append(href)
            elif is_followed(rels, attributes.get("hreflang")):
                self.followed.append(href)
                if "alternate" in rels and (language := attributes.get("hreflang")):
                    self.alternates.append((language, href))
            elif not _ASSET_RELS.isdisjoint(rels) and attributes.get("as") != "fetch":
                self.other_assets.append(href)
            if "canonical" in rels:
                if node.parent and node.parent.tag == "head":
                    self.canonicals.append(href)
                else:
                    has_stray_canonical = True
        if has_stray_canonical and not self.canonicals:
            self.canonicals = _written_canonicals(source)


def _written_canonicals(source: str) -> list[str]:
    """A stray element or a PHP warning ends the head early for the parser, but the rest is still the author's.

    One in the body may be anyone's, such as a commenter's.
    """
    links = LexborHTMLParser(written_head(source)).css("link[rel~=canonical i]")
    return [href for link in links if (href := link.attributes.get("href"))]


def _is_feed(href: str, media: str) -> bool:
    # JSON Feed 1.0 is announced as plain JSON, but so is each WordPress API address.
    return media in _FEED_TYPES or (media == "application/json" and "feed" in href)


def _is_inside(node: LexborNode, tag: str) -> bool:
    ancestor = node.parent
    while ancestor and ancestor.tag != tag:
        ancestor = ancestor.parent
    return ancestor is not None


def embedded_documents(elements: list[dict[str, str | None]]) -> list[str]:
    """The hrefs of embeds and objects, less those that are plainly played or drawn."""
    hrefs = []
    for element in elements:
        href = (element.get("data") or element.get("src") or "").strip()
        path = href.partition("#")[0].partition("?")[0]
        if href and not _PLAYED_TYPE.search(media_type(element.get("type"))) and not _PLAYED_FILE.search(path):
            hrefs.append(href)
    return hrefs
