"""Running the spider from outside the project's folder."""

import os
from collections.abc import Iterable, Mapping


def run_scrapy(arguments: Mapping[str, str], flags: Iterable[str]) -> None:
    """Become `scrapy crawl site`, whichever Scrapy project the current folder holds. Exits."""
    from scrapy.cmdline import execute

    os.environ["SCRAPY_SETTINGS_MODULE"] = "sitecrawler.settings"
    pairs = (word for name, value in arguments.items() for word in ("-a", f"{name}={value}"))
    execute(["sitecrawler", "crawl", "site", *pairs, *flags])
