"""A Scrapy download handler over aiohttp.

Scrapy's own can't limit headers, be aborted, keep a name off private addresses or be told not to repeat a
request, and its aiohttp handler fails on a Shift_JIS header.
"""

import asyncio
import io
import socket
import ssl
import time
from functools import lru_cache
from typing import Any

import aiohttp
from aiohttp.abc import ResolveResult
from aiohttp.http_exceptions import HttpProcessingError
from scrapy import Request, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, DownloadTimeoutError, StopDownload
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from sitecrawler.middlewares.addresses import PUBLIC_ONLY
from sitecrawler.middlewares.faults import Fault, Postponed, Refused
from sitecrawler.middlewares.pace import SENT_AT
from sitecrawler.policy.codes import Reason
from sitecrawler.policy.scope import is_private
from sitecrawler.policy.units import KB
from sitecrawler.signals import aborting

MAX_HEADERS, MAX_HEADER_BYTES = 256, 64 * KB
SLOWEST_RATE = 50 * KB  # each of these that arrives buys a second beyond the time-out


class _PublicResolver(aiohttp.ThreadedResolver):
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if any(is_private(address["host"]) for address in found):
            raise Refused(Reason.PRIVATE_ADDRESS, f"{host} resolves to a private address")
        return found


class _TimedResponse(aiohttp.ClientResponse):
    sent_at = 0.0

    async def start(self, connection: aiohttp.connector.Connection) -> aiohttp.ClientResponse:
        self.sent_at = time.time()
        return await super().start(connection)


async def _ask_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp would repeat a request at once when the connection drops, whatever the pace."""
    try:
        return await send(request)
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise _translated(error) from None


def _translated(error: Exception) -> Exception:
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return CannotResolveHostError(f"can't resolve {error.host}: {error.os_error.strerror}")
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        flaw = error.certificate_error
        return Fault(Reason.TLS_ERROR, f"bad certificate: {getattr(flaw, 'verify_message', flaw)}")
    if isinstance(error, aiohttp.ClientSSLError | ssl.SSLError):
        return Fault(Reason.TLS_ERROR, str(getattr(error, "os_error", error)))
    if isinstance(error, aiohttp.ClientConnectorError):
        refused = isinstance(error.os_error, ConnectionRefusedError)
        cause = "connection refused" if refused else error.os_error.strerror or type(error.os_error).__name__
        return Fault(Reason.NETWORK_ERROR, f"can't connect to {error.host}:{error.port}: {cause}")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return Fault(Reason.NETWORK_ERROR, f"the proxy answered HTTP {error.status}")
    if isinstance(error, aiohttp.ClientResponseError | HttpProcessingError):
        return Fault(Reason.BAD_RESPONSE, error.message)
    if isinstance(error, aiohttp.ClientPayloadError):
        return Fault(Reason.NETWORK_ERROR, "the body broke off")
    if isinstance(error, aiohttp.ServerDisconnectedError):
        return Fault(Reason.NETWORK_ERROR, "the server hung up")
    return Fault(Reason.NETWORK_ERROR, str(error) or type(error).__name__)


@lru_cache(maxsize=100)
def _response_class(content_type: bytes | None) -> type[Response]:
    return responsetypes.from_content_type(content_type) if content_type else Response


class HttpHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._sessions: dict[bool, aiohttp.ClientSession] = {}
        self._deadlines: set[asyncio.Timeout] = set()
        self._aborted = False
        crawler.signals.connect(self._abort, aborting)

    def _session(self, public_only: bool) -> aiohttp.ClientSession:
        if public_only not in self._sessions:
            settings = self.crawler.settings
            address = settings["DOWNLOAD_BIND_ADDRESS"]
            connector = aiohttp.TCPConnector(
                limit=0,
                ssl=settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
                local_addr=(address, 0) if isinstance(address, str) else address,
                resolver=_PublicResolver() if public_only else aiohttp.ThreadedResolver(),
                ttl_dns_cache=300,
                keepalive_timeout=4,  # Apache hangs up after 5 s, which could cross a request
            )
            self._sessions[public_only] = aiohttp.ClientSession(
                connector=connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                skip_auto_headers=("Accept", "Accept-Encoding", "User-Agent"),
                timeout=aiohttp.ClientTimeout(),
                response_class=_TimedResponse,
                middlewares=(_ask_once,),
                max_headers=MAX_HEADERS,
                max_field_size=MAX_HEADER_BYTES,
            )
        return self._sessions[public_only]

    async def download_request(self, request: Request) -> Response:
        timeout = request.meta.get("download_timeout", self._timeout)
        try:
            async with asyncio.timeout(0 if self._aborted else timeout) as deadline:
                self._deadlines.add(deadline)
                try:
                    return await self._download(request, deadline)
                finally:
                    self._deadlines.discard(deadline)
        except TimeoutError:
            if self._aborted:
                raise Postponed("the crawl is stopping") from None
            raise DownloadTimeoutError(f"no complete answer within {timeout:g} s") from None
        except (aiohttp.ClientError, HttpProcessingError, OSError, ValueError) as error:
            raise _translated(error) from None

    async def _download(self, request: Request, deadline: asyncio.Timeout) -> Response:
        headers = dict(request.headers.to_tuple_list())
        proxy, for_proxy = request.meta.get("proxy"), None
        if proxy and request.url.startswith("https:") and "Proxy-Authorization" in headers:
            for_proxy = {"Proxy-Authorization": headers.pop("Proxy-Authorization")}  # the site must not see it
        async with self._session(bool(request.meta.get(PUBLIC_ONLY))).request(
            request.method,
            URL(request.url, encoded=True),
            headers=headers,
            data=request.body or None,
            allow_redirects=False,
            proxy=proxy,
            proxy_headers=for_proxy,
        ) as answer:
            assert isinstance(answer, _TimedResponse)
            request.meta[SENT_AT] = answer.sent_at
            request.meta["download_latency"] = max(0.0, time.time() - answer.sent_at)
            received = Headers(answer.raw_headers)
            body = io.BytesIO()
            stopped = self._stops(
                signals.headers_received, request, headers=received, body_length=answer.content_length
            )
            while not stopped and (data := await answer.content.readany()):
                body.write(data)
                stopped = self._stops(signals.bytes_received, request, data=data)
                if not (self._aborted or deadline.expired() or answer.content.at_eof()):
                    deadline.reschedule((deadline.when() or 0) + len(data) / SLOWEST_RATE)
            if stopped:
                answer.close()
        kind = _response_class(received.get(b"Content-Type"))
        response = kind(request.url, answer.status, None, body.getvalue(), ["download_stopped"] if stopped else None)
        response.headers = received  # the constructor would copy them
        return response

    def _stops(self, signal: object, request: Request, **details: Any) -> bool:
        results = self.crawler.signals.send_catch_log(signal, request=request, spider=self.crawler.spider, **details)
        return any(isinstance(getattr(result, "value", None), StopDownload) for _, result in results)

    def _abort(self) -> None:
        self._aborted = True
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()
