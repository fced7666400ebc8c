"""An HTML page's links, metadata and visible text."""

from itertools import starmap

import turbohtml

from sitecrawler.codes import Reason
from sitecrawler.extract.content import read_content
from sitecrawler.extract.dates import published_at
from sitecrawler.extract.encoding import decode
from sitecrawler.extract.flaws import Inspection
from sitecrawler.extract.links import Resolver
from sitecrawler.extract.markup.assets import other_assets, plain_assets
from sitecrawler.extract.markup.elements import Elements
from sitecrawler.extract.markup.head import LinkTags, MetaTags, Refresh, embedded_documents
from sitecrawler.extract.markup.images import media_sources
from sitecrawler.extract.markup.tree import build_tree
from sitecrawler.extract.media import media_type
from sitecrawler.extract.refresh import refresh_redirect, refresh_target
from sitecrawler.extract.selectors import select_fields
from sitecrawler.extract.text import one_line
from sitecrawler.extract.values import Document, Link, Page, ReadOptions
from sitecrawler.urls import WEB_SCHEMES, resolve

_USUAL = ReadOptions()


def read_html(
    body: bytes, content_type: str | None, url: str, options: ReadOptions = _USUAL, simplified: bool = False
) -> Document:
    encoding, source = decode(body, content_type, url)
    tree = build_tree(source, media_type(content_type) == "application/xhtml+xml", simplified)
    found = Elements(tree)
    meta, link_tags = MetaTags(found.by_tag["meta"]), LinkTags(found.by_tag["link"], source)
    resolver = Resolver(url, encoding)
    if (bases := found.values("base", "href")) and (base := resolve(bases[0], url, encoding)):
        resolver = Resolver(base, encoding) if base.startswith(WEB_SCHEMES) else resolver

    title = one_line(found.title())
    root = tree.root.attributes if tree.root else {}
    canonicals = resolver.web_urls(link_tags.canonicals)[:1]
    embeds = embedded_documents(found.attributes("embed", "object"))
    media = found.attributes("img", "video", "audio", "source", "iframe", "embed", "object")
    inspection, is_secure = Inspection(tree, found, link_tags, resolver, url), url.startswith("https:")
    assets: list[str] = []
    if options.assets or is_secure:
        assets = [*plain_assets(found, link_tags), *other_assets(tree, source, found, link_tags)]
    if is_secure:
        inspection.note_insecure([*assets, *embeds, *found.values("iframe", "src")], meta)
    redirect = _take_refreshes(meta.refreshes, found, url, resolver)
    published = published_at(turbohtml.parse(source), meta.properties + meta.named, (url, *canonicals))
    content = read_content(tree, found, title, url)  # last, since it changes the tree
    page = Page(
        title=title,
        description=one_line(meta.description),
        lang=one_line(root.get("lang") or root.get("xml:lang") or meta.language),
        canonical=canonicals[0] if canonicals else None,
        text=content.text,
        main_text=content.main_text,
        published_at=published,
        fields=dict(select_fields(source, options.selectors)) if options.selectors else {},
    )
    return Document(
        page,
        links=tuple(filter(None, starmap(resolver.link, found.hrefs.values()))),
        main_links=resolver.web_urls([href.partition("#")[0] for href in content.hrefs]),
        related=resolver.pages([*canonicals, *link_tags.followed, *embeds]),
        redirect=redirect,
        sections=content.sections,
        is_listing=content.is_listing,
        unquotable=content.unquotable,
        feeds=tuple([Link(feed, None) for feed in resolver.web_urls(link_tags.feeds)]),
        assets=resolver.web_urls(assets) if options.assets else (),
        markup=inspection.markup(page, content.hrefs),
        images=media_sources(media, url) if media else (),
        meta=tuple(meta.named),
        encoding=encoding,
        has_scripts=bool(found.by_tag["script"]),
        problem=_problem(found.has_more_links or resolver.has_dropped, simplified),  # once all is resolved
    )


def _problem(has_more_links: bool, simplified: bool) -> Reason | None:
    if has_more_links:
        return Reason.TOO_MANY_LINKS
    return Reason.PARTLY_READ if simplified else None


def _take_refreshes(refreshes: list[Refresh], found: Elements, url: str, resolver: Resolver) -> str | None:
    """Returns the first that is a redirect, and adds the others to the links."""
    redirect = None
    for content, in_noscript in refreshes:
        if not redirect and not in_noscript and (redirect := refresh_redirect(content, url, resolver)):
            continue
        if href := (refresh_target(content) or "").partition("#")[0]:
            found.add_link(href)
    return redirect
