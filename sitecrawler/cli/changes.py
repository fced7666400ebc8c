import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click

from sitecrawler.cli.output import database_argument, json_option, say, say_json
from sitecrawler.exceptions import BadArgument
from sitecrawler.policy.units import parse_date, parse_duration
from sitecrawler.policy.urls import readable
from sitecrawler.queries import changes as change_log
from sitecrawler.queries.status import last_run
from sitecrawler.store.database import open_for_reading

_COLORS = {"added": "green", "changed": "yellow", "moved": "cyan", "removed": "red"}
_DIFF_COLORS = {"+": "green", "-": "red", "@": "cyan"}


@click.command()
@database_argument
@click.option(
    "--since", metavar="RUN|TIME", help="After this run, from this UTC date or time, or in the last 12h or 7d."
)
@click.option("--diff", is_flag=True, help="Show what each change did to the main text.")
@json_option
def changes(path: Path, since: str | None, diff: bool, as_json: bool) -> None:
    """List the pages added, changed, moved and removed. By default, in the last run."""
    with open_for_reading(path) as db:
        last = (last_run(db) or {}).get("id", 1)
        found = change_log.changes(db, *_start(since, last), with_diff=diff)
        if as_json:
            say_json(list(found))
            return
        counts: Counter[str] = Counter()
        for change in found:
            counts[change["change"]] += 1
            after = f"→ {readable(change['moved_to'])}" if change["moved_to"] else change["title"] or ""
            line = f"run {change['run']}  {change['change']:<8} {readable(change['url'])}  {after}"
            say(line.rstrip() + (f"  ({change['what']})" if change["what"] else ""), _COLORS[change["change"]])
            for line in (change.get("diff") or "").split("\n")[2:]:
                say(f"    {line.expandtabs()}", _DIFF_COLORS.get(line[:1]))
    totals = ", ".join(f"{counts[name]:,} {name}" for name in _COLORS if counts[name]) or "No changes"
    say(f"{totals} {f'since {since}' if since else f'in run {last}'}.", bold=True)


def _start(since: str | None, last: int) -> tuple[int, float]:
    if since is None:
        return last - 1, 0
    if since.isascii() and since.isdigit():
        if len(since) > 12 or int(since) > last:
            raise BadArgument(f"bad --since {since!r}: the last run is {last}")
        return int(since), 0
    with suppress(ValueError):
        return 0, time.time() - parse_duration(since)
    if (moment := parse_date(since)) is None:
        raise BadArgument(f"bad --since {since!r}: expected a run, a date such as 2026-01-31, or 7d")
    return 0, moment
