"""Stops a download at the cap, counted in decoded bytes plus headers, and passes on what arrived."""

import io
import logging
from collections.abc import Callable
from weakref import WeakKeyDictionary, proxy

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Headers, Response, TextResponse
from scrapy.http.request import NO_CALLBACK
from scrapy.responsetypes import responsetypes

from sitecrawler.codes import Reason
from sitecrawler.download.documents import MAY_BE_A_SITEMAP, is_read_as_sitemap, type_headers
from sitecrawler.download.faults import Fault
from sitecrawler.download.headers import header_values
from sitecrawler.download.options import Purpose, RequestOptions
from sitecrawler.download.state import web_host
from sitecrawler.extract.inflate import DamagedBody, Inflater
from sitecrawler.extract.media import HEAD_BYTES, Media, actual_media, declared_media, media_type
from sitecrawler.extract.sitemaps import FORMAT_BYTES, MAX_SITEMAP_BYTES
from sitecrawler.middlewares import Middleware
from sitecrawler.policy.robots import MAX_ROBOTS_BYTES
from sitecrawler.units import KB, MB, format_size

logger = logging.getLogger(__name__)

_STATUS_LINE = len(b"HTTP/1.1 200 OK\r\n\r\n")
_UNLIMITED = 1024 * MB
_CUT = "%s was cut at %s. For all of it, raise SITECRAWLER_MAX_BYTES or the request's meta['sitecrawler_max_bytes']"


class Meter:
    """Counts one body as it arrives, and keeps its decoded form if it is compressed.

    `room_for` is asked once, with the first bytes, which may show another type than the headers named. It gives the
    real room, or None for a body that is not worth downloading.
    """

    def __init__(
        self,
        room: int,
        content_encoding: str,
        room_for: Callable[[bytes], int | None] | None = None,
        head_size: int = HEAD_BYTES,
    ) -> None:
        self.room = room
        self.is_cut = self.is_unwanted = False
        self.damage: DamagedBody | None = None
        self._inflater = Inflater(content_encoding)
        self._decoded = io.BytesIO()
        self._room_for = room_for
        self._head, self._head_size = b"", head_size
        self.received = 0

    @property
    def decodes(self) -> bool:
        return self._inflater.is_needed

    def feed(self, data: bytes) -> bool:
        """Count more of the body, and return whether to go on."""
        if self._has_enough:
            return False
        self.received += len(data)
        if not self.decodes:
            self._count(data, self.received)
            return not self._has_enough
        try:
            for piece in self._inflater.feed(data):
                self._decoded.write(piece)
                self._count(piece, self._decoded.tell())
                if self._has_enough:
                    break
        except DamagedBody as damage:
            self.damage = damage
        self.is_cut |= self.received > 2 * self.room + 64 * KB  # a stream may unpack to nothing for ever
        return not self._has_enough

    @property
    def _has_enough(self) -> bool:
        return self.is_cut or self.is_unwanted or self.damage is not None

    def _count(self, piece: bytes, size: int) -> None:
        if self._room_for:
            self._head += piece[: self._head_size]
            if size >= self._head_size or size > self.room:
                self.judge_head()
        self.is_cut = size > self.room

    def judge_head(self) -> None:
        """Set the real room by the first bytes. The whole body may be shorter than a head, so `finish` does too."""
        if self._room_for:
            room, self._room_for = self._room_for(self._head), None
            self.room, self.is_unwanted = room or 0, room is None
            self.is_cut |= len(self._head) > self.room

    def finish(self, was_stopped: bool) -> None:
        self.judge_head()
        if self.received and not (was_stopped or self._has_enough or self._inflater.is_whole()):
            self.damage = DamagedBody("the compressed body broke off")

    def body(self, raw: bytes) -> bytes:
        if not self.decodes:
            return raw[: self.room]
        self._decoded.truncate(min(self.room, self._decoded.tell()))
        return self._decoded.getvalue()


class DamagedResponse(Fault, IgnoreRequest):
    pass


