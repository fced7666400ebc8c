"""CSV for `-o` in which a crawled title can't become a formula."""

from typing import Any

from scrapy.exporters import CsvItemExporter

from sitecrawler.policy.text import spreadsheet_safe


class TextCsvItemExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return spreadsheet_safe(super().serialize_field(field, name, value))
