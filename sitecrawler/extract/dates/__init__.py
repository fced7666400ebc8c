"""When a page says that it was published."""

import json
import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitecrawler.extract.dates.elements import own_date
from sitecrawler.extract.dates.formats import parse_stated_date
from sitecrawler.extract.markup.elements import Elements
from sitecrawler.extract.markup.head import MetaTags
from sitecrawler.units import format_time

# Meta names less their punctuation, the most trusted first.
_PUBLISHED_META = (
    "articlepublishedtime ogarticlepublishedtime ogpublishedtime datepublished ogdatepublished articlepublished"
    " citationpublicationdate citationdate citationonlinedate dctermsissued dcdateissued prismpublicationdate"
    " pubdate ogpubdate publishdate publisheddate publishedtime publishedat published publicationdate"
    " parselypubdate sailthrudate cxenseparserecspublishtime cxenseparsepublishtime originalpublicationdate"
)
_VAGUE_META = "dctermscreated dcdatecreated articlecreated datecreated creationdate created dctermsdate dcdate date"
_META_RANKS = {name: rank for rank, name in enumerate(f"{_PUBLISHED_META} {_VAGUE_META}".split())}
_FIRST_VAGUE = len(_PUBLISHED_META.split())
_PUNCTUATION = re.compile(r"[-_:.]")
_MARKED = "[itemprop~=datePublished i], [property$=datePublished], .published, .dt-published"

# Schema.org types whose date is the page's, unlike a comment's, an image's or a reviewed book's.
_POST_TYPE = re.compile(
    r"(?:Article|Posting|BlogPost|Report|ClaimReview|Recipe|HowTo|Question|Dataset|Episode)\Z", re.I
)
_PAGE_TYPE = re.compile(r"(?:Page|CreativeWork|\A)\Z", re.I)
_DATE_KEYS = ("datePublished", "datePosted", "dateCreated")
_PUBLISHED_VALUE = re.compile(r'"datePublished"\s*+:\s*+"([^"]{1,80})"')


def published_at(
    tree: LexborHTMLParser, source: str, found: Elements, meta: MetaTags, urls: tuple[str, ...]
) -> str | None:
    """`urls` are the page's own addresses: the one that was fetched, then its canonical."""
    moment = _from_json_ld(found.by_tag["script"], urls) if found.by_tag["script"] else None
    stated, vague = _from_meta(meta)
    moment = moment or stated
    if not moment and source.rfind("ublished") >= 0:  # far cheaper than the selector, and half the cost of `in`
        moment = own_date(tree, tree.css(_MARKED), urls, are_marked=True)
    if not moment and found.by_tag["time"]:
        moment = own_date(tree, found.by_tag["time"], urls, are_marked=False)
    moment = moment or vague
    return format_time(moment) if moment else None


def _from_meta(meta: MetaTags) -> tuple[float | None, float | None]:
    """The best date of publication, or else the best date that may be one."""
    dates = []
    for name, content in meta.properties + meta.named:
        if "date" in name or "publi" in name or name.endswith(("issued", "created")):
            rank = _META_RANKS.get(_PUNCTUATION.sub("", name))
            if rank is not None and (moment := parse_stated_date(content)):
                dates.append((rank, moment))
    if not dates:
        return None, None
    rank, moment = min(dates)
    return (moment, None) if rank < _FIRST_VAGUE else (None, moment)


def _from_json_ld(scripts: list[LexborNode], urls: tuple[str, ...]) -> float | None:
    posts, pages = [], []
    for script in scripts:
        if "ld+json" not in (script.attributes.get("type") or "").lower():
            continue
        for item in _items(script.text()):
            moments = (parse_stated_date(_text(item[key])) for key in _DATE_KEYS if key in item)
            if moment := next(filter(None, moments), None):
                types = [_text(one) for one in _listed(item.get("@type", ""))]
                if any(map(_POST_TYPE.search, types)):
                    posts.append((moment, item))
                elif any(map(_PAGE_TYPE.search, types)):
                    pages.append((moment, item))
    return _only_date(posts, urls) or _only_date(pages, urls)


def _items(text: str) -> Iterator[dict[str, Any]]:
    """Those that may describe the page. What is nested deeper is a part of it, or something else."""
    if not any(key in text for key in _DATE_KEYS):
        return
    try:
        waiting = [json.loads(text, strict=False)]
    except (ValueError, RecursionError):  # stray commas, quotes and comments are common
        waiting = [{"datePublished": value} for value in _PUBLISHED_VALUE.findall(text)]
    while waiting:
        item = waiting.pop()
        if isinstance(item, list):
            waiting += reversed(item)
        elif isinstance(item, dict):
            yield item
            waiting += item.get("mainEntity"), item.get("@graph")


def _only_date(dated: list[tuple[float, dict[str, Any]]], urls: tuple[str, ...]) -> float | None:
    """Of several items, the one at this address. Two plugins may describe one post, each in its own zone."""
    own = {url.rstrip("/") for url in urls}
    for moment, item in dated:
        addresses = (_text(item.get(key)) for key in ("url", "@id", "mainEntityOfPage"))
        if any(address.partition("#")[0].rstrip("/") in own for address in addresses):
            return moment
    moments = {moment for moment, _ in dated}
    headlines = {_text(item.get("headline")) for _, item in dated}
    is_one_post = len(headlines - {""}) <= 1 and (len(moments) == 1 or "" not in headlines)
    return dated[0][0] if dated and is_one_post else None


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _text(value: object) -> str:
    """JSON-LD may wrap any value in a list or an object."""
    value = next(iter(_listed(value)), None)
    if isinstance(value, dict):
        value = value.get("@value") or value.get("@id")
    return str(value) if isinstance(value, str | int) else ""
