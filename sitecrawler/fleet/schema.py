"""Creates and upgrades the fleet's tables. Procrastinate ships migrations but doesn't note which were run."""

from importlib import resources
from pathlib import Path
from typing import Any

import psycopg
from procrastinate.schema import SchemaManager

from sitecrawler.exceptions import CrawlError

Connection = psycopg.AsyncConnection[Any]

#: Without our notes, the newest function that a database has tells which migrations it has had: those before this.
_LANDMARKS = {
    "procrastinate_retry_job_v2": "03.04.01",
    "procrastinate_defer_jobs_v1": "03.02.01",
    "procrastinate_register_worker_v1": "03.01.01",
}


def _migrations() -> dict[str, Path]:
    return {path.name: path for path in sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))}


async def _column(db: Connection, sql: str, *values: object) -> list[Any]:
    return [row[0] for row in await (await db.execute(sql.encode(), values)).fetchall()]


async def _has(db: Connection, table: str) -> bool:
    return any(await _column(db, "SELECT to_regclass(%s)", table))


async def _applied(db: Connection) -> set[str]:
    if await _has(db, "sitecrawler_migrations"):
        applied = set(await _column(db, "SELECT name FROM sitecrawler_migrations"))
        if unknown := applied - set(_migrations()):
            raise CrawlError(
                f"this fleet's database is from a newer Procrastinate (it has had {max(unknown)}):"
                " run `pip install --upgrade procrastinate` on this machine"
            )
        return applied
    for function, limit in _LANDMARKS.items():
        if any(await _column(db, "SELECT to_regproc(%s)", function)):
            return {name for name in _migrations() if name < limit}
    raise CrawlError("this database has tables of a Procrastinate before 3.1: give the fleet a database of its own")


async def check(db: Connection) -> None:
    """Refuse missing or older tables. Only `init` upgrades, since a migration may remove what workers use."""
    if not (await _has(db, "sitecrawler_sites") and await _has(db, "procrastinate_jobs")):
        raise CrawlError("this PostgreSQL database holds no fleet: run `sitecrawler fleet init`")
    if set(_migrations()) - await _applied(db):
        raise CrawlError(
            "this fleet's database is from an older Procrastinate: stop the workers, then run `sitecrawler fleet init`"
        )


async def upgrade(db: Connection) -> None:
    await db.execute("SELECT pg_advisory_lock(hashtext('sitecrawler'))")  # until the connection closes
    async with db.transaction():
        if await _has(db, "procrastinate_jobs"):
            applied = await _applied(db)
        else:
            await db.execute(SchemaManager.get_schema())
            applied = set(_migrations())
        await db.execute(resources.files("sitecrawler.fleet").joinpath("schema.sql").read_bytes())
        await _note(db, *applied)
    for name, path in _migrations().items():
        if name not in applied:
            try:
                async with db.transaction():  # one each, since a new value of an enum can't be used before its commit
                    await db.execute(path.read_bytes())
                    await _note(db, name)
            except psycopg.ProgrammingError as error:
                raise CrawlError(
                    f"Procrastinate's migration failed: {error.diag.message_primary}. Apply what is missing of {path}"
                    f" with psql, then INSERT INTO sitecrawler_migrations VALUES ('{name}'), and run init again"
                ) from None


async def _note(db: Connection, *names: str) -> None:
    sql = b"INSERT INTO sitecrawler_migrations SELECT unnest(%s::text[]) ON CONFLICT DO NOTHING"
    await db.execute(sql, [list(names)])
