"""The download handler under `source`. Every request ends here, so none can reach the real site by another route."""

import logging
import os
import re
from io import BytesIO

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from sitecrawler.download.faults import end_run, lack_of_files
from sitecrawler.download.state import PerCrawler
from sitecrawler.handler import HttpHandler
from sitecrawler.handler.transfer import is_stopped_at
from sitecrawler.middlewares.addresses import PUBLIC_ONLY
from sitecrawler.middlewares.proxies import ProxyMiddleware
from sitecrawler.params import Params
from sitecrawler.policy.source import Source, with_origin
from sitecrawler.static_host.folder import Answer, Folder
from sitecrawler.units import KB
from sitecrawler.urls import host_of, origin_of

logger = logging.getLogger(__name__)

_PIECE = 256 * KB
_ADDRESSES = {  # in these headers
    b"Location": re.compile(r".+"),
    b"Refresh": re.compile(r"(?:https?:)?//[^'\"\s]+", re.IGNORECASE),
    b"Link": re.compile(r"(?<=<)[^>]+"),
}


class SourceHandler(HttpHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._site = _StandIn.of(crawler)
        self._proxies = ProxyMiddleware(crawler), HttpProxyMiddleware(crawler.settings["HTTPPROXY_AUTH_ENCODING"])

    async def download_request(self, request: Request) -> Response:
        source, folder = self._site.source, self._site.folder
        if not source.answers(host_of(request.url)):
            return await super().download_request(request)
        if (proper := source.proper_url(request.url)) != request.url:
            return self._response(request, Answer(301, location=proper))
        if folder is None:
            return await self._from_preview(request, source)
        try:
            return self._response(request, folder.answer(request.url))
        except OSError as error:
            if trouble := lack_of_files(error):
                raise end_run(self.crawler, trouble) from None
            return self._response(request, Answer(500))

    async def _from_preview(self, request: Request, source: Source) -> Response:
        # The proxy and the guard on private addresses were chosen for the real name.
        dropped = ("proxy", "_auth_proxy", "_scheme_proxy", PUBLIC_ONLY)
        meta = {name: value for name, value in request.meta.items() if name not in dropped} | {"verbatim_url": True}
        sent = request.replace(url=with_origin(str(source.place), request.url), meta=meta)
        sent.headers.pop(b"Proxy-Authorization", None)
        for middleware in self._proxies if self.crawler.settings.getbool("HTTPPROXY_ENABLED") else ():
            middleware.process_request(sent)
        response = await super().download_request(sent)
        request.meta["download_latency"] = sent.meta.get("download_latency")
        for name, pattern in _ADDRESSES.items():
            if values := [value.decode(errors="surrogateescape") for value in response.headers.getlist(name)]:
                renamed = (pattern.sub(lambda found: self._renamed(found[0], request), value) for value in values)
                response.headers.setlist(name, [value.encode(errors="surrogateescape") for value in renamed])
        return response.replace(url=request.url)

    def _renamed(self, href: str, request: Request) -> str:
        escaped = re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", href)  # those not in UTF-8
        return self._site.source.under_real_name(escaped, request.url)

    def _response(self, request: Request, answer: Answer) -> Response:
        headers = Headers({"Content-Type": answer.content_type})
        if answer.location:
            headers["Location"] = answer.location
        crawler, body, is_stopped = self.crawler, BytesIO(), False
        if answer.file:
            with open(answer.file, "rb") as file:  # noqa: PTH123
                if os.fstat(file.fileno()).st_size <= _PIECE:  # the size cap can cut it afterwards, at less cost
                    body.write(file.read(_PIECE))
                else:
                    is_stopped = is_stopped_at(
                        signals.headers_received, crawler, request, headers=headers, body_length=None
                    )
                while not is_stopped and (piece := file.read(_PIECE)):
                    body.write(piece)
                    is_stopped = is_stopped_at(signals.bytes_received, crawler, request, data=piece)
        kind = responsetypes.from_mimetype(answer.content_type)
        return kind(request.url, answer.status, headers, body.getvalue(), ["download_stopped"] if is_stopped else None)


class _StandIn(PerCrawler):
    """What the handlers for http and https share."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        params: Params = crawler.spider.params  # type: ignore[union-attr]
        assert params.stand_in
        self.source = source = params.stand_in
        self.folder = None if isinstance(source.place, str) else Folder(source.place, source.seeds[0])
        top = "/".join([origin_of(source.seeds[0]), *(self.folder.prefix if self.folder else ()), ""])
        logger.info("source: %s answers in place of %s", source.place, top)
