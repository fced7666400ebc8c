"""One request on its way, and its answer."""

import asyncio
import io
import os
import re
import socket
from functools import lru_cache
from typing import Any

import pycurl
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError, StopDownload
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from sitecrawler import clock
from sitecrawler.codes import Reason
from sitecrawler.download.faults import PROXY_REFUSAL, Fault, OwnTrouble, Refused, lack_of_files
from sitecrawler.download.names import Names
from sitecrawler.download.state import RequestState
from sitecrawler.handler.errors import ConnectionSpoilt, translated
from sitecrawler.handler.options import endpoint
from sitecrawler.middlewares.addresses import PUBLIC_ONLY
from sitecrawler.middlewares.pace import SENT_AT
from sitecrawler.policy.proxies import resolves_names
from sitecrawler.policy.scope import is_private
from sitecrawler.units import KB
from sitecrawler.urls import origin_of

MAX_HEADERS, MAX_HEADER_BYTES = 256, 64 * KB
SLOWEST_RATE = 50 * KB  # each of these that arrives buys a second beyond the time-out
_INTERIM = re.compile(rb"\S+\s+1")  # the status line of a 1xx, which the real answer follows
_NO_CLOSE_NOTIFY = re.compile("unexpected (TLS )?eof", re.IGNORECASE)  # libcurl has no code for it
_REFUSE = 0  # as the number of bytes that a callback took


@lru_cache(maxsize=100)
def _response_class(content_type: bytes | None) -> type[Response]:
    return responsetypes.from_content_type(content_type) if content_type else Response


def is_stopped_at(signal: object, crawler: Crawler, request: Request, **details: object) -> bool:
    """Send a download's signal, and return whether a listener, such as the size cap, stops the download."""
    results = crawler.signals.send_catch_log(signal, request=request, spider=crawler.spider, **details)
    return any(isinstance(getattr(result, "value", None), StopDownload) for _, result in results)


