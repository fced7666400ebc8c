"""What `forget` keeps out. A target has no scheme, so it holds for http and https alike."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from sitecrawler.urls import Normalizer, decoded_forms, split


class Target(NamedTuple):
    host: str
    rest: str = ""  # a URL's path and query, with "/" for the root; a prefix of them; or nothing, for the whole host
    is_prefix: bool = False

    def __str__(self) -> str:
        return self.host + self.rest + "*" * self.is_prefix

    @property
    def is_whole_host(self) -> bool:
        return not self.rest or (self.is_prefix and self.rest == "/")

    def covers(self, url: str) -> bool:
        """Whether it takes in a URL, which must be an identity."""
        _, host, path, query = split(url)
        if host != self.host or self.is_whole_host:
            return host == self.host
        if not self.is_prefix:
            return (path or "/") + query == self.rest
        # Identity drops a folder's final slash, and an old site escapes Japanese in an encoding of its own.
        spellings = decoded_forms(path + query) | decoded_forms(path + "/" + query)
        spellings |= {re.sub("//+", "/", spelling) for spelling in spellings}  # as most servers read a sloppy link
        return any(spelling.startswith((self.rest, unquote(self.rest))) for spelling in spellings)


class Forgotten:
    def __init__(self, targets: Iterable[Target] = (), normalizer: Normalizer | None = None) -> None:
        self._normalizer = normalizer or Normalizer()
        self._by_host: dict[str, list[Target]] = defaultdict(list)
        self._urls: dict[str, Target] = {}  # there may be thousands on one host
        for target in targets:
            if target.is_prefix or target.is_whole_host:
                self._by_host[target.host].append(target)
            else:
                self._urls[str(target)] = target

    def __bool__(self) -> bool:
        return bool(self._by_host or self._urls)

    def target_for(self, url: str) -> str | None:
        """Find the target that covers a URL, in any spelling."""
        if not self:
            return None
        url = self._normalizer.address(url).url
        _, host, path, query = split(url)
        wider = (target for target in self._by_host.get(host, ()) if target.covers(url))
        found = next(wider, None) or self._urls.get(host + (path or "/") + query)
        return str(found) if found else None

    def has_whole_host(self, host: str) -> bool:
        return any(target.is_whole_host for target in self._by_host.get(host, ()))
