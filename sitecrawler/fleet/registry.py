"""The fleet's sites in PostgreSQL. Procrastinate holds the queue, the locks and the schedule: one job for each site."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, LiteralString

from procrastinate import App
from procrastinate.exceptions import AlreadyEnqueued

from sitecrawler.fleet.schedule import TROUBLED, UNFINISHED, SliceResult

TASK = QUEUE = "sitecrawler"
Row = dict[str, Any]


class Registry:
    def __init__(self, app: App) -> None:
        self.app = app
        self._rows = app.connector.execute_query_all_async

    async def add(self, host: str, arguments: Mapping[str, str], every: float) -> None:
        """Add or change a site, which is then crawled as soon as it allows."""
        changed = await self._rows(
            "INSERT INTO sitecrawler_sites AS s (host, arguments, every_seconds)"
            " VALUES (%(host)s, %(arguments)s, %(every)s) ON CONFLICT (host) DO UPDATE"
            " SET arguments = excluded.arguments, every_seconds = excluded.every_seconds,"
            " next_run_at = greatest(now(), s.not_before), in_round = false"
            " WHERE (s.arguments, s.every_seconds) <> (excluded.arguments, excluded.every_seconds)"
            " RETURNING next_run_at",
            **{"host": host, "arguments": dict(arguments), "every": every},
        )
        if changed:
            await self._unqueue(host)
            await self.queue(host, changed[0]["next_run_at"])

    async def remove(self, host: str) -> bool:
        removed = await self._rows("DELETE FROM sitecrawler_sites WHERE host = %(host)s RETURNING 1", host=host)
        await self._unqueue(host)
        return bool(removed)

    async def sites(self) -> list[Row]:
        """A site is `running` while its worker has the job, and has been heard from within a lease."""
        return await self._rows(
            "SELECT s.*, coalesce(s.worker IS NOT NULL"
            "  AND w.last_heartbeat > now() - make_interval(secs => s.lease_seconds), false) AS running"
            " FROM sitecrawler_sites s LEFT JOIN procrastinate_jobs j ON j.id = s.job"
            " LEFT JOIN procrastinate_workers w ON w.id = j.worker_id ORDER BY host"
        )

    async def queue(self, host: str, at: datetime) -> None:
        """Each slice is a new job, which puts it behind the others that are due."""
        with suppress(AlreadyEnqueued):
            deferrer = self.app.configure_task(TASK, queue=QUEUE, lock=host, queueing_lock=host, schedule_at=at)
            await deferrer.defer_async(host=host)

    async def _unqueue(self, host: str) -> None:
        sql: LiteralString = "SELECT id FROM procrastinate_jobs WHERE queueing_lock = %(host)s AND status = 'todo'"
        for job in await self._rows(sql, host=host):
            await self.app.job_manager.cancel_job_by_id_async(job["id"], delete_job=True)

    async def take(self, host: str, job: int, worker: str, lease: float) -> Row | None:
        """Take a site and return it as it was, or None if it is gone, not due, or a later job's. Safe to repeat."""
        taken = await self._rows(
            "WITH before AS (SELECT * FROM sitecrawler_sites WHERE host = %(host)s FOR UPDATE)"
            " UPDATE sitecrawler_sites s SET job = %(job)s, worker = %(worker)s,"
            " lease_seconds = greatest(%(lease)s, CASE WHEN s.worker IS NOT NULL THEN s.lease_seconds END)"
            " FROM before WHERE s.host = before.host AND s.job <= %(job)s AND s.next_run_at <= now()"
            " RETURNING before.*",
            **{"host": host, "job": job, "worker": worker, "lease": lease},
        )
        return taken[0] if taken else None

    async def is_held_by(self, host: str, job: int) -> bool:
        return bool(
            await self._rows(
                "SELECT 1 FROM sitecrawler_sites WHERE host = %(host)s AND job = %(job)s", host=host, job=job
            )
        )

    async def release(self, site: Row, job: int, result: SliceResult, snapshot: str | None, wait: float) -> bool:
        """Publishes the snapshot, unless the job has gone stale. A site that was changed meanwhile stays due.

        Safe to repeat, for when PostgreSQL has committed it but its answer was lost.
        """
        released = await self._rows(
            "UPDATE sitecrawler_sites SET worker = NULL, snapshot = coalesce(%(snapshot)s, snapshot),"
            " outcome = %(outcome)s, cause = %(cause)s, pages = coalesce(%(pages)s, pages), finished_at = now(),"
            " failures = CASE WHEN %(failed)s THEN failures + 1 ELSE 0 END,"
            " in_round = arguments = %(arguments)s AND (%(unfinished)s OR (in_round AND %(failed)s)),"
            " not_before = now() + make_interval(secs => %(rest)s),"
            " next_run_at = now() + make_interval(secs => CASE WHEN arguments = %(arguments)s"
            "  AND every_seconds = %(every_seconds)s THEN %(wait)s ELSE %(rest)s END)"
            " WHERE host = %(host)s AND job = %(job)s AND worker IS NOT NULL RETURNING 1",
            **{name: site[name] for name in ("host", "arguments", "every_seconds")},
            **{"job": job, "snapshot": snapshot, "wait": wait, "failed": result.outcome in TROUBLED},
            unfinished=result.outcome in UNFINISHED,
            **result._replace(outcome=str(result.outcome))._asdict(),
        )
        sql: LiteralString = (
            "SELECT 1 FROM sitecrawler_sites WHERE host = %(host)s AND (job = %(job)s OR snapshot = %(snapshot)s)"
        )
        return bool(released or await self._rows(sql, host=site["host"], job=job, snapshot=snapshot))

    async def replace_snapshot(self, site: Row, snapshot: str, pages: int | None) -> bool:
        """Publish another snapshot, or return False if a worker has taken the site since it was read."""
        replaced = await self._rows(
            "UPDATE sitecrawler_sites SET snapshot = %(new)s, pages = %(pages)s WHERE host = %(host)s"
            " AND job = %(job)s AND worker IS NULL AND snapshot IS NOT DISTINCT FROM %(old)s RETURNING 1",
            **{"host": site["host"], "job": site["job"], "old": site["snapshot"], "new": snapshot, "pages": pages},
        )
        return bool(replaced)

    async def queue_next(self, host: str) -> None:
        for site in await self._rows("SELECT next_run_at FROM sitecrawler_sites WHERE host = %(host)s", host=host):
            await self.queue(host, site["next_run_at"])

    async def fetch_job(self, worker: int) -> tuple[int, str] | None:
        job = await self.app.job_manager.fetch_job(queues=[QUEUE], worker_id=worker)
        return (job.id, job.lock) if job and job.id and job.lock else None

    async def end_jobs_of(self, worker: int, but: list[int]) -> None:
        """End a worker's other jobs, among them any that PostgreSQL gave it in an answer that was lost."""
        await self._rows(
            "DELETE FROM procrastinate_jobs WHERE worker_id = %(worker)s AND status = 'doing'"
            " AND id <> ALL(%(ids)s::bigint[]) RETURNING 1",
            **{"worker": worker, "ids": but},
        )

    async def beat(self, worker: int) -> bool:
        """Whether the worker is still known, which Procrastinate's `update_heartbeat` doesn't say."""
        sql: LiteralString = "UPDATE procrastinate_workers SET last_heartbeat = now() WHERE id = %(id)s RETURNING 1"
        return bool(await self._rows(sql, id=worker))

    async def silent_workers(self, seconds: float) -> list[Row]:
        sql: LiteralString = (
            "SELECT * FROM procrastinate_workers WHERE last_heartbeat < now() - make_interval(secs => %(s)s)"
        )
        return await self._rows(sql, s=seconds)

    async def give_up(self, workers: list[Row]) -> None:
        """Forgets those that have not spoken since, and ends every job that has no worker."""
        for worker in workers:
            await self._rows(
                "DELETE FROM procrastinate_workers WHERE id = %(id)s AND last_heartbeat = %(last_heartbeat)s"
                " RETURNING 1",
                **worker,
            )
        await self._rows(
            "DELETE FROM procrastinate_jobs WHERE queue_name = %(queue)s AND status = 'doing' AND worker_id IS NULL"
            " RETURNING 1",
            queue=QUEUE,
        )

    async def queue_missing_jobs(self) -> None:
        for site in await self._rows(
            "SELECT host, next_run_at FROM sitecrawler_sites WHERE NOT EXISTS"
            " (SELECT 1 FROM procrastinate_jobs WHERE lock = host AND status IN ('todo', 'doing'))"
        ):
            await self.queue(site["host"], site["next_run_at"])
