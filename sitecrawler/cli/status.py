import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from sitecrawler.cli.options import database_argument, json_option
from sitecrawler.cli.output import say_facts, say_json
from sitecrawler.queries.status import status as status_of
from sitecrawler.store.readers import open_for_reading
from sitecrawler.units import counted, format_duration, format_moment

_MOST_SHOWN = 10  # hosts, families or subdomains


@click.command()
@database_argument
@json_option
def status(path: Path, as_json: bool) -> None:
    """How the last run went, and what is left."""
    now = time.time()
    with open_for_reading(path) as db:
        found = status_of(db, now)
    say_json(found) if as_json else say_facts(_facts(found, now))


def _facts(found: dict[str, Any], now: float) -> Iterator[tuple[str, str | None]]:
    if run := found["last_run"]:
        yield "Last run", f"{run['id']}: {run['outcome']}, started {format_moment(run['started_at'], now)}"
        yield "", run["cause"]
        yield "", f"{counted(run['fetched'], 'request')}, {counted(run['new_urls'], 'new URL')}"
    if found["error_share"] is not None:
        rate = f"{found['requests_per_second']:.2f} requests a second, " if found["requests_per_second"] else ""
        yield "Load", f"{rate}{found['not_modified_share']:.0%} not modified, {found['error_share']:.0%} errors"
    yield "Pages", f"{found['pages']:,}"
    yield "URLs", ", ".join(f"{count:,} {state}" for state, count in found["states"].items())
    left = f", about {format_duration(found['seconds_left'])} of crawling" if found["queued"] or found["due"] else ""
    yield "To do", f"{found['queued']:,} queued, {found['due']:,} due for a revisit{left}"
    yield "Next due", found["next_due_at"] and format_moment(found["next_due_at"], now)
    hosts = sorted(found["hosts"], key=lambda host: (not host["trouble"], -host["seconds_left"]))
    for position, host in enumerate(hosts[:_MOST_SHOWN]):
        yield "" if position else "Hosts", f"{host['host']}: {_state_of(host, now)}"
    if len(hosts) > _MOST_SHOWN:
        yield "", f"and {len(hosts) - _MOST_SHOWN:,} more (--json lists all)"
    for position, family in enumerate(found["families"][:_MOST_SHOWN]):
        name = family["host"] * (len(hosts) > 1) + family["family"]
        yield "" if position else "Skipped", f"{counted(family['skipped'], 'URL')} of {name}: {family['evidence']}"
    if len(found["families"]) > _MOST_SHOWN:
        yield "", f"and {len(found['families']) - _MOST_SHOWN:,} more families (--json lists all)"
    if names := found["subdomains"]:
        more = f" and {len(names) - _MOST_SHOWN:,} more" if len(names) > _MOST_SHOWN else ""
        yield "Subdomains", f"ready to seed: {' '.join(names[:_MOST_SHOWN])}{more}"


def _state_of(host: dict[str, Any], now: float) -> str:
    parts = [host["trouble"]]
    if host["not_before"]:
        parts.append(f"paused until {format_moment(host['not_before'], now)} by {host['pause_reason']}")
    parts.append(f"{format_duration(host['gap_seconds'])} between requests ({host['gap_reason'] or 'delay'})")
    return "; ".join(filter(None, parts))
