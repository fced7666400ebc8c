"""Making a crawl's file ready to be copied elsewhere."""

from contextlib import closing
from pathlib import Path

from sitecrawler.codes import Outcome
from sitecrawler.exceptions import BadArgument
from sitecrawler.fleet.schedule import SliceResult
from sitecrawler.store.database import explained, open_for_writing

STORE_MARKER = "sitecrawler-fleet.txt"  # an unmounted share is an empty folder, and must not pass for the store


def refuse_a_fleets_file(path: Path, instead: str) -> None:
    """Refuse a file in a fleet's store: a worker could undo the change, and the file before would stay as it is."""
    if (path.resolve().parent.parent / STORE_MARKER).exists():
        raise BadArgument(f"{path} belongs to a fleet; {instead}")


def seal(path: Path, host: str, since: float, now: float) -> SliceResult | None:
    """Fold the log into one file that reads anywhere. Returns how the run that began after `since` ended, if any."""
    with explained(path), closing(open_for_writing(path)) as db:
        db.execute("PRAGMA journal_mode = DELETE")
        sql = "SELECT outcome, cause FROM run_log WHERE id = (SELECT max(id) FROM run_log) AND started_at >= ?"
        if (run := db.execute(sql, (since,)).fetchone()) is None:
            return None
        open_at = db.value(
            "SELECT max(max(coalesce(not_before, 0), last_start + gap)) FROM sites WHERE host IN (?1, 'www.' || ?1)"
            " OR 'www.' || host = ?1",
            host,
        )
        pages = db.value("SELECT count(*) FROM contents")
        return SliceResult(run[0] or Outcome.CRASHED, run[1], pages, max((open_at or 0) - now, 0))
