"""Scrapy's scheduler, served from the database."""

import asyncio
import math
import time
from collections import deque
from typing import Self, cast

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from sitecrawler.spiders.site import SiteSpider


class DatabaseScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider = cast(SiteSpider, crawler.spider)
        self._run = self._spider.run
        self._others: deque[Request] = deque()  # from a user's own components
        self._nudge = Request("about:blank")
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = math.inf

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def enqueue_request(self, request: Request) -> bool:
        if request is not self._nudge:
            self._others.append(request)
        return True

    def next_request(self) -> Request | None:
        if self._others:
            return self._others.popleft()
        if job := self._run.next_job():
            return self._spider.request_for(job)
        self._wake_at(self._run.dispatch.wake_at())
        return None

    def has_pending_requests(self) -> bool:
        return bool(self._others) or self._run.has_work()

    def _wake_at(self, moment: float) -> None:
        """Left alone, the engine would ask again only at its five-second heartbeat."""
        if moment < min(self._timer_at, self._run.dispatch.deadline) and time.time() < self._run.dispatch.deadline:
            self.close("")
            self._timer_at = moment
            self._timer = asyncio.get_running_loop().call_later(max(moment - time.time(), 0.001), self._wake)

    def _wake(self) -> None:
        self._timer_at = math.inf
        self._crawler.engine.crawl(self._nudge)

    def close(self, reason: str) -> None:
        if self._timer:
            self._timer.cancel()
