"""A crawl's connections, and when a request is sent a second time."""

import asyncio
import time

import pycurl
from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response

from sitecrawler import clock
from sitecrawler.download.faults import STOPPING, OwnTrouble, Postponed, end_run
from sitecrawler.download.headers import header_values
from sitecrawler.download.names import Names
from sitecrawler.download.options import RequestOptions
from sitecrawler.download.paces import HostPaces
from sitecrawler.download.state import PerCrawler
from sitecrawler.handler import options
from sitecrawler.handler.connections import Connections, max_connections
from sitecrawler.handler.errors import BadLength, ConnectionSpoilt
from sitecrawler.handler.transfer import Transfer
from sitecrawler.middlewares.pace import SENT_AT
from sitecrawler.signals import aborting
from sitecrawler.urls import host_of

_MAX_SPARE_HANDLES = 64
_REPEATABLE = ("GET", "HEAD")  # RFC 9110 section 9.2.2


class Client(PerCrawler):
    """Sends requests through libcurl, and repeats one that has failed only because of its connection."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._common = options.common(crawler.settings)
        self._multi = pycurl.AsyncCurlMulti()
        for limit in (pycurl.M_MAXCONNECTS, pycurl.M_MAX_TOTAL_CONNECTIONS):
            self._multi.setopt(limit, max_connections())
        self._places = asyncio.Semaphore(max_connections())  # in libcurl's own queue the time-out would be running
        self._names = Names.of(crawler)
        self._spare: list[pycurl.Curl] = []
        self._transfers: set[Transfer] = set()
        self._connections: LRUCache[str, Connections] = LRUCache(10_000)  # by host
        self._repeated: LRUCache[str, bool] = LRUCache(1000)  # by URL
        self._aborted = False
        crawler.signals.connect(self._abort, aborting)

    async def download(self, request: Request) -> Response:
        host, is_late = host_of(request.url), self._places.locked()
        try:
            async with self._places:
                if is_late:  # its turn has passed
                    await self._wait_for_another_turn(request, host)
                return await self._download(request, host)
        except OwnTrouble as trouble:
            raise end_run(self.crawler, trouble) from None

    async def _download(self, request: Request, host: str) -> Response:
        try:
            return await self._on_a_sound_connection(request, host)
        except BadLength:
            if request.method not in _REPEATABLE:
                raise
        response = await self._repeat(request, host, until_closed=True)
        lengths = b",".join(header_values(response.headers, b"Content-Length")).split(b",")
        if any(length.strip().isdigit() for length in lengths):  # they conflict, and browsers refuse that too
            raise BadLength
        return response

    async def _on_a_sound_connection(self, request: Request, host: str) -> Response:
        connections, began = self._connections_to(host), time.monotonic()
        if not connections.can_be_kept or request.url in self._repeated:
            return await self._send(request, host, alone=True)
        try:
            return await self._send(request, host, alone=False)
        except ConnectionSpoilt:
            if request.method not in _REPEATABLE:
                raise
        self._repeated[request.url] = True
        response = await self._repeat(request, host)
        connections.note_repeat(began)
        return response

    def _connections_to(self, host: str) -> Connections:
        return self._connections.get(host) or self._connections.setdefault(host, Connections())

    async def _repeat(self, request: Request, host: str, until_closed: bool = False) -> Response:
        await self._wait_for_another_turn(request, host)
        self.crawler.stats.inc_value("sitecrawler/repeated")
        return await self._send(request, host, alone=True, until_closed=until_closed)

    async def _wait_for_another_turn(self, request: Request, host: str) -> None:
        paces, options = HostPaces.of(self.crawler), RequestOptions.of(request)
        pace = paces.get(host)
        pace.sent(request.meta.get(SENT_AT, 0.0))
        if await paces.wait(request, host, lambda: pace.ready_at(options.min_gap, options.max_gap)):
            raise Postponed(STOPPING)
        pace.start(clock.now())

    async def _send(self, request: Request, host: str, alone: bool, until_closed: bool = False) -> Response:
        """Send a request once. `alone` asks for a new HTTP/1.1 connection, which is closed afterwards."""
        if self._aborted:
            raise Postponed(STOPPING)
        is_usual = not alone and request.method == "GET" and not request.body
        curl = self._spare.pop() if is_usual and self._spare else options.new_handle(self._common)
        transfer = Transfer(self.crawler, request, curl, request.meta.get("download_timeout", self._timeout))
        self._transfers.add(transfer)
        connections, started_at = self._connections_to(host), time.monotonic()
        try:
            options.set_request(curl, request)
            options.set_oldest_connection(curl, connections.greatest_age)
            if alone:
                options.set_alone(curl)
            if until_closed:
                options.set_until_closed(curl, request)
            response = await transfer.run(self._multi, self._names)
            connections.reuses += curl.getinfo(pycurl.NUM_CONNECTS) == 0
            return response
        except DownloadTimeoutError:
            connections.note_silence(started_at)
            raise
        except asyncio.CancelledError:
            is_usual = False
            raise
        finally:
            self._transfers.discard(transfer)
            if is_usual and len(self._spare) < _MAX_SPARE_HANDLES:
                self._spare.append(curl)
            else:
                curl.close()

    def _abort(self) -> None:
        self._aborted = True
        for transfer in self._transfers:
            transfer.end(Postponed(STOPPING))

    async def close(self) -> None:
        self._abort()
        await self._multi.aclose()
