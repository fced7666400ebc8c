"""Runs Procrastinate's worker, and starts it again whenever PostgreSQL was lost."""

import asyncio
import logging
import os
import signal
import socket
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from procrastinate import JobContext

from sitecrawler.exceptions import CrawlError
from sitecrawler.fleet.registry import POSTGRES_ERRORS, QUEUE, TASK, Registry, connected, describe
from sitecrawler.fleet.slice import Slice
from sitecrawler.fleet.snapshots import SnapshotStore

logger = logging.getLogger(__name__)


def _on_stray_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Procrastinate can't note the end of a job that was handed on, or while PostgreSQL is away. `_mend` does."""
    if not isinstance(context.get("exception"), POSTGRES_ERRORS):
        loop.default_exception_handler(context)


@dataclass
class Worker:
    database: str
    snapshots: SnapshotStore
    jobs: int
    slice_seconds: float
    failover: float  # a child's lease is a third of it, so it has ended before its job can be handed on

    def __post_init__(self) -> None:
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._ended: list[int] = []
        self._has_connected = False

    async def run(self) -> None:
        """Until Ctrl-C or SIGTERM, which end the slices early and publish them."""
        asyncio.get_running_loop().set_exception_handler(_on_stray_error)
        work = asyncio.create_task(self._work_for_ever())
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, lambda: work.cancelling() or work.cancel())
        with suppress(asyncio.CancelledError):
            await work

    async def _work_for_ever(self) -> None:
        task, last_trouble = asyncio.current_task(), None
        while task and not task.cancelling():
            try:
                async with connected(self.database) as registry:
                    self._has_connected, last_trouble = True, None
                    logger.info("Worker %s is ready for %d sites at a time", self._name, self.jobs)
                    await self._work(registry)
            except CrawlError as error:
                if not self._has_connected:
                    raise
                if str(error) != last_trouble:
                    logger.warning("%s; trying again", error)
                last_trouble = str(error)
            await asyncio.sleep(0 if task.cancelling() else self.failover / 10)

    async def _work(self, registry: Registry) -> None:
        @registry.app.task(name=TASK, queue=QUEUE, pass_context=True)
        async def crawl(context: JobContext, host: str) -> None:
            await self._job(registry, host, context.job.id or 0)

        mending = asyncio.create_task(self._mend(registry))
        try:
            await registry.app.run_worker_async(
                queues=[QUEUE],
                concurrency=self.jobs,
                delete_jobs="always",
                install_signal_handlers=False,
                shutdown_graceful_timeout=0,
                fetch_job_polling_interval=1,
                update_heartbeat_interval=self.failover / 6,
                stalled_worker_timeout=self.failover,
            )
        finally:
            mending.cancel()

    async def _job(self, registry: Registry, host: str, job: int) -> None:
        stopping = asyncio.Event()
        piece = Slice(registry, self.snapshots, host, job, self.slice_seconds, self.failover / 3, stopping)
        running = asyncio.create_task(piece.run(self._name))
        try:
            try:
                await asyncio.shield(running)
            except asyncio.CancelledError:  # Procrastinate is stopping
                stopping.set()
                await running
        except POSTGRES_ERRORS as error:
            logger.warning("%s: this slice is lost with PostgreSQL: %s", host, describe(error))
        except Exception:
            logger.exception("%s: unexpected error", host)
        finally:
            self._ended.append(job)

    async def _mend(self, registry: Registry) -> None:
        ended: list[int] = []
        while True:
            with suppress(*POSTGRES_ERRORS):
                await registry.mend(self.failover, ended)
                ended, self._ended = self._ended, []  # by the next round Procrastinate should have noted them
            await asyncio.sleep(self.failover / 3)
