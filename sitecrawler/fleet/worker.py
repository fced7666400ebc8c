"""Runs the jobs of Procrastinate's queue, through any outage of PostgreSQL.

Procrastinate's own worker won't do: its heartbeat ends for good at the first failed query, and a failed fetch aborts
every job. Here no failed query ends anything.
"""

import asyncio
import logging
import os
import signal
import socket
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass

from sitecrawler.fleet.connection import POSTGRES_ERRORS, Unreachable, connected, describe, is_outage, is_up
from sitecrawler.fleet.heartbeat import Heartbeat
from sitecrawler.fleet.registry import Registry
from sitecrawler.fleet.slice import Slice
from sitecrawler.fleet.snapshots import SnapshotStore
from sitecrawler.units import format_duration

logger = logging.getLogger(__name__)

_POLL = 1.0  # seconds between looks for a job
_TIMEOUT = 2.0  # for a connection; short, so that a lease is renewed soon after a restart
_FAILOVERS_AT_START = 10  # enough for machines that boot together, yet a mistyped address is an error in the end


@dataclass
class Worker:
    database: str
    snapshots: SnapshotStore
    jobs: int
    slice_seconds: float
    failover: float  # a child's lease is a third of it, so it has ended before its job can be handed on

    def __post_init__(self) -> None:
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._running: dict[int, asyncio.Task[None]] = {}
        self._last_trouble = ""
        self._stopping, self._woken = asyncio.Event(), asyncio.Event()

    async def run(self) -> None:
        """Work until Ctrl-C or SIGTERM, which end the slices early and publish them."""
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._stop)
        async with AsyncExitStack() as stack:
            if registry := await self._connect(stack):
                await self._work(registry)

    def _stop(self) -> None:
        self._stopping.set()
        self._woken.set()

    async def _pause(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._woken.wait(), _POLL)
        self._woken.clear()

    async def _connect(self, stack: AsyncExitStack) -> Registry | None:
        """Waits for a server that is away, but not for one that is there and refuses us."""
        patience = _FAILOVERS_AT_START * self.failover
        deadline, has_waited = time.monotonic() + patience, False
        while not self._stopping.is_set():
            was_up = await is_up(self.database)
            try:
                return Registry(await stack.enter_async_context(connected(self.database, timeout=_TIMEOUT)))
            except Unreachable as error:
                if time.monotonic() > deadline or (was_up and await is_up(self.database)):
                    raise
                if not has_waited:
                    logger.warning("%s; trying again for %s", error, format_duration(patience))
                has_waited = True
            await self._pause()
        return None

    async def _work(self, registry: Registry) -> None:
        heartbeat = Heartbeat(registry, self.failover)
        logger.info("Worker %s is ready for %d sites at a time", self._name, self.jobs)
        async with asyncio.TaskGroup() as group:  # a bug in one of these ends the worker, rather than lames it
            chores = [
                group.create_task(self._repeat(heartbeat.beat, self.failover / 15)),
                group.create_task(self._repeat(heartbeat.hand_on_stalled_jobs, self.failover / 3)),
            ]
            while not self._stopping.is_set():
                with self._surviving():
                    await self._fill_slots(registry, await heartbeat.registered())
                await self._pause()
            await asyncio.gather(*self._running.values())
            for chore in chores:
                chore.cancel()
        with suppress(*POSTGRES_ERRORS):
            await heartbeat.unregister()

    async def _fill_slots(self, registry: Registry, worker_id: int) -> None:
        await registry.end_jobs_of(worker_id, but=list(self._running))
        while len(self._running) < self.jobs and not self._stopping.is_set():
            if not (fetched := await registry.fetch_job(worker_id)):
                break
            job, host = fetched
            self._running[job] = asyncio.create_task(self._job(registry, host, job))

    async def _job(self, registry: Registry, host: str, job: int) -> None:
        piece = Slice(registry, self.snapshots, host, job, self.slice_seconds, self.failover / 3, self._stopping)
        try:
            await piece.run(self._name)
        except POSTGRES_ERRORS as error:
            logger.warning("%s: this slice is lost with PostgreSQL: %s", host, describe(error))
        except Exception:
            logger.exception("%s: unexpected error", host)
        finally:
            del self._running[job]
            self._woken.set()

    async def _repeat(self, chore: Callable[[], Awaitable[None]], pause: float) -> None:
        task = asyncio.current_task()
        while task and not task.cancelling():  # psycopg can turn a cancellation into an error of its own
            with self._surviving():
                await chore()
            await asyncio.sleep(pause)

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except POSTGRES_ERRORS as error:
            if not is_outage(error) and describe(error) != self._last_trouble:  # the heartbeat reports outages
                self._last_trouble = describe(error)
                logger.warning("PostgreSQL refused a query: %s; trying again", self._last_trouble)