class Transfer:
    """libcurl calls the `_on` methods. They only take notes, since it may not be called back from inside them."""

    def __init__(self, crawler: Crawler, request: Request, curl: pycurl.Curl, timeout: float) -> None:
        self._crawler, self._request, self._curl, self._timeout = crawler, request, curl, timeout
        self._loop = asyncio.get_running_loop()
        self._started_at = self._loop.time()
        self._timer = self._loop.call_later(timeout, self._check_time)
        self._waiting: asyncio.Future[Any] | None = None
        self._ending: Exception | None = None  # why we ended it
        self._sent_at = 0.0
        self._lines: list[bytes] = []
        self._has_head = False
        self._headers: Headers | None = None
        self._pieces: list[bytes] = []  # not yet passed on
        self._body = io.BytesIO()

    async def run(self, multi: pycurl.AsyncCurlMulti, names: Names) -> Response:
        curl, proxy = self._curl, self._request.meta.get("proxy")
        try:
            name, port = endpoint(proxy or origin_of(self._request.url))
            pinned = await self._pin(names, name, port, is_the_site=not proxy)
            if proxy and not resolves_names(proxy):
                pinned += await self._pin(names, *endpoint(origin_of(self._request.url)), is_the_site=True)
            curl.setopt(pycurl.RESOLVE, pinned or None)
            curl.setopt(pycurl.OPENSOCKETFUNCTION, self._on_connecting)
            curl.setopt(pycurl.PREREQFUNCTION, self._on_sending)
            curl.setopt(pycurl.HEADERFUNCTION, self._on_header)
            curl.setopt(pycurl.WRITEFUNCTION, self._on_body)
            await self._perform(multi, f"{name}:{port}")
            if proxy and self._request.url.startswith("http:") and curl.getinfo(pycurl.RESPONSE_CODE) == 407:
                raise OwnTrouble(PROXY_REFUSAL.format(f"{name}:{port}"))
            return self._response()
        finally:
            self._timer.cancel()
            self._pieces.clear()
            self._body.close()  # the handle keeps us until its next request

    async def _pin(self, names: Names, name: str, port: int, is_the_site: bool) -> list[bytes]:
        """Resolve a name, and return the entry that holds libcurl to those addresses."""
        addresses = names.known(name) or await self._wait(asyncio.create_task(names.resolve(name)))
        if self._ending:
            raise self._ending
        if is_the_site and addresses.any_private and self._request.meta.get(PUBLIC_ONLY):
            raise Refused(Reason.PRIVATE_ADDRESS, f"{name} resolves to a private address")
        # The plus lets libcurl forget the entry. An IPv6 address needs none.
        return [] if ":" in name else [f"+{name}:{port}:{addresses.listed}".encode()]

    def end(self, error: Exception) -> None:
        self._ending = self._ending or error
        if self._waiting:
            self._waiting.cancel()

    async def _wait(self, future: asyncio.Future[Any]) -> Any:
        """Return the future's result, or None if `end` is called first."""
        self._waiting = future
        try:
            return await future
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if self._ending is None or (task and task.cancelling()):
                raise
            return None

    async def _perform(self, multi: pycurl.AsyncCurlMulti, peer: str) -> None:
        try:
            await self._wait(multi.add_handle(self._curl))
        except pycurl.error as error:
            if self._ending is None and not self._ended_by_closing(error):
                self._ending = translated(error, self._curl, peer, self._has_head)
        if self._ending is None and not self._has_head:
            self._ending = Fault(Reason.NETWORK_ERROR, "the server hung up")
        if self._ending and not isinstance(self._ending, StopDownload):
            raise self._ending

    def _ended_by_closing(self, error: pycurl.error) -> bool:
        """Whether a body of no stated length has ended without TLS's close_notify, which browsers accept."""
        return (
            bool(_NO_CLOSE_NOTIFY.search(error.args[1]))
            and self._headers is not None
            and not (b"Content-Length" in self._headers or b"Transfer-Encoding" in self._headers)
            and self._lines[0].upper().startswith(b"HTTP/1")
        )

    def _check_time(self) -> None:
        deadline = self._started_at + self._timeout + self._body.tell() / SLOWEST_RATE
        if deadline > self._loop.time():
            self._timer = self._loop.call_at(deadline, self._check_time)
        else:
            self.end(DownloadTimeoutError(f"no complete answer within {self._timeout:g} s"))

    def _on_connecting(self, purpose: int, address: Any) -> socket.socket | int:
        if self._sent_at:  # libcurl would repeat the request at once, whatever the pace
            self._ending = self._ending or ConnectionSpoilt()
        if self._ending:
            return int(pycurl.SOCKET_BAD)
        try:
            made = socket.socket(address.family, address.socktype, address.protocol)
            os.close(os.dup(made.fileno()))  # pycurl is about to, and would not say why it failed
            if local := self._crawler.settings["DOWNLOAD_BIND_ADDRESS"]:
                made.bind((local, 0) if isinstance(local, str) else tuple(local))
            return made
        except OSError as error:
            self._ending = lack_of_files(error)
            return int(pycurl.SOCKET_BAD)

    def _on_sending(self, address: str, local_address: str, port: int, local_port: int) -> int:
        meta = self._request.meta
        if self._sent_at:
            self._ending = self._ending or ConnectionSpoilt()
        elif meta.get(PUBLIC_ONLY) and not meta.get("proxy") and is_private(address):  # another request opened it
            self._ending = Refused(Reason.PRIVATE_ADDRESS, f"{address} is a private address")
        if self._ending:
            return int(pycurl.PREREQFUNC_ABORT)
        self._sent_at = meta[SENT_AT] = clock.now()
        return int(pycurl.PREREQFUNC_OK)

    def _on_header(self, line: bytes) -> int | None:
        if self._has_head or not self._sent_at:  # a trailer, or the proxy's answer to CONNECT
            return None
        lines = self._lines
        if line not in (b"\r\n", b"\n"):
            lines.append(line)
            if len(lines) > MAX_HEADERS + 1 or len(line) > MAX_HEADER_BYTES:
                self._ending = Fault(Reason.BAD_RESPONSE, "too many headers, or too long a header")
                return _REFUSE
        elif not lines or _INTERIM.match(lines[0]):
            lines.clear()
        else:
            self._has_head = True
            self._request.meta["download_latency"] = clock.now() - self._sent_at
            self._loop.call_soon(self._pass_on)
        return None

    def _on_body(self, piece: bytes) -> None:
        if not self._pieces and self._headers is not None:
            self._loop.call_soon(self._pass_on)
        self._pieces.append(piece)

    def _pass_on(self) -> None:
        """Send Scrapy's signals for what one turn of the event loop has brought. This runs before `run` goes on."""
        if self._ending or self._body.closed:
            return
        if self._headers is None:
            self._headers = self._read_headers()
            length = self._curl.getinfo(pycurl.CONTENT_LENGTH_DOWNLOAD_T)
            self._signal(signals.headers_received, headers=self._headers, body_length=None if length < 0 else length)
        if self._pieces and not self._ending:
            data = b"".join(self._pieces)
            self._pieces.clear()
            self._body.write(data)
            self._signal(signals.bytes_received, data=data)

    def _read_headers(self) -> Headers:
        headers, pairs = Headers(), []
        for line in self._lines[1:]:
            name, _, value = line.partition(b":")
            value = value.strip(b" \t\r\n")
            pairs.append((name, value))
            dict.setdefault(headers, name.strip().title(), []).append(value)  # as Headers does, at a tenth of the cost
        RequestState.of(self._request).raw_headers = pairs
        return headers

    def _signal(self, signal: object, **details: Any) -> None:
        if is_stopped_at(signal, self._crawler, self._request, **details):
            self.end(StopDownload(fail=False))

    def _response(self) -> Response:
        assert self._headers is not None
        kind, status = _response_class(self._headers.get(b"Content-Type")), self._curl.getinfo(pycurl.RESPONSE_CODE)
        response = kind(
            self._request.url, status, None, self._body.getvalue(), ["download_stopped"] if self._ending else None
        )
        response.headers = self._headers  # the constructor would copy them
        return response
