"""Running the spider from outside the project's folder."""

import multiprocessing
import os
from collections.abc import Iterable, Mapping


def run_scrapy(arguments: Mapping[str, str], flags: Iterable[str]) -> None:
    """Become `scrapy crawl site`, whichever Scrapy project the current folder holds, and exit when it ends."""
    from scrapy.cmdline import execute

    os.environ["SCRAPY_SETTINGS_MODULE"] = "sitecrawler.settings"
    pairs = (word for name, value in arguments.items() for word in ("-a", f"{name}={value}"))
    execute(["sitecrawler", "crawl", "site", *pairs, *flags])


def run_scrapy_apart(arguments: Mapping[str, str], flags: Iterable[str]) -> int:
    """Crawl in a child, since a process can run Twisted's reactor only once, and return its exit status."""
    child = multiprocessing.get_context("spawn").Process(target=run_scrapy, args=(dict(arguments), list(flags)))
    child.start()
    try:
        child.join()
    finally:
        child.terminate()  # if we were interrupted
        child.join()
    return child.exitcode or 0
