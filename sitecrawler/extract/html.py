"""An HTML page's links, metadata and visible text."""

from itertools import starmap

import turbohtml
from w3lib.encoding import resolve_encoding

from sitecrawler.codes import Reason
from sitecrawler.extract.content import read_content
from sitecrawler.extract.dates import published_at
from sitecrawler.extract.flaws import Inspection
from sitecrawler.extract.links import Resolver
from sitecrawler.extract.markup.assets import assets_of, attribute_values, pictures_for_sharing
from sitecrawler.extract.markup.head import LinkTags, MetaTags, Refresh, embedded_document, title_of
from sitecrawler.extract.markup.hyperlinks import Hyperlinks
from sitecrawler.extract.markup.images import media_sources
from sitecrawler.extract.markup.tree import build_tree
from sitecrawler.extract.refresh import refresh_redirect, refresh_target
from sitecrawler.extract.selectors import select_fields
from sitecrawler.extract.text import one_line
from sitecrawler.extract.values import Document, Link, Page, ReadOptions
from sitecrawler.urls import WEB_SCHEMES, resolve

_USUAL = ReadOptions()


def read_html(body: bytes, content_type: str | None, url: str, options: ReadOptions = _USUAL) -> Document:
    """Read all that we keep of a page from one parse of it."""
    tree, source = build_tree(body, content_type)
    resolver = _resolver(tree, url, source.encoding)
    meta, link_tags, hyperlinks = MetaTags(tree), LinkTags(tree, source), Hyperlinks(tree)
    title = one_line(title_of(tree))
    lang = tree.root and (tree.root.attr("lang") or tree.root.attr("xml:lang"))
    canonicals = resolver.web_urls(link_tags.canonicals)[:1]
    embeds = list(filter(None, map(embedded_document, tree.iter_elements(("embed", "object")))))
    images, has_scripts = media_sources(tree, url), tree.select_one("script") is not None
    inspection, is_secure = Inspection(tree, hyperlinks, link_tags, resolver, url), url.startswith("https:")
    assets = assets_of(tree, link_tags) if options.assets or is_secure else []
    if is_secure:
        inspection.note_insecure([*assets, *embeds, *attribute_values(tree, "src", "iframe")], meta)
    redirect = _take_refreshes(meta.refreshes, hyperlinks, url, resolver)
    tree.remove('style, script:not([type*="ld+json" i])')  # they can be most of a page, and the rest reads its text
    published = published_at(tree, meta.properties + meta.named, (url, *canonicals))
    content = read_content(tree, title, url, resolver, options)  # last, since it changes the tree
    page = Page(
        title=title,
        description=one_line(meta.description),
        lang=one_line(lang or meta.language),
        canonical=canonicals[0] if canonicals else None,
        text=content.text,
        main_text=content.main_text,
        published_at=published,
        fields=select_fields(source.text, options.selectors) if options.selectors else {},
        markdown=content.markdown,
    )
    return Document(
        page,
        links=tuple(filter(None, starmap(resolver.link, hyperlinks.by_href.values()))),
        main_links=resolver.web_urls([href.partition("#")[0] for href in content.hrefs]),
        related=resolver.pages([*canonicals, *link_tags.followed, *embeds]),
        redirect=redirect,
        sections=content.sections,
        is_listing=content.is_listing,
        unquotable=content.unquotable,
        feeds=tuple([Link(feed, None) for feed in resolver.web_urls(link_tags.feeds)]),
        assets=resolver.web_urls([*assets, *pictures_for_sharing(meta)]) if options.assets else (),
        markup=inspection.markup(page, content.hrefs, has_scripts),
        images=images,
        meta=tuple(meta.named),
        encoding=source.encoding,
        has_scripts=has_scripts,
        problem=Reason.TOO_MANY_LINKS if hyperlinks.has_more or resolver.has_dropped else None,  # once all is resolved
    )


def _resolver(tree: turbohtml.Document, url: str, encoding: str) -> Resolver:
    codec = resolve_encoding(encoding) or "utf-8"
    bases = attribute_values(tree, "href", "base")
    base = resolve(bases[0], url, codec) if bases else None
    return Resolver(base if base and base.startswith(WEB_SCHEMES) else url, codec)


def _take_refreshes(refreshes: list[Refresh], hyperlinks: Hyperlinks, url: str, resolver: Resolver) -> str | None:
    """Return the first that is a redirect, and add the others to the links."""
    redirect = None
    for content, in_noscript in refreshes:
        if not redirect and not in_noscript and (redirect := refresh_redirect(content, url, resolver)):
            continue
        if href := (refresh_target(content) or "").partition("#")[0]:
            hyperlinks.add(href)
    return redirect
