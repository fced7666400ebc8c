"""Tells from its address whether a URL is a view of another page, such as its history or its rows in another order."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar
from urllib.parse import unquote

from sitecrawler.families.paging import first_page
from sitecrawler.urls import readable, split

# Those that well-known applications offer of every page. They are sampled like any family, only less.
_VIEWS = {
    # MediaWiki
    "?action=edit": r"[?&](?:ve)?action=(?:edit|submit)(?:&|$)",
    "?action=history": r"[?&]action=history(?:&|$)",
    "?action=info": r"[?&]action=info(?:&|$)",
    "?oldid=*": r"[?&]oldid=",
    "?returnto=*": r"[?&]returnto=",
    "?printable=yes": r"[?&]printable=yes",
    # WordPress
    "?replytocom=*": r"[?&]replytocom=",
    "?share=*": r"[?&]share=",
    "?add-to-cart=*": r"[?&]add-to-cart=",
    "?redirect_to=*": r"[?&]redirect_to=",
    # DokuWiki and PukiWiki
    "?do=edit": r"[?&]do=(?:edit|revisions|diff|backlink|login)(?:&|$)",
    "?cmd=edit": r"[?&]cmd=(?:edit|diff|backup|freeze|unfreeze)(?:&|$)",
}
_NAMES = list(_VIEWS)
_ANY = re.compile("|".join(f"({pattern})" for pattern in _VIEWS.values()))
_APPLICATION = re.compile(r".{0,200}\.(?:php|cgi|aspx?|jsp|pl)$|/[^/\d]+/")
_NAMES_AN_ITEM = re.compile(r"(?:\w*_)?(?:id|no|p|item|product|sku|title|name|code)=", re.IGNORECASE)
_DATE = re.compile(r"(?<!\d)[12]\d{3}[-/]?[01]?\d(?:[-/]?[0-3]?\d)?(?!\d)|[?&](?:date|day|month|year|ymd?)=")
_WORD = re.compile(r"[^\W_]+")
#: A view whose main content has so many links is a list, and no content of its own.
LINKS_OF_A_LIST = 5
_MOST_PARAMETERS = 4  # that are left out in turn, to find the page that is viewed
_MANY_FILTERS = 4
_Known = TypeVar("_Known")


def known_view(url: str) -> str | None:
    """Name the URL's family if it is a known view. Each script or folder has its own, as it may be another program."""
    match = _ANY.search(url) if "?" in url else None
    if not match or not match.lastindex:
        return None
    application = _APPLICATION.match(split(url)[2])
    place = readable(application[0]) if application else "/"
    return place + ("*" if place.endswith("/") else "") + _NAMES[match.lastindex - 1]


def param_names(url: str) -> list[str]:
    query = url.partition("?")[2]
    return [pair.partition("=")[0] for pair in query.split("&")] if query else []


def viewed_page(url: str, find: Callable[[str], _Known | None]) -> _Known | None:
    """Find the known URL that this one only adds parameters to. One that names an item, as ?id=7 does, is no view."""
    place, _, query = url.partition("?")
    if not query:
        return None
    pairs = query.split("&")
    for pair in pairs[:_MOST_PARAMETERS] if len(pairs) > 1 else ():
        shorter = f"{place}?{'&'.join(other for other in pairs if other != pair)}"
        if not _NAMES_AN_ITEM.match(pair) and (row := find(shorter)):
            return row
    return None if len(pairs) == 1 and _NAMES_AN_ITEM.match(query) else find(place)


def plain_address(url: str) -> str:
    """Leave out the parameters that name no item, such as those that sort a list."""
    place, _, query = url.partition("?")
    return f"{place}?{'&'.join(filter(_NAMES_AN_ITEM.match, query.split('&')))}".removesuffix("?")


def only_names_its_source(url: str, family_name: str, source: str) -> bool:
    """Whether all that sets it apart within its family comes from its source's address, as in /tea/print."""
    own, fixed, theirs = (set(_WORD.findall(unquote(unquote(text)))) for text in (url, family_name, source))
    return own - fixed <= theirs


def is_a_step(url: str, source: str) -> bool:
    """Whether it is the next page of a list or the next day of a calendar."""
    return first_page(url) == first_page(source) or _DATE.sub("", url) == _DATE.sub("", source)


def names_a_date_or_filters(url: str) -> bool:
    _, _, path, query = split(url)
    return "&" in query or "," in query or "%2C" in query or bool(_DATE.search(path + query))


def is_filtered(url: str, links: Iterable[str]) -> bool:
    """Whether it is one of the countless ways to reshuffle a list: it has, or offers to add, many parameters."""
    path, mark, query = url.partition("?")
    if not mark:
        return False
    longer = (
        link for link in links if link.count("&") > query.count("&") and link.partition("?")[0].rstrip("/") == path
    )
    return len(param_names(url)) >= _MANY_FILTERS or len(list(islice(longer, _MANY_FILTERS))) == _MANY_FILTERS
