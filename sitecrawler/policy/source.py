"""The `source` argument: which URLs it answers, and under which name."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sitecrawler.policy.scope import is_loopback
from sitecrawler.urls import WEB_SCHEMES, host_of, name_of, origin_of, resolve, split


def site_name(host: str) -> str:
    """Return the name that a host, its www twin and their spellings with a final dot have in common."""
    return host.removeprefix("www.").replace(".:", ":").removesuffix(".")


@dataclass(frozen=True)
class Source:
    place: Path | str  # a build folder, or a preview server's origin
    seeds: tuple[str, ...]

    def __post_init__(self) -> None:
        if other := next((seed for seed in self.seeds if not self.answers(host_of(seed))), None):
            raise ValueError(f"it answers for one site, but the seeds name {host_of(other)} too")
        if isinstance(self.place, str) and self.answers(host_of(self.place)):
            raise ValueError("that is the seed's own site; give the real site's address as the seed")

    def answers(self, host: str) -> bool:
        return site_name(host) == site_name(host_of(self.seeds[0]))

    def proper_url(self, url: str) -> str:
        """Move a URL from the other scheme or the www twin to the seed's origin, or each page would have copies."""
        if any(origin_of(url) == origin_of(seed) for seed in self.seeds):
            return url
        return with_origin(origin_of(self.seeds[0]), url)

    def under_real_name(self, href: str, asked_url: str) -> str:
        """Give the site's real name to an address that names the preview server."""
        url = resolve(href, with_origin(str(self.place), asked_url))
        if not url or not url.startswith(WEB_SCHEMES) or "//" not in href:
            return href
        is_its_own = _are_one_server(host_of(url), host_of(str(self.place)))
        return with_origin(origin_of(asked_url), url) + "".join(url.partition("#")[1:]) if is_its_own else href

    def exposes(self, origins_with_secrets: Iterable[str]) -> bool:
        """Whether secrets that are meant for https alone would cross a network in the clear."""
        schemes = {split(origin)[0] for origin in origins_with_secrets}
        is_plain = isinstance(self.place, str) and self.place.startswith("http:")
        return is_plain and schemes == {"https://"} and not is_loopback(name_of(host_of(str(self.place))))


def with_origin(origin: str, url: str) -> str:
    return origin + "".join(split(url)[2:])


def _are_one_server(host: str, other: str) -> bool:
    """Whether two addresses name one server, as 127.0.0.1 and localhost do."""
    same_port = host.rpartition(":")[2] == other.rpartition(":")[2]
    return host == other or (same_port and is_loopback(name_of(host)) and is_loopback(name_of(other)))
