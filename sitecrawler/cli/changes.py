from collections import Counter
from pathlib import Path

import click

from sitecrawler.cli.output import database_argument, json_option, note, say, say_json
from sitecrawler.queries import changes as change_log
from sitecrawler.queries.positions import last_run_id, run_in_progress
from sitecrawler.store.readers import open_for_reading
from sitecrawler.urls import readable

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
        found = change_log.changes(db, since, with_diff=diff)
        if running := run_in_progress(db):
            note(f"run {running} is still going. Once it has ended, --since {running - 1} gives all of its changes")
        last = last_run_id(db)
        if as_json:
            say_json([{name: value for name, value in vars(one).items() if diff or name != "diff"} for one in found])
            return
        counts: Counter[str] = Counter()
        for change in found:
            counts[change.change] += 1
            after = f"→ {readable(change.moved_to)}" if change.moved_to else change.title or ""
            line = f"run {change.run}  {change.change:<8} {readable(change.url)}  {after}"
            say(line.rstrip() + (f"  ({change.what})" if change.what else ""), _COLORS[change.change])
            for line in (change.diff or "").split("\n")[2:]:
                say(f"    {line.expandtabs()}", _DIFF_COLORS.get(line[:1]))
    totals = ", ".join(f"{counts[name]:,} {name}" for name in _COLORS if counts[name]) or "No changes"
    say(f"{totals} {f'since {since}' if since else f'in run {last}'}.", bold=True)
