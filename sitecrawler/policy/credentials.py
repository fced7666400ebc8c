"""Which origins get the user's passwords and headers."""

from collections.abc import Iterable, Mapping

from sitecrawler.urls import host_of, origin_of


def headers_by_origin(seeds: Iterable[tuple[str, str | None]], headers: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Give each seed's origin its headers. Those of an http seed also go to https, but never the reverse."""
    found: dict[str, dict[str, str]] = {}
    for url, authorization in seeds:
        if headers or authorization:
            own = found.setdefault(origin_of(url), dict(headers))
            secure = found.setdefault("https://" + host_of(url), dict(headers))
            if authorization:
                own["Authorization"] = authorization
                if secure.get("Authorization") == headers.get("Authorization"):
                    secure["Authorization"] = authorization
    return found


def merge_cookies(given: str, received: str) -> str:
    """Join two Cookie headers. A cookie that the site has just set replaces the given one of that name."""
    pairs = (pair.strip() for pair in f"{given};{received}".split(";"))
    return "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())
