"""`sitecrawler fleet`. The extra's packages load only once one of its commands runs."""

import importlib.util
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.core import ParameterSource

from sitecrawler.cli.forget import carry_out, forget_options
from sitecrawler.cli.options import crawl_options, given_arguments, json_option
from sitecrawler.cli.output import say, say_json
from sitecrawler.exceptions import BadArgument
from sitecrawler.params import Params
from sitecrawler.params.types import positive_duration
from sitecrawler.units import counted, format_duration, format_time
from sitecrawler.urls import readable

if TYPE_CHECKING:
    from sitecrawler.fleet.registry import Registry

T = TypeVar("T")
_Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _checked_database(context: click.Context, option: click.Parameter, url: str) -> str:
    if not all(map(importlib.util.find_spec, ("procrastinate", "psycopg", "fsspec"))):
        raise BadArgument("fleet needs its extra: in sitecrawler's folder, run pip install '.[fleet]'")
    from sitecrawler.fleet.connection import has_password

    if has_password(url) and context.get_parameter_source("database") is ParameterSource.COMMANDLINE:
        raise BadArgument(
            "a password in --database shows in process lists: set SITECRAWLER_FLEET_DATABASE or ~/.pgpass"
        )
    return url


def _url_option(name: str, help: str, **more: Any) -> _Decorator:
    variable = f"SITECRAWLER_FLEET_{name.upper()}"
    return click.option(f"--{name}", metavar="URL", envvar=variable, show_envvar=True, required=True, help=help, **more)


def _time_option(name: str, default: str, help: str) -> _Decorator:
    return click.option(name, metavar="TIME", type=positive_duration, default=default, show_default=True, help=help)


_database = _url_option("database", "As in postgresql://user@host/name.", callback=_checked_database)
_store = _url_option("store", "A shared folder, or s3://bucket/prefix.")


def _with_registry(database: str, work: "Callable[[Registry], Awaitable[T]]", create: bool = False) -> T:
    import asyncio

    from sitecrawler.fleet.connection import connected
    from sitecrawler.fleet.registry import Registry

    async def run() -> T:
        async with connected(database, create) as app:
            return await work(Registry(app))

    return asyncio.run(run())


def _arguments_by_host(arguments: dict[str, str]) -> dict[str, dict[str, str]]:
    params = Params.parse(arguments)
    if not all(line.startswith("@") for line in params.header):
        raise BadArgument("a fleet would have to store this header: give --header @FILE, with the file on every worker")
    for seed in params.all_seeds:
        if seed.authorization:
            raise BadArgument(f"the seed {seed.url} has a password, which a fleet would have to store")
    common = {name: text for name, text in arguments.items() if name != "seeds"}
    return {host: {**common, **site.own, "seed": " ".join(site.seeds)} for host, site in params.sites.items()}


@click.group()
def fleet() -> None:
    """Crawl many sites from many machines."""
    for name in ("procrastinate", "psycopg"):  # we report their failures ourselves, in one line
        logging.getLogger(name).setLevel(logging.CRITICAL)


@fleet.command()
@_database
@_store
def init(database: str, store: str) -> None:
    """Set up or upgrade the database and the store. It is safe to repeat."""
    from sitecrawler.fleet.snapshots import SnapshotStore

    snapshots = SnapshotStore(store)
    sites = _with_registry(database, lambda registry: registry.sites(), create=True)
    snapshots.create()
    say(f"The fleet is ready, with {counted(len(sites), 'site')}.")


@fleet.command()
@click.argument("urls", metavar="URL...", nargs=-1)
@_database
@_time_option("--every", "1d", "The wait after a crawl has finished.")
@crawl_options("db", "max_time", "source")
def add(urls: tuple[str, ...], database: str, every: float, **options: str | None) -> None:
    """Add sites, or replace their seeds and arguments."""
    by_host = _arguments_by_host(given_arguments(urls, options))

    async def add_all(registry: "Registry") -> None:
        for host, arguments in by_host.items():
            await registry.add(host, arguments, every)

    _with_registry(database, add_all)
    say(f"{counted(len(by_host), 'site')} will be crawled every {format_duration(every)}.")


