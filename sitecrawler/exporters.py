"""For `-o`: CSV that Excel reads safely, and files whose failure ends the run."""

import codecs
import csv
import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.exporters import CsvItemExporter
from scrapy.extensions.feedexport import FeedExporter, FileFeedStorage, StdoutFeedStorage

from sitecrawler.escaping import spreadsheet_safe, to_json
from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.items import ExportedItem
from sitecrawler.signals import crawl_failed


class TextCsvItemExporter(CsvItemExporter):
    """A crawled title can't become a formula, and appending repeats neither the BOM nor the header."""

    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options)
        self._file = file
        self._is_first = True

    def export_item(self, item: Any) -> None:
        if self._is_first:
            self._is_first = False
            self._begin(list(ItemAdapter(item).field_names()))
        super().export_item(item)

    def _begin(self, names: list[str]) -> None:
        if (header := self.existing_header(Path(getattr(self._file, "name", "")))) is None:
            if codecs.lookup(self.encoding or "utf-8").name == "utf-8":
                self._file.write(codecs.BOM_UTF8)  # or Excel guesses a legacy encoding
            return
        if not self.include_headers_line:  # its first line is a row
            return
        try:
            self.fields_to_export = _fields_under(header, self.fields_to_export or names, self._file.name)
            self.include_headers_line = False
        except BadArgument as error:
            if not isinstance(self._file, _Output):
                raise
            self._file.fail(error)

    def existing_header(self, path: Path) -> list[str] | None:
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


def _fields_under(header: list[str], names: Mapping[str, str] | Iterable[str], file: str) -> list[str]:
    """Order the fields as a file's columns. A column that no field fills stays empty."""
    by_column = {column: name for name, column in names.items()} if isinstance(names, Mapping) else {}
    if missing := [column for column in by_column or names if column not in header]:
        raise BadArgument(
            f"{file} has no column for {', '.join(missing)}, so nothing is appended to it. Give a new file,"
            " or name the columns that you want in FEED_EXPORT_FIELDS"
        )
    return [by_column.get(column, column) for column in header]


def check_csv_files(feeds: FeedExporter) -> None:
    """Refuse to append to a CSV file that lacks a column, before any page is fetched for it."""
    for slot in feeds.slots:
        options = slot.feed_options
        is_appended = isinstance(slot.storage, FileStorage) and not options.get("overwrite")
        if is_appended and slot.exporters.get(slot.format) is TextCsvItemExporter:
            reader = TextCsvItemExporter(io.BytesIO(), encoding=options["encoding"], **options["item_export_kwargs"])
            path = cast(FileStorage, slot.storage).path
            if reader.include_headers_line and (header := reader.existing_header(Path(path))):
                _fields_under(header, options["fields"] or [field.name for field in fields(ExportedItem)], path)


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
            self.fail(CrawlError(f"can't write {self.name}: {error.strerror}"))

    def fail(self, failure: CrawlError) -> None:
        """Write no more, and end the run."""
        file, self._file = self._file, None
        if file:
            with suppress(OSError):
                file.close()
        if not self._spider.crawler.signals.send_catch_log(crawl_failed, error=failure):
            raise failure  # another spider's crawl, where no run listens


class FileStorage(FileFeedStorage):
    def open(self, spider: Spider) -> IO[bytes]:
        return cast(IO[bytes], _Output(spider, self.path, partial(super().open, spider)))


class StdoutStorage(StdoutFeedStorage):
    def open(self, spider: Spider) -> IO[bytes]:
        # A file of its own, so that Python's last flush of sys.stdout finds nothing left to fail on.
        return cast(IO[bytes], _Output(spider, "the standard output", lambda: os.fdopen(os.dup(1), "wb")))

    def store(self, file: IO[bytes]) -> None:
        file.close()
