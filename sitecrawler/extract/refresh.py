"""The value of a Refresh header or meta tag (HTML §4.2.5.3)."""

import re

from sitecrawler.extract.links import Resolver

_REFRESH = re.compile(r"""\s*+[\d.]++(?:\s*+[;,]|\s)\s*+(?:url\s*+=\s*+)?+(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)
_NO_DELAY = re.compile(r"\s*+(?:0++(?!\d)|\.)")  # browsers ignore a fraction of a second


def refresh_target(content: str) -> str | None:
    """Return the address that it names, as written."""
    match = _REFRESH.match(content)
    return (match[1] or match[2] or match[3]) if match else None


def refresh_redirect(content: str, url: str, resolver: Resolver | None = None) -> str | None:
    """Return where the page at `url` redirects to, if the refresh is instant and leads to another page."""
    href = (refresh_target(content) or "").partition("#")[0]
    target = (resolver or Resolver(url)).web_url(href) if _NO_DELAY.match(content) else None
    return None if target is None or target == Resolver(url).web_url(url.partition("#")[0]) else target
