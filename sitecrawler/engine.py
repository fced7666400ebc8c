"""Every look at the private state of Scrapy's engine. tests/test_private_parts.py fails when one of them moves."""

from collections.abc import Set

from scrapy import Request
from scrapy.crawler import Crawler


def is_closing(crawler: Crawler) -> bool:
    """Whether the engine has started to close, for which Scrapy sends no signal."""
    engine = crawler.engine
    return engine._stopping or engine._slot is None or engine._slot.closing is not None


def requests_in_progress(crawler: Crawler) -> Set[Request]:
    """Return the requests whose download, callback or items have yet to end."""
    slot = crawler.engine._slot
    return slot.inprogress if slot else frozenset()


def is_downloading(crawler: Crawler, request: Request) -> bool:
    """Whether it is past the last middleware, and not yet on its way back."""
    return any(request in slot.active for slot in crawler.engine.downloader.slots.values())


def wake(crawler: Crawler) -> None:
    """Have the engine ask the scheduler now, and not at its next five-second heartbeat."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()
