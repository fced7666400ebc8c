"""The fleet's sites in PostgreSQL. Procrastinate holds the queue, the locks and the schedule: one job for each site."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from importlib import resources
from typing import Any, LiteralString, cast

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Status
from psycopg.conninfo import conninfo_to_dict

from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.policy.slices import TROUBLED, UNFINISHED, SliceResult

TASK = QUEUE = "sitecrawler"
POSTGRES_ERRORS = (ConnectorException, psycopg.Error)
Row = dict[str, Any]


def has_password(url: str) -> bool:
    try:
        parts = conninfo_to_dict(url)
    except psycopg.Error:  # its message could quote the password
        raise BadArgument("bad database URL: expected postgresql://USER@HOST/NAME") from None
    if any("@" in str(parts.get(name)) for name in ("host", "port", "dbname")):
        raise BadArgument("bad database URL: in a password, write @ as %40 and / as %2F")
    return "password" in parts


def describe(error: BaseException) -> str:
    return str(error.__cause__ or error).partition("\n")[0] or type(error).__name__


@asynccontextmanager
async def connected(url: str, create: bool = False) -> AsyncIterator["Registry"]:
    options = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10}
    has_password(url)
    try:
        # The pool would retry for a while, and hide the cause.
        async with await psycopg.AsyncConnection.connect(url, **cast(Any, options)) as probe:
            cursor = await probe.execute("SELECT to_regclass('procrastinate_jobs'), to_regclass('sitecrawler_sites')")
            has_jobs, has_sites = await cursor.fetchone() or (None, None)
        if not (has_sites or create):
            raise CrawlError("this PostgreSQL database holds no fleet: run `sitecrawler fleet init`")
        app = App(connector=PsycopgConnector(conninfo=url, kwargs=options, min_size=1, max_size=4, timeout=10))
        async with app.open_async():
            if not has_jobs:
                await app.schema_manager.apply_schema_async()
            if not has_sites:
                schema = resources.files("sitecrawler.fleet").joinpath("schema.sql").read_text("utf-8")
                await app.connector.execute_query_async(schema)
            yield Registry(app)
    except POSTGRES_ERRORS as error:
        raise CrawlError(f"can't use PostgreSQL: {describe(error)}") from None


class Registry:
    def __init__(self, app: App) -> None:
        self.app = app
        self._rows = app.connector.execute_query_all_async

    async def add(self, host: str, arguments: Mapping[str, str], every: float) -> None:
        """A site that is new or changed is crawled as soon as it allows."""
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
        return await self._rows("SELECT * FROM sitecrawler_sites ORDER BY host")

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
        """The site as it was before, or None if it is gone, not due, or taken by a later job."""
        taken = await self._rows(
            "WITH before AS (SELECT * FROM sitecrawler_sites WHERE host = %(host)s FOR UPDATE)"
            " UPDATE sitecrawler_sites s SET job = %(job)s, worker = %(worker)s,"
            " lease_seconds = greatest(%(lease)s, CASE WHEN s.worker IS NOT NULL THEN s.lease_seconds END)"
            " FROM before WHERE s.host = before.host AND s.job < %(job)s AND s.next_run_at <= now() RETURNING before.*",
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
        """Publishes the snapshot, unless the job has gone stale. A site that was changed meanwhile stays due."""
        released = await self._rows(
            "UPDATE sitecrawler_sites SET worker = NULL, snapshot = coalesce(%(snapshot)s, snapshot),"
            " outcome = %(outcome)s, cause = %(cause)s, pages = coalesce(%(pages)s, pages), finished_at = now(),"
            " failures = CASE WHEN %(failed)s THEN failures + 1 ELSE 0 END,"
            " in_round = arguments = %(arguments)s AND (%(unfinished)s OR (in_round AND %(failed)s)),"
            " not_before = now() + make_interval(secs => %(rest)s),"
            " next_run_at = now() + make_interval(secs => CASE WHEN arguments = %(arguments)s"
            "  AND every_seconds = %(every_seconds)s THEN %(wait)s ELSE %(rest)s END)"
            " WHERE host = %(host)s AND job = %(job)s RETURNING 1",
            **{name: site[name] for name in ("host", "arguments", "every_seconds")},
            **{"job": job, "snapshot": snapshot, "wait": wait, "failed": result.outcome in TROUBLED},
            unfinished=result.outcome in UNFINISHED,
            **result._replace(outcome=str(result.outcome))._asdict(),
        )
        return bool(released)

    async def queue_next(self, host: str) -> None:
        for site in await self._rows("SELECT next_run_at FROM sitecrawler_sites WHERE host = %(host)s", host=host):
            await self.queue(host, site["next_run_at"])

    async def mend(self, failover: float, ended: list[int]) -> None:
        """Free the jobs of silent workers and those whose end was never noted, and give every site its job."""
        stalled = await self.app.job_manager.get_stalled_jobs(queue=QUEUE, seconds_since_heartbeat=failover)
        unnoted = await self._rows("SELECT id FROM procrastinate_jobs WHERE id = ANY(%(ids)s::bigint[])", ids=ended)
        for id in [job.id for job in stalled if job.id] + [job["id"] for job in unnoted]:
            with suppress(ConnectorException):  # another worker was quicker
                await self.app.job_manager.finish_job_by_id_async(id, Status.FAILED, delete_job=True)
        for site in await self._rows(
            "SELECT host, next_run_at FROM sitecrawler_sites WHERE NOT EXISTS"
            " (SELECT 1 FROM procrastinate_jobs WHERE lock = host AND status IN ('todo', 'doing'))"
        ):
            await self.queue(site["host"], site["next_run_at"])
