"""Every look at the private state of Scrapy's engine. tests/test_private_parts.py fails when one of them moves."""

from collections.abc import Set

from scrapy import Request
from scrapy.crawler import Crawler


def is_closing(crawler: Crawler) -> bool:
    """Scrapy sends no signal when it starts to close."""
    engine = crawler.engine
    return engine._stopping or engine._slot is None or engine._slot.closing is not None


def requests_in_progress(crawler: Crawler) -> Set[Request]:
    """A request is among these until its download, its callback and its items have all ended, in whichever way."""
    slot = crawler.engine._slot
    return slot.inprogress if slot else frozenset()


def is_downloading(crawler: Crawler, request: Request) -> bool:
    """Whether it is past the last middleware, and not yet on its way back."""
    return any(request in slot.active for slot in crawler.engine.downloader.slots.values())


def wake(crawler: Crawler) -> None:
    """Left alone, the engine would next ask the scheduler at its five-second heartbeat."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()
