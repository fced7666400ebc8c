"""What must outlive the restore of a backup: the forgotten targets, and the number of the last run.

It is a small JSON file beside the database. It has an entry for each database that has had that name.
"""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from sitecrawler.codes import Outcome
from sitecrawler.exceptions import DatabaseError
from sitecrawler.store import erasure, forgotten
from sitecrawler.store.database import Database
from sitecrawler.store.forgotten import Entry
from sitecrawler.store.rights import make_no_more_open

#: The cause of a run that the restored database knows only by its number.
LOST = "lost when a backup was restored"


class Ledger(NamedTuple):
    last_run: int
    forgotten: list[Entry]


def _path(db: Database) -> Path:
    return Path(f"{db.path.resolve()}.ledger")


def _entries(db: Database) -> dict[str, Any]:
    try:
        return dict(json.loads(_path(db).read_bytes()))
    except FileNotFoundError:
        return {}
    except PermissionError:
        if os.access(db.path, os.W_OK):
            raise DatabaseError(f"can't read {_path(db)}: Permission denied") from None
        return {}  # a reader that was let into the database alone
    except (ValueError, TypeError):
        raise DatabaseError(f"{_path(db)} is damaged. Delete it, and check `forget --list`") from None


def _read(db: Database) -> Ledger:
    last_run, entries = _entries(db).get(db.meta("id"), (0, []))
    return Ledger(last_run, list(map(Entry._make, entries)))


def lacks_a_takedown(db: Database) -> bool:
    """Whether the file is older than a `forget`."""
    kept = _read(db).forgotten
    return bool(kept) and not {entry.target for entry in kept} <= forgotten.targets(db).keys()


def catch_up(db: Database) -> None:
    """Give a restored file the numbers of the runs that it has lost, and forget again what was forgotten."""
    ledger, known = _read(db), forgotten.targets(db)
    for run in range(_last_run(db) + 1, ledger.last_run + 1):
        db.execute(
            "INSERT INTO run_log (id, started_at, alive_at, finished_at, outcome, cause, first_fetch, arguments)"
            " SELECT ?, alive_at, alive_at, alive_at, ?, ?, (SELECT coalesce(max(id), 0) + 1 FROM fetch_log), arguments"
            " FROM run_log ORDER BY id DESC LIMIT 1",
            (run, Outcome.CRASHED, LOST),
        )
    erasure.forget(db, [entry for entry in ledger.forgotten if entry.target not in known])


def save(db: Database) -> None:
    path, draft = _path(db), Path(f"{_path(db)}.new")
    entries = _entries(db) | {db.meta("id"): Ledger(_last_run(db), forgotten.entries(db))}
    make_no_more_open(draft, [db.path])
    with draft.open("w") as file:
        json.dump(entries, file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _last_run(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(id), 0) FROM run_log"))
