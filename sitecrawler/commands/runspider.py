"""`scrapy runspider`, for a subclass of our spider in a file of its own."""

import argparse
from contextlib import suppress
from pathlib import Path

from scrapy.commands import runspider
from scrapy.utils.spider import iter_spider_classes

from sitecrawler.exit_status import ChecksLogging, run_spider
from sitecrawler.spiders.site import SiteSpider


class Command(ChecksLogging, runspider.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        spiders = []
        if len(args) == 1 and Path(args[0]).exists():
            with suppress(ImportError, ValueError):  # Scrapy reports these below
                spiders = list(iter_spider_classes(runspider._import_file(args[0])))
        if spiders and issubclass(spiders[-1], SiteSpider):
            self.exitcode = run_spider(self, spiders[-1], opts.spargs)
        else:
            super().run(args, opts)
