"""One job: copy a site's file, crawl for a while, publish the file."""

import asyncio
import json
import logging
import math
import os
import signal
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sitecrawler.codes import Outcome
from sitecrawler.escaping import terminal_safe
from sitecrawler.exceptions import CrawlError
from sitecrawler.fleet.connection import POSTGRES_ERRORS, is_outage
from sitecrawler.fleet.registry import Registry, Row
from sitecrawler.fleet.schedule import TROUBLED, SliceResult, wait_after
from sitecrawler.fleet.sealing import seal
from sitecrawler.fleet.snapshots import SnapshotStore
from sitecrawler.params import file_stem
from sitecrawler.units import format_duration

logger = logging.getLogger(__name__)
T = TypeVar("T")

_SECRETS = ("SITECRAWLER_FLEET_", "PG", "AWS_", "FSSPEC_")
_RENEWALS = 5  # in each lease
_OVERTIME = 120  # a child that runs this far past its slice has hung
_LEASES_WHEN_STOPPING = 3  # how long a worker that was told to stop still waits for PostgreSQL


@dataclass
class Slice:
    registry: Registry
    snapshots: SnapshotStore
    host: str
    job: int
    seconds: float
    lease: float
    stopping: asyncio.Event

    async def run(self, worker: str) -> None:
        if site := await self._patiently(lambda: self.registry.take(self.host, self.job, worker, self.lease)):
            if site["worker"]:  # it never let go, so its child may live until its last lease ends
                await asyncio.sleep(site["lease_seconds"])
            try:
                with tempfile.TemporaryDirectory(prefix="sitecrawler-", ignore_cleanup_errors=True) as folder:
                    result, snapshot = await self._work(site, Path(folder) / f"{file_stem(self.host)}.db")
            except (CrawlError, OSError) as error:
                result, snapshot = SliceResult(Outcome.FAILED, str(error)), None
            await self._publish(site, result, snapshot)
        await self._patiently(lambda: self.registry.queue_next(self.host))

    async def _patiently(self, query: Callable[[], Awaitable[T]]) -> T:
        """Waits out an outage, so that the work done is still published."""
        deadline = math.inf
        while True:
            try:
                return await query()
            except POSTGRES_ERRORS as error:
                if self.stopping.is_set():
                    deadline = min(deadline, time.monotonic() + _LEASES_WHEN_STOPPING * self.lease)
                if not is_outage(error) or time.monotonic() > deadline:
                    raise
            await asyncio.sleep(self.lease / _RENEWALS)

    async def _work(self, site: Row, local: Path) -> tuple[SliceResult, str | None]:
        previous = await asyncio.to_thread(self.snapshots.fetch, self.host, site["snapshot"], local)
        began = time.time()
        last_words, has_lapsed = await self._crawl(site, local)
        result = await asyncio.to_thread(seal, local, self.host, began, time.time())
        if result is None:
            return SliceResult(Outcome.FAILED if last_words else Outcome.CRASHED, last_words), None
        if has_lapsed and result.outcome == Outcome.CRASHED:  # no fault of the site's, so no reason to back off
            result = result._replace(outcome=Outcome.INTERRUPTED, cause="its worker lost touch with PostgreSQL")
        if not await self._patiently(lambda: self.registry.is_held_by(self.host, self.job)):
            return result, None
        return result, await asyncio.to_thread(self.snapshots.put, self.host, local, previous, self.job)

    async def _publish(self, site: Row, result: SliceResult, snapshot: str | None) -> None:
        wait = wait_after(result, site["every_seconds"], site["failures"])
        if await self._patiently(lambda: self.registry.release(site, self.job, result, snapshot, wait)):
            level = logging.WARNING if result.outcome in TROUBLED else logging.INFO
            detail = result.cause or f"{result.pages or 0:,} pages"
            logger.log(level, "%s: %s (%s); next in %s", self.host, result.outcome, detail, format_duration(wait))
            if snapshot:
                await asyncio.to_thread(self.snapshots.prune, self.host, snapshot)
        else:
            logger.warning("%s was handed on or removed meanwhile, so this slice is dropped", self.host)
            if snapshot:
                await asyncio.to_thread(self.snapshots.discard, self.host, snapshot)

    def _orders(self, site: Row, local: Path) -> bytes:
        arguments = {**site["arguments"], "db": str(local), "max_time": f"{self.seconds:f}"}
        flags = ["--loglevel=WARNING", "--set=LOG_FORMAT=%(message)s"]
        if site["worker"] or site["failures"]:  # the file may not know of the last requests
            flags.append("--set=SITECRAWLER_AFTER_CRASH=1")
        if site["in_round"]:
            flags.append("--set=SITECRAWLER_CONTINUING=1")
            arguments.pop("refresh", None)
        return json.dumps([arguments, flags]).encode() + b"\n"

    async def _crawl(self, site: Row, local: Path) -> tuple[str | None, bool]:
        """Returns the last line that the child printed, and whether it was ended for want of a lease."""
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "sitecrawler.fleet.child"),
            stdin=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if not name.startswith(_SECRETS)},
            start_new_session=True,  # Ctrl-C is for the worker
            limit=1 << 20,
        )
        assert child.stdin and child.stderr
        child.stdin.write(self._orders(site, local))
        hung_at = time.monotonic() + self.seconds + _OVERTIME
        helpers = [asyncio.create_task(self._renew(child, hung_at)), asyncio.create_task(self._stop_when_asked(child))]
        line = None
        try:
            async for raw in child.stderr:
                line = terminal_safe(raw.decode(errors="replace").strip())
                logger.warning("%s: %s", self.host, line)
            await child.wait()
        finally:
            for helper in helpers:
                helper.cancel()
            child.stdin.close()
        return line, child.returncode == -signal.SIGALRM and time.monotonic() < hung_at

    async def _renew(self, child: asyncio.subprocess.Process, hung_at: float) -> None:
        """Each lease counts from before PostgreSQL said that the site is ours. The child waits for its first."""
        assert child.stdin
        while child.returncode is None and (asked_at := time.monotonic()) < hung_at:
            with suppress(*POSTGRES_ERRORS):
                if not await self.registry.is_held_by(self.host, self.job):
                    break
                child.stdin.write(b"%f\n" % (asked_at + self.lease))
            await asyncio.sleep(self.lease / _RENEWALS)
        child.stdin.write(b"0\n")

    async def _stop_when_asked(self, child: asyncio.subprocess.Process) -> None:
        await self.stopping.wait()
        with suppress(ProcessLookupError):
            child.send_signal(signal.SIGTERM)
