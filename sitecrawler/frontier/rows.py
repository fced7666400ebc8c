"""One URL's row, read and written whole."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from operator import attrgetter

from sitecrawler.codes import Priority, Provenance, State
from sitecrawler.revisits.intervals import History
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.urls import WEB_SCHEMES

Digest = bytes  # see policy/changes.py. In a Row, `bytes` is a column


@dataclass(slots=True)
class Row:
    id: int
    url: str
    fetch_url: str
    site: int
    kind: str

    # Set from what policy.admission or policy.states decides.
    state: str = State.SKIPPED
    reason: str | None = None

    # How it was found.
    depth: int = 0
    found_on: int | None = None
    followed: bool = True  # something other than a nofollow link names it
    provenance: int = Provenance.LISTED

    # Its place in the queue.
    priority: int = Priority.NEW
    ready_at: float | None = None  # runs that start from then on take it; None keeps it off the queue
    due_at: float | None = None
    hops: int = 0
    other_spelling: str | None = None  # with or without the final slash
    tried_other: bool = False

    # Its last answer.
    status: int | None = None
    redirect_to: str | None = None
    content_type: str | None = None
    bytes: int | None = None
    truncated: bool = False
    noindex: bool = False
    nofollow: bool = False
    noarchive: bool = False
    link_provenance: int = 0  # what its links inherit if it held nothing new, or else 0
    fetched_at: float | None = None
    fetched_run: int | None = None  # of its last final answer
    good_at: float | None = None
    changed_at: float | None = None
    etag: str | None = None
    last_modified: str | None = None
    digest: Digest | None = None  # set exactly while it is in `pages`

    # What sets the time of its next visit.
    is_listing: bool = False
    dated_at: float | None = None  # when it says that it was published or last modified
    visits: float = 0
    changes: float = 0
    watched: float = 0
    failures: int = 0
    refusals: int = 0  # runs in which it answered 401 or 403 while the site worked
    lastmod_moved_in: str | None = None  # sitemap or feed
    trusts_lastmod: bool = False  # it waits long because a sitemap would tell of a change
    seconds: float | None = None
    slow_run: int | None = None

    @property
    def history(self) -> History:
        return History(self.visits, self.changes, self.watched)


_NAMES = [field.name for field in fields(Row)]
_SELECT = f"SELECT {', '.join(_NAMES)} FROM resources"

_OF_A_NEW_ROW = _NAMES[1 : _NAMES.index("hops") + 1]
_new_values = attrgetter(*_OF_A_NEW_ROW)
_INSERT = (
    f"INSERT INTO resources ({', '.join(_OF_A_NEW_ROW)}, first_seen, first_run, state_run)"
    f" VALUES ({', '.join('?' * (len(_OF_A_NEW_ROW) + 3))})"
)

_CHANGING = _NAMES[2:]
changing_values = attrgetter(*_CHANGING)
_SAME_STATE = " AND ".join(
    f"{name} IS ?{_CHANGING.index(name) + 1}" for name in ("state", "noindex", "redirect_to", "truncated")
)
_UPDATE = (
    f"UPDATE resources SET {', '.join(f'{name} = ?' for name in _CHANGING)},"
    f" state_run = CASE WHEN {_SAME_STATE} THEN state_run ELSE ? END WHERE id = ?"
)


class Rows:
    def __init__(self, db: Database, run: RunLog) -> None:
        self._db = db
        self._run = run
        self._set_aside: dict[int, Row] = {}

    def get(self, id: int) -> Row:
        return self._set_aside.pop(id, None) or Row(*self._db.execute(_SELECT + " WHERE id = ?", (id,)).fetchone())

    def set_aside(self, row: Row) -> None:
        """For a row that is being fetched: it need not be read again, unless it is saved meanwhile."""
        self._set_aside[row.id] = row

    def forget(self, id: int) -> None:
        """It was written by other means."""
        self._set_aside.pop(id, None)

    def find(self, url: str) -> Row | None:
        found = self._db.execute(_SELECT + " WHERE url = ?", (url,)).fetchone()
        return Row(*found) if found else None

    def add(self, row: Row) -> None:
        row.id = self._db.execute(_INSERT, (*_new_values(row), self._db.now, self._run.id, self._run.id)).lastrowid or 0

    def save(self, row: Row) -> None:
        self._set_aside.pop(row.id, None)
        self._db.execute(_UPDATE, (*changing_values(row), self._run.id, row.id))

    def sweep(self, site: int, host: str, condition: str = "1", *parameters: object) -> Iterator[Row]:
        """Each of a host's rows that meets an SQL condition. What the caller changes is saved."""
        for scheme in WEB_SCHEMES:
            start, end = scheme + host, scheme + host + "@"  # "/" and "?" sort before "@"
            sql = f"{_SELECT} WHERE url >= ? AND url < ? AND +site = ? AND ({condition}) ORDER BY url LIMIT 1000"
            while batch := self._db.execute(sql, (start, end, site, *parameters)).fetchall():
                for values in batch:
                    row = Row(*values)
                    yield row
                    if changing_values(row) != values[2:]:
                        self.save(row)
                start = batch[-1][1] + "\x01"
