"""Which hosts and URLs belong to a crawl."""

import ipaddress
import re
from dataclasses import dataclass

from sitecrawler.policy.codes import Reason
from sitecrawler.policy.urls import MAX_URL_LENGTH, decoded_forms, name_of

MAX_RESEEDED_SUBDOMAINS = 100
MAX_REDIRECTS = 10


@dataclass(frozen=True)
class Scope:
    max_depth: int | None = None
    include: re.Pattern[str] | None = None
    exclude: re.Pattern[str] | None = None

    def refusal(self, url: str, fetch_url: str, depth: int) -> Reason | None:
        """The first rule that keeps this URL out. Seeds have depth 0 and are exempt."""
        if len(fetch_url) > MAX_URL_LENGTH:
            return Reason.URL_TOO_LONG
        if depth == 0:
            return None
        if self.include or self.exclude:
            forms = decoded_forms(url) | decoded_forms(fetch_url)
            if self.exclude and any(map(self.exclude.search, forms)):
                return Reason.EXCLUDED
            if self.include and not any(map(self.include.search, forms)):
                return Reason.EXCLUDED
        if self.max_depth is not None and depth > self.max_depth:
            return Reason.MAX_DEPTH
        return None


def is_subdomain(host: str, seed_host: str) -> bool:
    name, seed_name = name_of(host), name_of(seed_host)
    return name != seed_name and ("." + name).endswith("." + seed_name.removeprefix("www."))


def is_www_twin(host: str, other: str) -> bool:
    return host == "www." + other or other == "www." + host


def is_private(name: str) -> bool:
    """Whether a name or address is, on its face, off the public internet."""
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return ("." + name.rstrip(".")).endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return not address.is_global or address.is_multicast
