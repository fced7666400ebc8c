"""Which proxy the environment names for a URL, by curl's rules."""

import ipaddress
from collections.abc import Mapping
from contextlib import suppress

from sitecrawler.urls import host_of, name_of


def proxy_for(url: str, variables: Mapping[str, str]) -> str | None:
    """Find the proxy for a URL. `variables` has the keys of `getproxies`: "http", "https", "all" and "no"."""
    proxy = variables.get(url.partition(":")[0]) or variables.get("all")
    if not proxy or _is_exempt(name_of(host_of(url)), variables.get("no", "")):
        return None
    return proxy if "://" in proxy else "http://" + proxy


def is_socks(proxy: str | None) -> bool:
    return bool(proxy and proxy.lower().startswith("socks"))


def resolves_names(proxy: str | None) -> bool:
    """Whether the proxy is given a site's name, and not its address."""
    return bool(proxy and not proxy.lower().startswith(("socks://", "socks4://", "socks5://")))


def _is_exempt(name: str, no_proxy: str) -> bool:
    entries = no_proxy.lower().replace(",", " ").split()
    if entries == ["*"]:
        return True
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return ("." + name.rstrip(".")).endswith(tuple("." + entry.strip(".") for entry in entries))
    for entry in entries:
        with suppress(ValueError):  # it is a name
            if address in ipaddress.ip_network(entry.strip("[]"), strict=False):
                return True
    return False
