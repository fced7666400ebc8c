"""The entries of a sitemap or a feed, as many as the crawl can hold."""

from collections.abc import Iterable

from sitecrawler.codes import Kind
from sitecrawler.extract import sitemaps
from sitecrawler.extract.feeds import feed_entries
from sitecrawler.extract.values import Entry, Sitemap

MAX_ENTRIES = 500_000  # ten times what the protocol allows
SITEMAP_FORMS = ("text", "urlset", "sitemapindex")


def read_entries(body: bytes, content_type: str | None, url: str, form: str) -> Sitemap:
    """Read a sitemap or a feed, in the `form` that `sitemaps.format_of` has found."""
    if form == "text":
        return _bounded(Kind.SITEMAP, sitemaps.text_entries(body))
    if form in SITEMAP_FORMS:
        return _bounded(Kind.SITEMAP, sitemaps.xml_entries(body, url, is_index=form == "sitemapindex"))
    return _bounded(Kind.FEED, feed_entries(body, content_type, url, is_json=form == "json"))


def _bounded(kind: Kind, entries: Iterable[Entry]) -> Sitemap:
    """Keep the entries that fit. Escapes and relative addresses can make the URLs far longer than the file."""
    kept: list[Entry] = []
    room = sitemaps.MAX_SITEMAP_BYTES
    for entry in entries:
        room -= len(entry.target)
        if room < 0 or len(kept) == MAX_ENTRIES:
            return Sitemap(kind, kept, is_cut=True)
        kept.append(entry)
    return Sitemap(kind, kept)
