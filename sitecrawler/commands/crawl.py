"""`scrapy crawl`."""

import argparse

from scrapy.commands import crawl

from sitecrawler import logs
from sitecrawler.exceptions import BadArgument
from sitecrawler.exit_status import ChecksLogging, run_spider
from sitecrawler.spiders.site import SiteSpider
from sitecrawler.urls import without_passwords


class Command(ChecksLogging, crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.crawler_process and self.settings is not None
        if len(args) > 1:
            stray = "word after the header" if "header" in opts.spargs else repr(without_passwords(args[-1]))
            logs.alert(self.settings, f"unexpected {stray}: arguments go as -a NAME=VALUE")
            self.exitcode = BadArgument.exit_status
        elif args and issubclass(spider := self.crawler_process.spider_loader.load(args[0]), SiteSpider):
            self.exitcode = run_spider(self, spider, opts.spargs)
        else:
            super().run(args, opts)