class SizeCapMiddleware(Middleware):
    """Decompresses each body as it arrives, and stops its download at the cap for its kind."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._compress = crawler.settings.getbool("COMPRESSION_ENABLED")
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE") or _UNLIMITED
        self._meters: WeakKeyDictionary[Request, Meter | None] = WeakKeyDictionary()
        crawler.signals.connect(self._on_headers, signals.headers_received)
        crawler.signals.connect(self._on_bytes, signals.bytes_received)

    def process_request(self, request: Request) -> None:
        if self._compress:
            request.headers.setdefault(b"Accept-Encoding", b"gzip, deflate, br, zstd")

    def _on_headers(self, headers: Headers, body_length: object, request: Request) -> None:
        meter = self._meters[request] = self._meter(request, headers)
        if meter is None and body_length != 0:
            raise StopDownload(fail=False)

    def _on_bytes(self, data: bytes, request: Request) -> None:
        meter = self._meters.get(request)
        if meter and not meter.feed(data):
            raise StopDownload(fail=False)

    def process_response(self, request: Request, response: Response) -> Response:
        if not web_host(request):
            return response
        meter = self._meters.pop(request) if request in self._meters else self._meter(request, response.headers)
        if meter:
            if response.body and not meter.received:  # from a cache, or from a handler that sends no signals
                meter.feed(response.body)
            meter.finish(was_stopped="download_stopped" in response.flags)
        if meter is None or meter.is_unwanted:
            return response.replace(body=b"", flags=[*response.flags, "unread"])
        if meter.damage and 200 <= response.status < 300:
            raise DamagedResponse(Reason.BAD_RESPONSE, str(meter.damage))
        is_ours = RequestOptions.of(request).purpose is not Purpose.FOREIGN
        if is_ours and "download_stopped" in response.flags and not (meter.is_cut or meter.damage):
            raise IgnoreRequest("other code stopped the download")  # or a part would pass for the whole
        if meter.is_cut:
            self.count("truncated")
            response.flags.append("truncated")
            if not is_ours:  # our own crawl reports this itself
                logger.warning(_CUT, request.url, format_size(meter.room))
        elif not meter.decodes:
            return response
        body = meter.body(response.body)
        if meter.decodes:
            response.headers.pop(b"Content-Encoding", None)
        kind = responsetypes.from_args(response.headers, response.url, body=body)
        sniff_again = {"encoding": None} if issubclass(kind, TextResponse) else {}
        if isinstance(response, TextResponse) and not sniff_again:
            kind = type(response)
        return response.replace(cls=kind, body=body, **sniff_again)

    def _meter(self, request: Request, headers: Headers) -> Meter | None:
        content_type, disposition = type_headers(headers)
        purpose = RequestOptions.of(request).purpose
        header_bytes = 0 if purpose is Purpose.ROBOTS else _size_of(headers)
        # The meter is kept under a weak reference to the request, so it must hold no strong one.
        weak_request = proxy(request)

        def room(media: Media, is_sitemap: bool = False) -> int | None:
            cap = MAX_SITEMAP_BYTES if is_sitemap else self._cap(weak_request, media, content_type)
            return None if cap is None else max(cap - header_bytes, 0)

        def room_for(head: bytes) -> int | None:
            media = actual_media(content_type, weak_request.url, head, disposition)
            return room(media, is_read_as_sitemap(purpose, head))

        encoding = b",".join(header_values(headers, b"Content-Encoding")).decode("latin-1")
        if purpose in MAY_BE_A_SITEMAP:  # they are served under any type, so only the body can tell
            return Meter(self.politeness.max_bytes, encoding, room_for, FORMAT_BYTES)
        first_room = room(declared_media(content_type, request.url, disposition))
        return None if first_room is None else Meter(first_room, encoding, room_for)

    def _cap(self, request: Request, media: Media, content_type: str | None) -> int | None:
        """Return the cap for a body that is no sitemap of ours, or None if it is not worth downloading."""
        purpose, politeness = RequestOptions.of(request).purpose, self.politeness
        if purpose is Purpose.CHECK:
            is_read = RequestOptions.of(request).reading.assets and media_type(content_type) == "text/css"
            return politeness.max_bytes if is_read else None
        if purpose is Purpose.ROBOTS:
            return MAX_ROBOTS_BYTES + 1
        if purpose is Purpose.RESOURCE:
            return politeness.max_bytes
        if own := request.meta.get("sitecrawler_max_bytes"):
            return int(own)
        if request.callback is NO_CALLBACK:  # a files or images pipeline wants the whole file
            return int(request.meta.get("download_maxsize") or self._max_size)
        if media in (Media.PDF, Media.OFFICE, Media.CSV):
            return politeness.max_pdf_bytes
        if purpose is Purpose.FOREIGN:
            is_xml = media is Media.DATA and "json" not in (content_type or "")
            return min(MAX_SITEMAP_BYTES if is_xml else politeness.max_bytes, self._max_size)
        return None if media in (Media.DATA, Media.OTHER) and content_type else politeness.max_bytes


def _size_of(headers: Headers) -> int:
    lines = [name + value for name, values in dict.items(headers) for value in values]
    return _STATUS_LINE + sum(map(len, lines)) + len(lines) * len(b": \r\n")
