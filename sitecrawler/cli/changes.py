import json
import sys
from collections import Counter
from pathlib import Path

import click

from sitecrawler.cli.options import database_argument, json_option
from sitecrawler.cli.output import note, say, say_json, written_whole
from sitecrawler.escaping import terminal_safe
from sitecrawler.exceptions import BadArgument
from sitecrawler.params.types import pattern
from sitecrawler.queries import changes as change_log
from sitecrawler.queries.changes import Change
from sitecrawler.queries.positions import last_run_id, run_in_progress
from sitecrawler.store.database import Database
from sitecrawler.store.readers import open_for_reading
from sitecrawler.units import counted
from sitecrawler.urls import readable
from sitecrawler.watch.atom import atom
from sitecrawler.watch.bookmark import Bookmark
from sitecrawler.watch.digest import Digest, Entry, digest, is_included
from sitecrawler.watch.words import lines_of

_COLORS = {"added": "green", "changed": "yellow", "moved": "cyan", "removed": "red"}
_DIFF_COLORS = {"+": "green", "-": "red", "@": "cyan"}
_MOST_NAMED = 50  # pages that have had the same edit


@click.command()
@database_argument
@click.option(
    "--since", metavar="RUN|TIME", help="After this run, from this UTC date or time, or in the last 12h or 7d."
)
@click.option(
    "--cursor", metavar="FILE", type=click.Path(path_type=Path), help="Only what this file has not been given yet."
)
@click.option("--include", metavar="REGEX", help="Only the URLs that match.")
@click.option("--diff", is_flag=True, help="Show what each change did to the text, the title and the links.")
@click.option("--all", "shows_all", is_flag=True, help="Give each page a line of its own, copies and listings too.")
@click.option("--format", "form", type=click.Choice(["text", "json", "atom"]), help="atom is a feed of 30 days.")
@json_option
def changes(
    path: Path,
    since: str | None,
    cursor: Path | None,
    include: str | None,
    diff: bool,
    shows_all: bool,
    form: str | None,
    as_json: bool,
) -> None:
    """List the pages added, changed, moved and removed. By default, in the last run."""
    if sum((since is not None, cursor is not None, form == "atom")) > 1 or (as_json and form in ("text", "atom")):
        raise BadArgument("give only one of --since, --cursor and --format atom, and only one format")
    try:
        wanted = pattern(include) if include else None
    except ValueError as error:
        raise BadArgument(f"bad --include {include!r}: {error}") from None
    as_json |= form == "json"
    with open_for_reading(path) as db:
        if form == "atom":
            sys.stdout.buffer.writelines(part.encode() for part in atom(db, wanted, folds=not shows_all))
            return
        bookmark = Bookmark.read(cursor, db) if cursor else None
        found = [one for one in _read(db, since, bookmark, diff or not as_json) if is_included(one, wanted)]
        if as_json:
            left_out = () if diff else ("diff", "edits")
            say_json([{name: value for name, value in vars(one).items() if name not in left_out} for one in found])
        elif found or not cursor:
            when = "since the last reading" if cursor else f"since {since}" if since else f"in run {last_run_id(db)}"
            folded = digest(db, found, folds=not shows_all)
            for entry in folded.entries:
                _show(entry, diff)
            say(f"{_totals(found)} {when}.{_left_out(folded)}", bold=True)
    if cursor and bookmark:
        sys.stdout.flush()  # it moves only once all has been written
        with written_whole(cursor, path) as file:
            json.dump(vars(bookmark), file)


def _read(db: Database, since: str | None, bookmark: Bookmark | None, with_diff: bool) -> list[Change]:
    if bookmark:
        if bookmark.has_missed_runs(db):
            note("keep_history has dropped some runs since the last reading, so their changes are missing")
        return bookmark.take_news(db)
    found = change_log.changes(db, since, with_diff)
    if running := run_in_progress(db):
        note(f"run {running} is still going. Once it has ended, --since {running - 1} gives all of its changes")
    return list(found)


def _show(entry: Entry, with_diff: bool) -> None:
    change = entry.change
    after = f"→ {readable(change.moved_to)}" if change.moved_to else change.title or ""
    line = f"run {change.run}  {change.change:<8} {readable(change.url)}  {after}"
    say(line.rstrip() + (f"  ({change.what})" if change.what else ""), _COLORS[change.change])
    for sign, pieces in lines_of(change) if with_diff else ():
        color, is_whole = _DIFF_COLORS.get(sign), len(pieces) == 1
        styled = (
            click.style(terminal_safe(text.expandtabs()), fg=color, reverse=(is_changed and not is_whole) or None)
            for text, is_changed in pieces
        )
        click.echo("    " + click.style(sign.strip("@"), fg=color) + "".join(styled))
    if entry.same:
        say(f"    The same edit on {counted(len(entry.same), 'more page')}:")
        for other in entry.same[:_MOST_NAMED]:
            say(f"      {readable(other.url)}  {other.title or ''}".rstrip())
        if entry.same[_MOST_NAMED:]:
            say(f"      and {len(entry.same) - _MOST_NAMED:,} more")


def _totals(found: list[Change]) -> str:
    counts = Counter(change.change for change in found)
    return ", ".join(f"{counts[name]:,} {name}" for name in _COLORS if counts[name]) or "No changes"


def _left_out(folded: Digest) -> str:
    copies = f"{folded.copies:,} {'copy' if folded.copies == 1 else 'copies'}"
    parts = [copies] * bool(folded.copies) + [counted(folded.echoes, "listing")] * bool(folded.echoes)
    return f" Left out: {' and '.join(parts)} of these pages; --all shows them." if parts else ""
