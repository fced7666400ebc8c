"""A worker says that it is alive, and judges whether the others are."""

import asyncio
import logging
import math
import time

from sitecrawler.fleet.connection import POSTGRES_ERRORS, describe
from sitecrawler.fleet.registry import Registry

logger = logging.getLogger(__name__)


class Heartbeat:
    def __init__(self, registry: Registry, failover: float) -> None:
        self._registry, self._failover = registry, failover
        self._jobs = registry.app.job_manager
        self._id: int | None = None
        self._registering = asyncio.Lock()
        self._last_beat = self._steady_since = -math.inf
        self._is_failing = False

    async def registered(self) -> int:
        """Return this worker's number in the queue, and register it first if it has none."""
        async with self._registering:
            self._id = self._id or await self._jobs.register_worker()
            return self._id

    async def unregister(self) -> None:
        if self._id:
            await self._registry.end_jobs_of(self._id, but=[])
            await self._jobs.unregister_worker(self._id)

    async def beat(self) -> None:
        began = time.monotonic()
        try:
            if not await self._registry.beat(await self.registered()):  # another worker has given us up
                self._id = None
                await self.registered()
        except POSTGRES_ERRORS as error:
            if not self._is_failing:
                logger.warning("can't use PostgreSQL: %s; trying again", describe(error))
            self._is_failing = True
            raise
        if self._is_failing:
            logger.info("PostgreSQL is back")
        if not self._is_in_touch():
            self._steady_since = time.monotonic()
        self._last_beat, self._is_failing = began, False

    def _is_in_touch(self) -> bool:
        return time.monotonic() - self._last_beat < self._failover / 2

    async def hand_on_stalled_jobs(self) -> None:
        """Queue silent workers' sites again. Silence counts only while PostgreSQL could have heard them."""
        asked_at = time.monotonic()
        workers = await self._registry.silent_workers(self._failover)
        if self._is_in_touch() and asked_at - self._steady_since > self._failover:
            await self._registry.give_up(workers)
        await self._registry.queue_missing_jobs()
