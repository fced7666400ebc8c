"""Views that well-known applications offer of every page. They are sampled like any family, only less."""

import re

from sitecrawler.urls import readable, split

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


def known_view(url: str) -> str | None:
    """Name the URL's family if it is a known view. Each script or folder has its own, as it may be another program."""
    match = _ANY.search(url) if "?" in url else None
    if not match or not match.lastindex:
        return None
    application = _APPLICATION.match(split(url)[2])
    place = readable(application[0]) if application else "/"
    return place + ("*" if place.endswith("/") else "") + _NAMES[match.lastindex - 1]
