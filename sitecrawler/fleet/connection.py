"""Reaching the fleet's PostgreSQL."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import ConnectorException
from psycopg import pq
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.fleet import schema

POSTGRES_ERRORS = (ConnectorException, psycopg.Error)
_OPTIONS: dict[str, Any] = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10}


class Unreachable(CrawlError):
    pass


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


def is_outage(error: BaseException) -> bool:
    """Whether the same query may work later. A full disk and a standby that is not yet promoted count."""
    cause = error.__cause__ if isinstance(error, ConnectorException) else error
    return isinstance(cause, psycopg.OperationalError | psycopg.errors.ReadOnlySqlTransaction)


async def is_up(url: str) -> bool:
    """Whether the server takes connections, be it only to refuse our password."""
    answer = await asyncio.to_thread(pq.PGconn.ping, make_conninfo(url, **_OPTIONS).encode())
    return answer not in (pq.Ping.NO_RESPONSE, pq.Ping.REJECT)


@asynccontextmanager
async def connected(url: str, create: bool = False, timeout: float = 10) -> AsyncIterator[App]:
    """Connect, and check or upgrade the tables. `timeout` is how long a query waits for a connection."""
    has_password(url)
    try:
        # The pool would retry for a while, and hide the cause.
        async with await psycopg.AsyncConnection.connect(url, autocommit=True, **_OPTIONS) as probe:
            await (schema.upgrade if create else schema.check)(probe)
        # Left to itself, the pool doubles its pause between attempts, and is minutes late after a long outage.
        connector = PsycopgConnector(
            conninfo=url, kwargs=_OPTIONS, min_size=1, max_size=4, timeout=timeout, reconnect_timeout=1
        )
        async with App(connector=connector).open_async() as app:
            yield app
    except POSTGRES_ERRORS as error:
        raise Unreachable(f"can't use PostgreSQL: {describe(error)}") from None
