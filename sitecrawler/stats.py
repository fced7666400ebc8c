"""Scrapy's stats."""

from scrapy.extensions.corestats import CoreStats as RunStats  # a released path
from scrapy.statscollectors import MemoryStatsCollector

__all__ = ["QuickStatsCollector", "RunStats"]


class QuickStatsCollector(MemoryStatsCollector):
    """Scrapy's own looks at each call for a deprecated argument, which takes ten times as long as the counting."""

    __getattribute__ = object.__getattribute__
