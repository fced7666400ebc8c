"""Scrapy's scheduler, served from the frontier. Requests from other code go through Scrapy's own queues."""

import asyncio
import math
from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Any

from scrapy import Request, Spider
from scrapy.core.scheduler import Scheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.signals import item_dropped, item_error, request_scheduled, spider_error
from scrapy.utils.defer import deferred_from_coro, ensure_awaitable
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from sitecrawler import clock, engine
from sitecrawler.codes import Reason
from sitecrawler.download.faults import describe
from sitecrawler.download.options import RequestOptions
from sitecrawler.download.state import RequestState
from sitecrawler.exceptions import CrawlError
from sitecrawler.extensions.run import Run
from sitecrawler.pipelines import DatabasePipeline
from sitecrawler.spiders.site import JOB, SiteSpider
from sitecrawler.visits import Job


@dataclass
class _Attempt:
    """A job in Scrapy's engine, with what we know in case other code keeps its visit from the database."""

    job: Job
    was_sent: bool = False
    reason: Reason = Reason.IGNORED
    detail: str | None = None


class DatabaseScheduler(Scheduler):
    """Makes a request of each of the frontier's jobs, and sees that every job ends in a record or is released.

    For any spider but ours, it is simply Scrapy's.
    """

    crawler: Crawler

    def open(self, spider: Spider) -> Deferred[None] | None:
        self._run = self.crawler.get_extension(Run)
        self._out: dict[Request, _Attempt] = {}
        self._replacements: deque[tuple[Request, _Attempt]] = deque()
        self._recoveries: set[asyncio.Task[None]] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = math.inf
        if self._run:
            for signal in (item_error, spider_error):
                self.crawler.signals.connect(self._note_error, signal)
            self.crawler.signals.connect(self._note_drop, item_dropped)
        return super().open(spider)

    def next_request(self) -> Request | None:
        if (run := self._run) is None:
            return super().next_request()
        with run.failing_on_error():  # the engine would only log an error, and ask again
            self._end_attempts(run)
            if len(self) and (foreign := super().next_request()):
                return foreign
            if self._replacements:
                request, attempt = self._replacements.popleft()
                self._out[request] = attempt
                return request
            if job := run.frontier.next_job():
                return self._request_for(job, run.spider)
            self._wake_at(run.frontier.wake_at(), run.frontier.deadline)
        return None

    def _request_for(self, job: Job, spider: SiteSpider) -> Request | None:
        """Make a job's request, and announce it as Scrapy does. Return None if a listener refuses it."""
        request = spider.request_for(job)
        self._out[request] = _Attempt(job)
        self.crawler.stats.inc_value("scheduler/enqueued")
        answers = self.crawler.signals.send_catch_log(
            request_scheduled, request=request, spider=spider, dont_log=IgnoreRequest
        )
        if any(isinstance(getattr(answer, "value", None), IgnoreRequest) for _, answer in answers):
            engine.wake(self.crawler)
            return None
        self.crawler.stats.inc_value("scheduler/dequeued")
        return request

    def _wake_at(self, moment: float, deadline: float) -> None:
        if moment < min(self._timer_at, deadline) and clock.now() < deadline:
            if self._timer:
                self._timer.cancel()
            self._timer_at = moment
            self._timer = asyncio.get_running_loop().call_later(max(moment - clock.now(), 0.001), self._wake)

    def _wake(self) -> None:
        self._timer_at = math.inf
        engine.wake(self.crawler)

    def enqueue_request(self, request: Request) -> bool:
        """Take a request that other code has made."""
        if (run := self._run) is None:
            return super().enqueue_request(request)
        if attempt := self._take_replaced(request, run):
            self._replacements.append((request, attempt))
        elif run.spider.is_plain_link(request):
            run.commit(partial(run.frontier.add_url, request.url, request.meta.get("depth") or 1))
        else:
            return super().enqueue_request(request)
        return True

    def _take_replaced(self, request: Request, run: Run) -> _Attempt | None:
        """Return the attempt that this request goes on with, since other code may retry or alter one of ours."""
        if (job := request.meta.get(JOB)) is None:
            return None
        for earlier, attempt in self._out.items():
            if attempt.job is job and request.callback == earlier.callback and run.frontier.is_out(job):
                if job in run.spider.pending and request.url != earlier.url:
                    continue  # a link from the page that was read
                run.spider.pending.take(job)
                return self._take(earlier)
        for key in (JOB, *RequestOptions().meta()):  # a request of its own, with a copy of our meta
            request.meta.pop(key, None)
        return None

    def _take(self, request: Request) -> _Attempt:
        attempt = self._out.pop(request)
        attempt.was_sent |= RequestState.of(request).started_at is not None
        return attempt

    def has_pending_requests(self) -> bool:
        """Say whether the crawl goes on. The engine asks only when it is idle."""
        if (run := self._run) is None:
            return super().has_pending_requests()
        with run.failing_on_error():
            if self._out:
                engine.wake(self.crawler)
            if self._out or self._replacements or self._recoveries:
                return True
            if run.frontier.in_flight:
                raise RuntimeError("the crawl went idle with a job out")
            return run.frontier.has_work() or super().has_pending_requests()
        return False

    def _end_attempts(self, run: Run) -> None:
        """Settle each job whose request has left the engine without a record.

        No signal covers every end: a middleware can swap the request, or swallow its item, without one.
        """
        for request in self._out.keys() - engine.requests_in_progress(self.crawler):
            attempt = self._take(request)
            if run.frontier.is_out(attempt.job) and not engine.is_closing(self.crawler):
                task = asyncio.create_task(self._recover(attempt, run))
                self._recoveries.add(task)
                task.add_done_callback(self._recovered)
            else:
                run.spider.pending.take(attempt.job)
                run.frontier.release(attempt.job)

    async def _recover(self, attempt: _Attempt, run: Run) -> None:
        """Record what other code has done with a job, or it would be handed out for ever."""
        with run.failing_on_error():
            if (pipeline := self.crawler.get_item_pipeline(DatabasePipeline)) is None:
                raise CrawlError("nothing is stored, because sitecrawler.pipelines.DatabasePipeline is switched off")
            await pipeline.store_withheld(attempt.job, attempt.was_sent, attempt.reason, attempt.detail)
        run.frontier.release(attempt.job)

    def _recovered(self, task: asyncio.Task[None]) -> None:
        self._recoveries.discard(task)
        engine.wake(self.crawler)

    def _note_error(self, failure: Failure, response: Response | Failure | None) -> None:
        """Keep the error of a spider or a pipeline for the job's row. Scrapy has logged it."""
        request = getattr(response, "request", None)
        if request and failure.value and (attempt := self._attempt_at(request.meta.get(JOB))):
            attempt.reason, attempt.detail = Reason.COMPONENT_ERROR, describe(failure.value)[1]

    def _note_drop(self, item: object) -> None:
        assert self._run
        attempt = self._attempt_at(self._run.spider.pending.job_of(item))
        if attempt and attempt.reason == Reason.IGNORED:
            attempt.reason = Reason.DROPPED

    def _attempt_at(self, job: Job | None) -> _Attempt | None:
        return next((attempt for attempt in self._out.values() if attempt.job is job), None)

    def close(self, reason: str) -> Deferred[Any] | None:
        if self._run is None:
            return super().close(reason)
        return deferred_from_coro(self._close(reason))

    async def _close(self, reason: str) -> None:
        if self._timer:
            self._timer.cancel()
        await asyncio.gather(*self._recoveries)
        await ensure_awaitable(super().close(reason))
