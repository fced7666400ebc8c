"""What a public site names never leads to a loopback, private or link-local address."""

import asyncio
import socket
from urllib.request import getproxies, proxy_bypass

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler

from sitecrawler.codes import Reason
from sitecrawler.download.faults import OwnTrouble, Refused, check_open_files, end_run
from sitecrawler.download.options import RequestOptions
from sitecrawler.download.state import web_host
from sitecrawler.middlewares import Middleware
from sitecrawler.policy.scope import is_private
from sitecrawler.urls import name_of

PUBLIC_ONLY = "sitecrawler_public_only"  # meta: the handler must not connect to a private address


class PrivateAddressMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._has_proxy = crawler.settings.getbool("HTTPPROXY_ENABLED") and bool({"http", "https"} & set(getproxies()))
        self._resolves_privately: LRUCache[str, bool] = LRUCache(10_000)

    async def process_request(self, request: Request) -> None:
        named_by, host = RequestOptions.of(request).named_by, web_host(request)
        if named_by is None or host is None or named_by == host:
            return
        namer = name_of(named_by)
        if await self._is_private(namer, proxied=self._has_proxy and not proxy_bypass(namer)):
            return
        proxied = bool(request.meta.get("proxy"))
        if await self._is_private(name_of(host), proxied):
            self.count("refused/private_address")
            raise Refused(Reason.PRIVATE_ADDRESS, f"{named_by} is public, but {host} is a private address")
        request.meta[PUBLIC_ONLY] = not proxied  # the name could resolve otherwise a moment from now

    async def _is_private(self, name: str, proxied: bool) -> bool:
        if proxied or is_private(name):
            return is_private(name)
        if name not in self._resolves_privately:
            try:
                found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
            except (OSError, UnicodeError) as error:
                try:
                    check_open_files(error)
                except OwnTrouble as trouble:
                    raise end_run(self.crawler, trouble) from None
                return False
            self._resolves_privately[name] = all(is_private(str(address[4][0])) for address in found)
        return self._resolves_privately[name]
