"""Which hosts and folders belong to a crawl."""

import ipaddress
from collections.abc import Iterable

from sitecrawler.urls import Normalizer, name_of, split

MAX_RESEEDED_SUBDOMAINS = 100
_ENDING_IN_IPV4 = tuple(map(ipaddress.IPv6Network, ("::ffff:0:0/96", "::/96", "64:ff9b::/96")))  # the last is NAT64's
_LOCAL_NAT64 = ipaddress.IPv6Network("64:ff9b:1::/48")  # RFC 8215


def is_subdomain(host: str, seed_host: str) -> bool:
    name, seed_name = name_of(host), name_of(seed_host)
    return name != seed_name and ("." + name).endswith("." + seed_name.removeprefix("www."))


def is_www_twin(host: str, other: str) -> bool:
    return host == "www." + other or other == "www." + host


def folder_of(seed: str) -> str:
    """Return a URL's path up to the last "/", spelt as in an identity."""
    path = split(Normalizer(keep_slash=True).address(seed).url)[2]
    return path.rpartition("/")[0] + "/"


def is_in_folders(url: str, folders: Iterable[str]) -> bool:
    """Whether a URL lies in one of the folders, or is that folder without its final "/"."""
    return (split(url)[2] + "/").startswith(tuple(folders))


def is_private(name: str) -> bool:
    """Whether a name or address is, on its face, off the public internet."""
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return ("." + name.rstrip(".")).endswith(".localhost")
    if isinstance(address, ipaddress.IPv6Address):
        if any(address in network for network in _ENDING_IN_IPV4):
            address = ipaddress.IPv4Address(address.packed[-4:])
        elif address in _LOCAL_NAT64:
            return True
        else:
            address = address.sixtofour or address
    return not address.is_global or address.is_multicast


def is_loopback(name: str) -> bool:
    """Whether it is each visitor's own machine. The name must come from a resolved URL."""
    is_address = name.startswith("127.") and name.replace(".", "").isdigit()
    return is_address or name in ("localhost", "::1", "0.0.0.0") or name.endswith(".localhost")
