"""One job: copy a site's file, crawl for a while, publish the file."""

import asyncio
import json
import logging
import os
import signal
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sitecrawler.exceptions import CrawlError
from sitecrawler.fleet.registry import POSTGRES_ERRORS, Registry, Row
from sitecrawler.fleet.snapshots import SnapshotStore
from sitecrawler.params import file_stem
from sitecrawler.policy.codes import Outcome
from sitecrawler.policy.slices import TROUBLED, SliceResult, wait_after
from sitecrawler.policy.text import terminal_safe
from sitecrawler.policy.units import format_duration
from sitecrawler.store.snapshot import seal

logger = logging.getLogger(__name__)

_SECRETS = ("SITECRAWLER_FLEET_", "PG", "AWS_", "FSSPEC_")
_RENEWALS = 5  # in each lease
_OVERTIME = 120  # a child that runs this far past its slice has hung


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
        if site := await self.registry.take(self.host, self.job, worker, self.lease):
            if site["worker"]:  # it never let go, so its child may live until its last lease ends
                await asyncio.sleep(site["lease_seconds"])
            try:
                with tempfile.TemporaryDirectory(prefix="sitecrawler-", ignore_cleanup_errors=True) as folder:
                    result, snapshot = await self._work(site, Path(folder) / f"{file_stem(self.host)}.db")
            except (CrawlError, OSError) as error:
                result, snapshot = SliceResult(Outcome.FAILED, str(error)), None
            await self._publish(site, result, snapshot)
        await self.registry.queue_next(self.host)

    async def _work(self, site: Row, local: Path) -> tuple[SliceResult, str | None]:
        previous = await asyncio.to_thread(self.snapshots.fetch, self.host, site["snapshot"], local)
        began = time.time()
        last_words = await self._crawl(site, local)
        result = await asyncio.to_thread(seal, local, self.host, began, time.time())
        if result is None:
            return SliceResult(Outcome.FAILED if last_words else Outcome.CRASHED, last_words), None
        if not await self.registry.is_held_by(self.host, self.job):
            return result, None
        return result, await asyncio.to_thread(self.snapshots.put, self.host, local, previous, self.job)

    async def _publish(self, site: Row, result: SliceResult, snapshot: str | None) -> None:
        wait = wait_after(result, site["every_seconds"], site["failures"])
        if await self.registry.release(site, self.job, result, snapshot, wait):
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

    async def _crawl(self, site: Row, local: Path) -> str | None:
        """Returns the last line that the child printed."""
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
        helpers = [asyncio.create_task(self._renew(child)), asyncio.create_task(self._stop_when_asked(child))]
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
        return line

    async def _renew(self, child: asyncio.subprocess.Process) -> None:
        """Each lease counts from before PostgreSQL said that the site is ours."""
        assert child.stdin
        hung_at, has_lease = time.monotonic() + self.seconds + _OVERTIME, False
        while (asked_at := time.monotonic()) < hung_at:
            try:
                if not await self.registry.is_held_by(self.host, self.job):
                    break
                child.stdin.write(b"%f\n" % (asked_at + self.lease))
                has_lease = True
            except POSTGRES_ERRORS:
                if not has_lease:
                    break
            await asyncio.sleep(self.lease / _RENEWALS)
        child.stdin.write(b"0\n")

    async def _stop_when_asked(self, child: asyncio.subprocess.Process) -> None:
        await self.stopping.wait()
        with suppress(ProcessLookupError):
            child.send_signal(signal.SIGTERM)
