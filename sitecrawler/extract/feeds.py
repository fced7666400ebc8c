"""The entries of RSS, Atom and JSON feeds."""

import calendar
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from sitecrawler.extract.sitemaps import unpacked
from sitecrawler.extract.values import Entry
from sitecrawler.policy.units import parse_date
from sitecrawler.policy.urls import WEB_SCHEMES, resolve


def feed_entries(body: bytes, url: str, is_json: bool) -> list[Entry]:
    data = b"".join(unpacked(body))
    found = _json_items(data) if is_json else _xml_items(data, url)
    resolved = ((resolve(href.strip(), url), modified) for href, modified in found)
    return [Entry(target, modified) for target, modified in resolved if target and target.startswith(WEB_SCHEMES)]


def _json_items(data: bytes) -> Iterator[tuple[str, float | None]]:
    items = json.loads(data).get("items")
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict) and isinstance(item.get("url"), str):
            yield item["url"], parse_date(str(item.get("date_modified") or item.get("date_published") or ""))


def _xml_items(data: bytes, url: str) -> Iterator[tuple[str, float | None]]:
    import feedparser  # slow to import, and most crawls meet no feed

    data = re.sub(rb"<!ENTITY\b[^<>]*>", b"", data)  # feedparser would expand the simple ones
    feed = feedparser.parse(
        io.BytesIO(data),  # given a string, it might fetch it
        response_headers={"content-location": url, "content-type": "application/xml"},
        resolve_relative_uris=False,
        sanitize_html=False,
    )
    for item in feed.entries:
        if href := _page_of(item, is_rss=feed.get("version", "").startswith("rss")):
            date = dict.get(item, "updated_parsed") or item.get("published_parsed")
            yield href, calendar.timegm(date) if date else None


def _page_of(item: Any, is_rss: bool) -> str | None:
    for link in item.get("links", ()):
        if link.get("rel") == "alternate" and link.get("href"):
            return str(link["href"])
    guid = str(item.get("id", ""))
    # In Atom an id is only a name; in RSS a guid is an address unless it says otherwise.
    return guid if is_rss and item.get("guidislink") and guid.startswith(WEB_SCHEMES) else None
