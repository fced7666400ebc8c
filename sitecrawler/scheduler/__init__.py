"""Scrapy's scheduler, served from the database. Requests from other code go through Scrapy's own queues."""

import asyncio
import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from scrapy import Request, Spider
from scrapy.core.scheduler import Scheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.signals import item_dropped, item_error, request_scheduled, spider_error
from scrapy.utils.defer import deferred_from_coro, ensure_awaitable
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from sitecrawler import clock, engine, signals
from sitecrawler.download.faults import describe
from sitecrawler.download.options import RequestOptions
from sitecrawler.download.state import RequestState
from sitecrawler.exceptions import CrawlError
from sitecrawler.items import JOB, Job
from sitecrawler.scheduler.dispatcher import Dispatcher
from sitecrawler.spiders.pending import is_copy
from sitecrawler.spiders.site import SiteSpider


class DatabaseScheduler(Scheduler):
    """For any spider but ours, it is simply Scrapy's."""

    crawler: Crawler

    @classmethod
    def of(cls, crawler: Crawler) -> "DatabaseScheduler | None":
        scheduler = crawler.engine.scheduler
        # Scrapy makes isinstance() true for any scheduler.
        return cast(DatabaseScheduler, scheduler) if cls in type(scheduler).__mro__ else None

    def open(self, spider: Spider) -> Deferred[None] | None:
        self._dispatcher: Dispatcher | None = None
        self._out: dict[Request, Job] = {}
        self._replacements: deque[Request] = deque()
        self._recoveries: set[asyncio.Task[None]] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = math.inf
        return super().open(spider)

    def serve(self, dispatcher: Dispatcher) -> None:
        """Begin to hand out the run's jobs."""
        self._dispatcher = dispatcher
        for signal in (item_error, spider_error):
            self.crawler.signals.connect(self._note_error, signal)
        self.crawler.signals.connect(self._note_drop, item_dropped)

    @property
    def jobs(self) -> list[Job]:
        return list(self._out.values())

    def enqueue_request(self, request: Request) -> bool:
        if self._replaces_a_job(request):
            self._replacements.append(request)
        elif isinstance(self.spider, SiteSpider) and self.spider.is_plain_link(request):
            depth = request.meta.get("depth") or 1
            self.crawler.signals.send_catch_log(signals.url_requested, url=request.url, depth=depth)
        else:
            return super().enqueue_request(request)
        return True

    def _replaces_a_job(self, request: Request) -> bool:
        """Other code may try one of our requests again, or alter it."""
        job = request.meta.get(JOB)
        if job is None:
            return False
        for earlier, other in self._out.items():
            is_unanswered = job.item is None or (not job.result and request.url == earlier.url)
            if other is job and is_unanswered and request.callback == earlier.callback:
                del self._out[earlier]
                job.item = None
                job.was_sent |= RequestState.of(earlier).started_at is not None
                return True
        for key in (JOB, *RequestOptions().meta()):  # a request of its own, with a copy of our meta
            request.meta.pop(key, None)
        return False

    def next_request(self) -> Request | None:
        if self._dispatcher is None:
            return super().next_request()
        with self._failing_on_error():
            self._release_ended_jobs()
            if len(self) and (foreign := super().next_request()):
                return foreign
            if self._replacements:
                request = self._replacements.popleft()
                self._out[request] = request.meta[JOB]
                return request
            if job := self._dispatcher.next_job():
                return self._request_for(job)
            self._wake_at(self._dispatcher.wake_at(), self._dispatcher.deadline)
        return None

    def _request_for(self, job: Job) -> Request | None:
        assert isinstance(self.spider, SiteSpider)
        request = self.spider.request_for(job)
        self._out[request] = job
        self.crawler.stats.inc_value("scheduler/enqueued")
        answers = self.crawler.signals.send_catch_log(
            request_scheduled, request=request, spider=self.spider, dont_log=IgnoreRequest
        )
        if any(isinstance(getattr(answer, "value", None), IgnoreRequest) for _, answer in answers):
            engine.wake(self.crawler)
            return None
        self.crawler.stats.inc_value("scheduler/dequeued")
        return request

    def has_pending_requests(self) -> bool:
        """Asked only when the engine is idle."""
        if self._dispatcher is None:
            return super().has_pending_requests()
        with self._failing_on_error():
            if self._out:
                engine.wake(self.crawler)
            if self._out or self._replacements or self._recoveries:
                return True
            if self._dispatcher.in_flight:
                raise RuntimeError("the crawl went idle with a job out")
            return self._dispatcher.has_work() or super().has_pending_requests()
        return False

    def _release_ended_jobs(self) -> None:
        """The one place where a job is given back, whatever has become of its request.

        No signal covers every end: a middleware can swap the request, or swallow its item, without one.
        """
        assert self._dispatcher
        for request in self._out.keys() - engine.requests_in_progress(self.crawler):
            job = self._out.pop(request)
            job.was_sent |= RequestState.of(request).started_at is not None
            if job.result or job.is_postponed or engine.is_closing(self.crawler):
                self._dispatcher.release(job)
            else:
                task = asyncio.create_task(self._recover(job))
                self._recoveries.add(task)
                task.add_done_callback(self._recovered)

    async def _recover(self, job: Job) -> None:
        """Its row must say what happened, or it would be handed out for ever."""
        assert self._dispatcher
        await self.crawler.signals.send_catch_log_async(signals.job_abandoned, job=job)
        with self._failing_on_error():
            self._dispatcher.release(job)
            if not (job.result or engine.is_closing(self.crawler)):
                raise CrawlError("nothing is stored, because sitecrawler.pipelines.DatabasePipeline is switched off")

    def _recovered(self, task: asyncio.Task[None]) -> None:
        self._recoveries.discard(task)
        engine.wake(self.crawler)

    def _note_error(self, failure: Failure, response: Response | Failure | None) -> None:
        """Scrapy has logged it."""
        if (job := _job_of(response)) and failure.value:
            job.error = describe(failure.value)[1]

    def _note_drop(self, item: object, response: Response | Failure | None) -> None:
        if (job := _job_of(response)) and (item is job.item or is_copy(item, job.item)):
            job.is_dropped = True

    def _wake_at(self, moment: float, deadline: float) -> None:
        if moment < min(self._timer_at, deadline) and clock.now() < deadline:
            if self._timer:
                self._timer.cancel()
            self._timer_at = moment
            self._timer = asyncio.get_running_loop().call_later(max(moment - clock.now(), 0.001), self._wake)

    def _wake(self) -> None:
        self._timer_at = math.inf
        engine.wake(self.crawler)

    @contextmanager
    def _failing_on_error(self) -> Iterator[None]:
        """The engine would only log it, and ask again."""
        try:
            yield
        except Exception as error:
            self.crawler.signals.send_catch_log(signals.crawl_failed, error=error)

    def close(self, reason: str) -> Deferred[Any] | None:
        if self._dispatcher is None:
            return super().close(reason)
        return deferred_from_coro(self._close(reason))

    async def _close(self, reason: str) -> None:
        if self._timer:
            self._timer.cancel()
        with self._failing_on_error():
            self._release_ended_jobs()
        await asyncio.gather(*self._recoveries)
        await ensure_awaitable(super().close(reason))


def _job_of(response: Response | Failure | None) -> Job | None:
    request = getattr(response, "request", None)
    return request.meta.get(JOB) if request else None
