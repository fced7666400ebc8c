"""For `-o`: CSV that Excel reads safely, and files whose failure ends the run."""

import codecs
import csv
import io
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FileFeedStorage, StdoutFeedStorage

from sitecrawler.escaping import spreadsheet_safe, to_json
from sitecrawler.exceptions import CrawlError
from sitecrawler.signals import crawl_failed

logger = logging.getLogger(__name__)


class TextCsvItemExporter(CsvItemExporter):
    """A crawled title can't become a formula, and appending repeats neither the BOM nor the header."""

    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options)
        self._file = file
        self._is_first = True

    def export_item(self, item: Any) -> None:
        if self._is_first:
            self._is_first = False
            self._begin(list(self.fields_to_export or ItemAdapter(item).field_names()))
        super().export_item(item)

    def _begin(self, names: list[str]) -> None:
        header = self._existing_header()
        if header is None:
            if codecs.lookup(self.encoding or "utf-8").name == "utf-8":
                self._file.write(codecs.BOM_UTF8)  # or Excel guesses a legacy encoding
        elif isinstance(self.fields_to_export, dict):
            self.include_headers_line &= header != list(self.fields_to_export.values())
        elif set(header) <= set(names):
            self.include_headers_line, self.fields_to_export = False, header
            if missing := [name for name in names if name not in header]:
                logger.warning("%s has no column for %s; a new file would", self._file.name, ", ".join(missing))

    def _existing_header(self) -> list[str] | None:
        path = Path(getattr(self._file, "name", ""))
        with suppress(OSError, csv.Error):
            if path.is_file():
                with path.open(encoding=self.encoding, errors="replace", newline="") as file:
                    line = file.readline(65536).removeprefix("\ufeff")
                return next(csv.reader([line], self.csv_writer.dialect)) if line else None
        return None

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        value = super().serialize_field(field, name, value)
        return spreadsheet_safe(
            (to_json(value) if value else "") if name == "fields" and isinstance(value, dict) else value
        )


class _Output(io.RawIOBase):
    """Scrapy would log a traceback for each item that it can't write, and carry on. This ends the run instead."""

    def __init__(self, spider: Spider, name: str, opener: Callable[[], IO[bytes]]) -> None:
        self._spider, self.name = spider, name
        self._file: IO[bytes] | None = None
        with self._failing_the_run():
            self._file = opener()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self._file:
            with self._failing_the_run():
                self._file.write(data)
                self._file.flush()  # its page is already committed
        return len(data)

    def close(self) -> None:
        if self._file:
            with self._failing_the_run():
                self._file.close()
        super().close()

    @contextmanager
    def _failing_the_run(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            file, self._file = self._file, None
            if file:
                with suppress(OSError):
                    file.close()
            failure = CrawlError(f"can't write {self.name}: {error.strerror}")
            if not self._spider.crawler.signals.send_catch_log(crawl_failed, error=failure):
                raise  # another spider's crawl, where no run listens


class FileStorage(FileFeedStorage):
    def open(self, spider: Spider) -> IO[bytes]:
        return cast(IO[bytes], _Output(spider, self.path, partial(super().open, spider)))


class StdoutStorage(StdoutFeedStorage):
    def open(self, spider: Spider) -> IO[bytes]:
        # A file of its own, so that Python's last flush of sys.stdout finds nothing left to fail on.
        return cast(IO[bytes], _Output(spider, "the standard output", lambda: os.fdopen(os.dup(1), "wb")))

    def store(self, file: IO[bytes]) -> None:
        file.close()
