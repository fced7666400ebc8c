"""The HTTP Link header (RFC 8288). The parsers of requests and aiohttp split inside quoted strings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sitecrawler.extract.links import Resolver, is_followed

_LINK = re.compile(r"""<([^<>]*+)>((?:[^",<]++|"(?:[^"\\]++|\\.)*+"?)*+)""", re.S)
_PARAMETER = re.compile(r""";\s*+([^\s=;"]++)\s*+(?:=\s*+(?:"((?:[^"\\]++|\\.)*+)"?|([^;]*+)))?""", re.S)


class HeaderLinks(NamedTuple):
    canonical: str | None = None
    related: tuple[str, ...] = ()  # as in Document, the canonical among them


def read_link_headers(values: list[str], url: str) -> HeaderLinks:
    resolver = Resolver(url)
    canonical, related = None, []
    for href, parameters in _links(values):
        # An anchor makes it a statement about some other resource (§3.2).
        if parameters.get("anchor") and resolver.web_url(parameters["anchor"]) != url:
            continue
        rels = parameters.get("rel", "").lower().split()
        is_canonical = "canonical" in rels and parameters.keys().isdisjoint(("hreflang", "lang", "media", "type"))
        if canonical is None and is_canonical and (canonical := resolver.web_url(href.strip() or url)):
            related.append(canonical)
        elif is_followed(rels, parameters.get("hreflang")):
            related.append(href)
    return HeaderLinks(canonical, resolver.pages(related))


def _links(values: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    for value in values:
        for href, rest in _LINK.findall(value):
            parameters: dict[str, str] = {}
            for name, quoted, bare in _PARAMETER.findall(rest):
                parameters.setdefault(name.lower(), quoted or bare.strip().strip("'"))  # the first counts (§3.3)
            yield href, parameters
