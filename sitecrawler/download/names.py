"""Host names are resolved here and not by libcurl, so that we see each address before it is connected to."""

import asyncio
import socket
from typing import NamedTuple

from cachetools import TTLCache
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError

from sitecrawler.download.faults import lack_of_files
from sitecrawler.download.state import PerCrawler
from sitecrawler.policy.scope import is_private
from sitecrawler.units import MINUTE


class Addresses(NamedTuple):
    listed: str  # as CURLOPT_RESOLVE takes them
    any_private: bool


class Names(PerCrawler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._known: TTLCache[str, Addresses] = TTLCache(10_000, 5 * MINUTE)

    def known(self, name: str) -> Addresses | None:
        return self._known.get(name)

    async def resolve(self, name: str) -> Addresses:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            message = f"can't resolve {name}: {getattr(error, 'strerror', error)}"
            raise lack_of_files(error) or CannotResolveHostError(message) from None
        addresses = dict.fromkeys(str(entry[4][0]) for entry in found)
        listed = ",".join(f"[{address}]" if ":" in address else address for address in addresses)
        result = self._known[name] = Addresses(listed, any(map(is_private, addresses)))
        return result
