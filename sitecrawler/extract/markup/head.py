"""What a page's <meta> and <link> elements say, and which documents it embeds."""

import re
from typing import NamedTuple

from turbohtml import Document, Element, parse

from sitecrawler.extract.links import is_followed
from sitecrawler.extract.markup.tags import written_head
from sitecrawler.extract.markup.tree import Source
from sitecrawler.extract.media import media_type

_FEED_TYPES = {"application/rss+xml", "application/atom+xml", "application/rdf+xml", "application/feed+json"}
_ASSET_RELS = {"icon", "apple-touch-icon", "mask-icon", "manifest", "preload", "modulepreload"}
_IGNORED_CANONICAL = "[hreflang], [lang], [media], [type]"  # Google takes it for an alternate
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
    """What the <meta> elements say."""

    def __init__(self, tree: Document) -> None:
        self.named: list[tuple[str, str]] = []
        self.properties: list[tuple[str, str]] = []  # Open Graph's and RDFa's names
        self.refreshes: list[Refresh] = []
        self.description: str | None = None
        self.language: str | None = None
        self.upgrades_requests = False  # browsers load its http assets over https
        for node in tree.iter_elements("meta"):
            content = node.attr("content") or ""
            if name := node.attr("name"):
                name = name.strip().lower()
                self.named.append((name, content))
                if name == "description" and self.description is None:
                    self.description = content
            if name := node.attr("property"):
                self.properties.append((name.strip().lower(), content))
            if name := node.attr("http-equiv"):
                name = name.strip().lower()
                if name == "refresh" and len(self.refreshes) < _MAX_REFRESHES:
                    self.refreshes.append(Refresh(content, node.closest("noscript") is not None))
                elif name == "content-language" and self.language is None:
                    self.language = content
                elif name == "content-security-policy":
                    self.upgrades_requests |= "upgrade-insecure-requests" in content.lower()


class LinkTags:
    """What the <link> elements say. Each list holds hrefs as written."""

    def __init__(self, tree: Document, source: Source) -> None:
        self.canonicals: list[str] = []
        self.followed: list[str] = []
        self.feeds: list[str] = []
        self.stylesheets: list[str] = []
        self.other_assets: list[str] = []
        self.alternates: list[tuple[str, str]] = []  # hreflang and href
        has_stray_canonical = False
        for node in tree.iter_elements("link"):
            href, rel = node.attr("href"), node.attr("rel")
            if not href or not rel:
                continue
            rels = rel.lower().split()
            if "stylesheet" in rels:
                self.stylesheets.append(href)
            elif "alternate" in rels and _is_feed(href, media_type(node.attr("type"))):
                self.feeds.append(href)
            elif is_followed(rels, node.attr("hreflang")):
                self.followed.append(href)
                if "alternate" in rels and (language := node.attr("hreflang")):
                    self.alternates.append((language, href))
            elif not _ASSET_RELS.isdisjoint(rels) and node.attr("as") != "fetch":
                self.other_assets.append(href)
            if "canonical" in rels and not node.matches(_IGNORED_CANONICAL):
                if node.matches("head > *"):
                    self.canonicals.append(href)
                else:
                    has_stray_canonical = True
        if has_stray_canonical and not self.canonicals:
            self.canonicals = _written_canonicals(source.text)


def _written_canonicals(source: str) -> list[str]:
    """Find the canonicals in the head as it was written, which a stray element or a PHP warning ends early.

    One in the body may be anyone's, such as a commenter's, and does not count.
    """
    links = parse(written_head(source)).select(f"link[rel~=canonical i]:not({_IGNORED_CANONICAL})")
    return [href for link in links if (href := link.attr("href"))]


def _is_feed(href: str, media: str) -> bool:
    # JSON Feed 1.0 is announced as plain JSON, but so is each WordPress API address.
    return media in _FEED_TYPES or (media == "application/json" and "feed" in href)


def title_of(tree: Document) -> str | None:
    """Return the page's title, and not a drawing's."""
    return next((node.text for node in tree.iter_elements("title") if node.namespace.value == "html"), None)


def embedded_document(node: Element) -> str | None:
    """Return the href of an embed or object, unless it is plainly played or drawn."""
    href = (node.attr("data") or node.attr("src") or "").strip()
    path = href.partition("#")[0].partition("?")[0]
    is_played = _PLAYED_TYPE.search(media_type(node.attr("type"))) or _PLAYED_FILE.search(path)
    return None if is_played else href or None
