"""When a page says that it was published."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from turbohtml import Document

from sitecrawler.extract.dates.elements import is_recent, shown_date
from sitecrawler.extract.dates.formats import parse_stated_date
from sitecrawler.extract.text import JSON_LD
from sitecrawler.units import format_time

# Meta names less their punctuation, a group for each degree of trust.
_META = re.compile(
    r"(\w{0,80}articlepublishedtime)"
    r"|(\w{0,80}(?:pub(?:lish(?:ed|ing)?|lication)?(?:date|time|at)|published|issued)|citationdate|sailthrudate)"
    r"|(citationonlinedate)|((?:dc|dcterms|article)?(?:date)?created|creationdate)|((?:dc|dcterms)?date)"
)
_FIRST_VAGUE = 4
_PUNCTUATION = re.compile(r"[-_:.]")

# Schema.org types whose date is the page's, unlike a comment's, an image's or a reviewed book's.
_POST_TYPE = re.compile(
    r"(?:Article|Posting|BlogPost|Report|ClaimReview|Recipe|HowTo|Question|Dataset|Episode)\Z", re.I
)
_PAGE_TYPE = re.compile(r"(?:Page|CreativeWork|\A)\Z", re.I)
_MAX_SCRIPTS = 100
_DATE_KEYS = ("datePublished", "datePosted", "dateCreated")
_PUBLISHED_VALUE = re.compile(r'"datePublished"\s*+:\s*+"([^"]{1,80})"')


def published_at(tree: Document, meta: Sequence[tuple[str, str]], urls: tuple[str, ...]) -> str | None:
    """Find the date of publication. `meta` has lower-case names, and `urls` is the address, then the canonical."""
    stated, vague = _from_meta(meta)
    moment = _from_json_ld(tree, urls) or stated or shown_date(tree, urls)
    if not moment and not is_recent(vague):  # templates fill such tags with the time of the request
        moment = vague
    return format_time(moment) if moment else None


def _from_meta(meta: Sequence[tuple[str, str]]) -> tuple[float, float]:
    """Return the best date of publication and 0, or else 0 and the best date that may be one."""
    dates = []
    for name, content in meta:
        if "date" in name or "pub" in name or name.endswith(("issued", "created")):
            known = _META.fullmatch(_PUNCTUATION.sub("", name[:80]))
            if known and (moment := parse_stated_date(content)):
                dates.append((known.lastindex or 0, moment))
    rank, moment = min(dates, default=(0, 0))
    return (moment, 0) if rank < _FIRST_VAGUE else (0, moment)


def _from_json_ld(tree: Document, urls: tuple[str, ...]) -> float | None:
    posts, pages = [], []
    for script in tree.select(JSON_LD)[:_MAX_SCRIPTS]:
        for item in _items(script.text):
            moments = (parse_stated_date(_text(item[key])) for key in _DATE_KEYS if key in item)
            if moment := next(filter(None, moments), None):
                types = [_text(one) for one in _listed(item.get("@type", ""))]
                if any(map(_POST_TYPE.search, types)):
                    posts.append((moment, item))
                elif any(map(_PAGE_TYPE.search, types)):
                    pages.append((moment, item))
    return _only_date(posts, urls) or _only_date(pages, urls)


def _items(text: str) -> Iterator[dict[str, Any]]:
    """Yield the JSON-LD items that may describe the page. Those nested deeper describe something else."""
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
    """Return the date of the item at this address, or of the only post, which two plugins may both describe."""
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
    """Return a value as text. JSON-LD may wrap any value in a list or an object."""
    value = next(iter(_listed(value)), None)
    if isinstance(value, dict):
        value = value.get("@value") or value.get("@id")
    return str(value) if isinstance(value, str | int) else ""
