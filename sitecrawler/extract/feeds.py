"""The entries of RSS, Atom and JSON feeds."""

import calendar
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from sitecrawler.extract.encoding import decode_text
from sitecrawler.extract.sitemaps import unpacked
from sitecrawler.extract.values import Entry
from sitecrawler.units import parse_date
from sitecrawler.urls import WEB_SCHEMES, resolve

# feedparser files dc:date with atom:updated and its like. A copy under another name tells them apart.
_DC_DATE = re.compile(r"<dc:date>((?:<!\[CDATA\[)?[^<]*)</dc:date>")


def feed_entries(body: bytes, content_type: str | None, url: str, is_json: bool) -> list[Entry]:
    text = decode_text(b"".join(unpacked(body)), content_type)
    entries = []
    for item in _json_items(text) if is_json else _xml_items(text, url):
        target = resolve(item.target.strip(), url)
        if target and target.startswith(WEB_SCHEMES):
            entries.append(item._replace(target=target))
    return entries


def _json_items(text: str) -> Iterator[Entry]:
    items = json.loads(text).get("items")
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict) and isinstance(item.get("url"), str):
            published = parse_date(str(item.get("date_published") or ""))
            modified = parse_date(str(item.get("date_modified") or ""))
            yield Entry(item["url"], modified or published, published=published)


def _xml_items(text: str, url: str) -> Iterator[Entry]:
    import feedparser  # slow to import, and most crawls meet no feed

    text = re.sub(r"<!ENTITY\b[^<>]*>", "", text)  # feedparser would expand the simple ones
    text = _DC_DATE.sub(r"\g<0><created>\1</created>", text)
    feed = feedparser.parse(
        io.BytesIO(text.encode()),  # given a string, it might fetch it
        response_headers={"content-location": url, "content-type": "application/xml; charset=utf-8"},
        resolve_relative_uris=False,
        sanitize_html=False,
    )
    for item in feed.entries:
        if href := _page_of(item, is_rss=feed.get("version", "").startswith("rss")):
            published = _time(item, "published_parsed") or _time(item, "created_parsed")
            modified = _time(item, "updated_parsed") or published
            yield Entry(href, modified, published=published)


def _time(item: Any, name: str) -> float | None:
    date = dict.get(item, name)  # the item's own get() answers for one date with another
    return calendar.timegm(date) if date else None


def _page_of(item: Any, is_rss: bool) -> str | None:
    for link in item.get("links", ()):
        if link.get("rel") == "alternate" and link.get("href"):
            return str(link["href"])
    guid = str(item.get("id", ""))
    # In Atom an id is only a name; in RSS a guid is an address unless it says otherwise.
    return guid if is_rss and item.get("guidislink") and guid.startswith(WEB_SCHEMES) else None
