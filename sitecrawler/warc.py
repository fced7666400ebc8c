"""Keeps responses as WARC files."""

import io
import time
from contextlib import suppress
from http.client import responses
from pathlib import Path

from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from sitecrawler import __version__
from sitecrawler.exceptions import CrawlError
from sitecrawler.units import MB, format_time
from sitecrawler.visits import Capture, Visit

_MAX_FILE_SIZE = 1000 * MB
# The body is kept decoded, so these would misdescribe it. Cookies are nobody else's business.
_LEFT_OUT = (b"content-encoding", b"transfer-encoding", b"content-length", b"set-cookie")
_NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"  # WARC 1.1 section 6.7.3


class _HeadersAsSent(StatusAndHeaders):  # type: ignore[misc]
    def to_ascii_bytes(self, filter_func: object = None) -> bytes:
        """warcio's own would percent-encode each byte beyond ASCII."""
        return bytes(self.to_bytes(encoding="latin-1"))


def _may_be_private(visit: Visit) -> bool:
    if visit.obeyed.noindex or visit.obeyed.noarchive:
        return True
    if visit.ignores_directives:
        return False
    if visit.status == 304:
        return visit.job.was_private
    # Unread HTML may hold a noindex.
    return visit.document is not None and not visit.document.is_readable and "html" in (visit.content_type or "")


class Archive:
    def __init__(self, folder: Path, stem: str, run: int) -> None:
        self._folder = folder
        self._prefix = f"{stem}-{time.strftime('%Y%m%d%H%M%S', time.gmtime())}-run{run}"
        self._serial = 0
        self._file: io.BufferedWriter | None = None

    def keep(self, visit: Visit) -> None:
        if visit.capture is None or _may_be_private(visit):
            return
        try:
            if self._file is None or self._file.tell() > _MAX_FILE_SIZE:
                self._next_file()
            record = self._revisit(visit) if visit.status == 304 else self._response(visit, visit.capture)
            self._writer.write_record(record)  # it flushes, so a kill loses no committed record
        except OSError as error:
            raise CrawlError(f"can't write WARC files in {self._folder}: {error.strerror}") from None

    def _next_file(self) -> None:
        self.close()
        self._serial += 1
        name = f"{self._prefix}-{self._serial:03}.warc.gz"
        self._file = (self._folder / name).open("xb")
        self._writer = WARCWriter(self._file, gzip=True, warc_version="1.1")
        info = {"software": f"sitecrawler/{__version__}", "format": "WARC File Format 1.1"}
        self._writer.write_record(self._writer.create_warcinfo_record(name, info))

    def _revisit(self, visit: Visit) -> ArcWarcRecord:
        """It holds no HTTP headers, so that a replay takes the status and headers of the earlier response."""
        marks = {"WARC-Date": format_time(visit.at), "WARC-Profile": _NOT_MODIFIED}
        marks["WARC-Refers-To-Target-URI"] = visit.job.fetch_url
        return self._writer.create_warc_record(visit.job.fetch_url, "revisit", warc_headers_dict=marks)

    def _response(self, visit: Visit, capture: Capture) -> ArcWarcRecord:
        headers = [
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, value in capture.headers
            if name.strip().lower() not in _LEFT_OUT
        ]
        headers.append(("Content-Length", str(len(capture.body))))
        status = f"{visit.status} {responses.get(visit.status or 0, '')}"
        marks = {"WARC-Date": format_time(visit.at)} | ({} if capture.complete else {"WARC-Truncated": "length"})
        return self._writer.create_warc_record(
            visit.job.fetch_url,
            "response",
            payload=io.BytesIO(capture.body),
            length=len(capture.body),
            http_headers=_HeadersAsSent(status, headers, protocol="HTTP/1.1"),
            warc_headers_dict=marks,
        )

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # a failed write has been reported already
                self._file.close()
