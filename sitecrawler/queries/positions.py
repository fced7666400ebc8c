"""What `--since` means, and whether the history can still answer it."""

from contextlib import suppress
from typing import NamedTuple

from sitecrawler import clock
from sitecrawler.codes import Outcome
from sitecrawler.exceptions import BadArgument
from sitecrawler.store.database import Database
from sitecrawler.store.ledger import LOST
from sitecrawler.units import format_time, parse_date, parse_duration

_LAST_RUN = "SELECT id, finished_at IS NULL FROM run_log ORDER BY id DESC LIMIT 1"
# A run that was killed may have written after its last sign of life. The view `runs` allows it as long.
_END = (
    f"CASE WHEN coalesce(outcome, '{Outcome.CRASHED}') = '{Outcome.CRASHED}' THEN alive_at + 120 ELSE finished_at END"
)


class Position(NamedTuple):
    run: int  # all that is new lies in later runs
    time: float | None  # if it was given as one
    last_ended_run: int


def last_run_id(db: Database) -> int:
    return int(db.value("SELECT max(id) FROM run_log") or 1)


def run_in_progress(db: Database) -> int | None:
    run, is_open = db.execute(_LAST_RUN).fetchone() or (None, False)
    if is_open and not db.is_being_crawled:  # it was killed, or has ended since our view of the file began
        db.look_again()
        latest, is_open = db.execute(_LAST_RUN).fetchone()
        return latest if is_open and latest != run else None
    return run if is_open else None


def position(db: Database, since: str | int, if_too_old: str) -> Position:
    """Place a run, a UTC date or time, or a duration such as 7d. `if_too_old` tells the user how to start over."""
    since, running = str(since), run_in_progress(db)
    last = last_run_id(db)
    ended = running - 1 if running else last
    if since.isascii() and since.isdigit():
        found = Position(_run(since, last, running), None, ended)
        if db.value("SELECT cause = ? FROM run_log WHERE id = ?", LOST, found.run):
            kept = db.value("SELECT max(id) FROM run_log WHERE id < ? AND cause IS NOT ?", found.run, LOST)
            raise BadArgument(
                f"bad --since {since!r}: that run was {LOST}. Give --since {kept} for the changes since the backup,"
                f" or {if_too_old}"
            )
    else:
        moment = _moment(since)
        first = db.value(f"SELECT min(id) FROM run_log WHERE {_END} >= ? OR id = ?", moment, running)
        found = Position(first - 1 if first else last, moment, ended)
    if found.run < (pruned := db.meta("pruned_run") or 0):
        end = format_time(db.value(f"SELECT max({_END}) FROM run_log WHERE id <= ?", pruned) + 1)
        raise BadArgument(
            f"--since {since} is too old: keep_history has dropped the changes up to run {pruned} ({end})."
            f" Give --since {pruned} for those that are left, or {if_too_old}"
        )
    return found


def _run(since: str, last: int, running: int | None) -> int:
    if len(since) > 12 or int(since) > last:
        raise BadArgument(
            f"bad --since {since!r}: the last run is {last}. If that run is of another file, or a backup was restored,"
            " start over from a whole export"
        )
    if int(since) == running:
        raise BadArgument(
            f"bad --since {since!r}: that run is still going, and the rest of it would be missed."
            f" Give --since {int(since) - 1}"
        )
    return int(since)


def _moment(since: str) -> float:
    with suppress(ValueError):
        return clock.now() - parse_duration(since)
    if (moment := parse_date(since)) is None:
        raise BadArgument(f"bad --since {since!r}: expected a run, a date such as 2026-01-31, or 7d")
    return moment
