"""Scrapy's stats."""

from scrapy.statscollectors import MemoryStatsCollector


class QuickStatsCollector(MemoryStatsCollector):
    """Scrapy's own looks at each call for a deprecated argument, which takes ten times as long as the counting."""

    __getattribute__ = object.__getattribute__
