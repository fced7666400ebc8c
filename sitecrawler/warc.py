"""Keeps responses as WARC files."""

import io
import time
from contextlib import suppress
from http.client import responses
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from sitecrawler import __version__
from sitecrawler.exceptions import CrawlError
from sitecrawler.items import Capture, Visit
from sitecrawler.policy.units import MB, format_time

_MAX_FILE_SIZE = 1000 * MB
# The body is kept decoded, so these would misdescribe it. Cookies are nobody else's business.
_LEFT_OUT = (b"content-encoding", b"transfer-encoding", b"content-length", b"set-cookie")


class Archive:
    def __init__(self, folder: Path, stem: str, run: int) -> None:
        self._folder = folder
        self._prefix = f"{stem}-{time.strftime('%Y%m%d%H%M%S', time.gmtime())}-run{run}"
        self._serial = 0
        self._file: io.BufferedWriter | None = None

    def keep(self, visit: Visit) -> None:
        document = visit.document
        # Unread HTML may hold a noindex.
        is_unknown = document is not None and not document.is_readable and "html" in (visit.content_type or "")
        if visit.capture is None or is_unknown:
            return
        try:
            if self._file is None or self._file.tell() > _MAX_FILE_SIZE:
                self._next_file()
            self._write(visit, visit.capture)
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

    def _write(self, visit: Visit, capture: Capture) -> None:
        headers = [
            (name.decode("latin-1"), value.decode("utf-8", "replace"))
            for name, value in capture.headers
            if name.lower() not in _LEFT_OUT
        ]
        headers.append(("Content-Length", str(len(capture.body))))
        status = f"{visit.status} {responses.get(visit.status or 0, '')}"
        marks = {"WARC-Date": format_time(visit.at)} | ({} if capture.complete else {"WARC-Truncated": "length"})
        record = self._writer.create_warc_record(
            visit.job.fetch_url,
            "response",
            payload=io.BytesIO(capture.body),
            length=len(capture.body),
            http_headers=StatusAndHeaders(status, headers, protocol="HTTP/1.1"),
            warc_headers_dict=marks,
        )
        self._writer.write_record(record)  # it flushes, so a kill loses no committed record

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # a failed write has been reported already
                self._file.close()