@fleet.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@_database
def remove(urls: tuple[str, ...], database: str) -> None:
    """Stop crawling sites. Their files stay in the store."""
    hosts = list(_arguments_by_host(given_arguments(urls, {})))

    async def remove_all(registry: "Registry") -> list[str]:
        return [host for host in hosts if not await registry.remove(host)]

    unknown = _with_registry(database, remove_all)
    say(f"Removed {counted(len(hosts) - len(unknown), 'site')}.")
    if unknown:
        raise BadArgument(f"not in the fleet: {', '.join(unknown)}")


@fleet.command()
@_database
@_store
@forget_options
def forget(database: str, store: str, targets: tuple[str, ...], dry_run: bool, lists: bool, undo: bool) -> None:
    """Erase pages from their site's file, as `sitecrawler forget` does. --list takes the site's host."""
    from sitecrawler.fleet.snapshots import SnapshotStore
    from sitecrawler.fleet.takedown import on_a_copy

    if not targets:
        raise click.UsageError("give a host, a URL or a prefix that ends in *")
    hosts = list(_arguments_by_host(given_arguments(tuple(target.removesuffix("*") for target in targets), {})))
    if len(hosts) > 1:
        raise BadArgument(f"each site has a file of its own, so give {hosts[0]} and {hosts[1]} in two commands")
    work = partial(carry_out, targets=targets, dry_run=dry_run, lists=lists, undo=undo)
    task = partial(on_a_copy, snapshots=SnapshotStore(store), host=hosts[0], work=work, publish=not (dry_run or lists))
    for line in _with_registry(database, task):
        say(readable(line))


@fleet.command()
@_database
@_store
@click.option("--jobs", metavar="N", type=click.IntRange(1), default=4, show_default=True, help="Sites at a time.")
@_time_option("--slice", "10m", "How long a site may keep a job.")
@_time_option("--failover", "30s", "How long a worker may be silent before its sites are handed on.")
def worker(database: str, store: str, jobs: int, slice: float, failover: float) -> None:
    """Crawl the sites that are due, until stopped."""
    import asyncio

    from sitecrawler.fleet.snapshots import SnapshotStore
    from sitecrawler.fleet.worker import Worker

    snapshots = SnapshotStore(store)
    snapshots.check()
    logging.basicConfig(format="%(asctime)s %(levelname)s: %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("sitecrawler").setLevel(logging.INFO)
    asyncio.run(Worker(database, snapshots, jobs, slice, failover).run())


@fleet.command()
@_database
@json_option
def status(database: str, as_json: bool) -> None:
    """Each site's last outcome, pages, next run and worker."""
    sites = _with_registry(database, lambda registry: registry.sites())
    say_json(list(map(_as_json, sites))) if as_json else _print(sites)


def _as_json(site: dict[str, Any]) -> dict[str, Any]:
    plain = ("host", "outcome", "cause", "pages", "failures", "worker", "snapshot", "every_seconds", "arguments")
    times = {name: site[name] and format_time(site[name].timestamp()) for name in ("finished_at", "next_run_at")}
    return {name: site[name] for name in (*plain, "running")} | times


def _print(sites: list[dict[str, Any]]) -> None:
    rows: list[tuple[str, ...]] = [("Site", "Last outcome", "Pages", "Next run", "Worker", "File")]
    for site in sites:
        wait = site["next_run_at"].timestamp() - time.time()
        next_run = f"in {format_duration(wait)}" if wait > 0 else "due"
        if site["worker"]:
            next_run = "running" if site["running"] else "stalled"
        cells = site["outcome"], f"{site['pages'] or 0:,}", next_run, site["worker"], site["snapshot"]
        rows.append((site["host"], *(cell or "-" for cell in cells)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    heading, *lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    say(heading, bold=True)
    for line, site in zip(lines, sites, strict=True):
        say(line)
        if site["cause"]:
            say(f"  {site['cause']}", "red")
