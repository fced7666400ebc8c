"""What a public site names never leads to a loopback, private or link-local address."""

import asyncio
import socket

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler

from sitecrawler.codes import Reason
from sitecrawler.download.faults import Refused, end_run, lack_of_files
from sitecrawler.download.options import RequestOptions
from sitecrawler.download.state import web_host
from sitecrawler.middlewares import Middleware
from sitecrawler.middlewares.proxies import proxy_variables
from sitecrawler.policy.proxies import proxy_for, resolves_names
from sitecrawler.policy.scope import is_private
from sitecrawler.urls import WEB_SCHEMES, name_of

PUBLIC_ONLY = "sitecrawler_public_only"  # meta: the handler must not connect to a private address


class PrivateAddressMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._proxies = proxy_variables(crawler)
        self._resolves_privately: LRUCache[str, bool] = LRUCache(10_000)

    async def process_request(self, request: Request) -> None:
        named_by, host = RequestOptions.of(request).named_by, web_host(request)
        if named_by is None or host is None or named_by == host:
            return
        proxies = (proxy_for(scheme + named_by, self._proxies) for scheme in WEB_SCHEMES)
        if await self._is_private(name_of(named_by), proxied=any(map(resolves_names, proxies))):
            return
        proxied = resolves_names(request.meta.get("proxy"))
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
                if trouble := lack_of_files(error):
                    raise end_run(self.crawler, trouble) from None
                return False
            self._resolves_privately[name] = all(is_private(str(address[4][0])) for address in found)
        return self._resolves_privately[name]
