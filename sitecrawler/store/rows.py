"""One URL's row, and the unit of work that saves what has changed in rows."""

import sqlite3
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

from sitecrawler.codes import Priority, Provenance, State
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Site
from sitecrawler.urls import WEB_SCHEMES, Address

Digest = bytes  # see pages/changes.py. In a Row, `bytes` is a column
_SWEPT_AT_ONCE = 1000
_OF_THE_STATE = frozenset({"state", "noindex", "redirect_to", "truncated"})  # `state_run` says since when these hold


class Row:
    """What is known of one URL. Assign to a field, and the commit in progress saves it."""

    id: int
    url: str
    fetch_url: str
    site: int
    kind: str

    # Set from what `admit` or `after_fetch` decides.
    state: str = State.SKIPPED
    reason: str | None = None

    # How it was found.
    first_run: int
    depth: int
    found_on: int | None
    followed: bool  # something other than a nofollow link names it
    provenance: int

    # Its place in the queue.
    priority: int = Priority.NEW
    ready_at: float | None = None  # runs that start from then on take it; None keeps it off the queue
    rank: float = 0  # of rows that are ready together, the lowest goes first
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
    etag: str | None = None
    last_modified: str | None = None

    # Its stored copy.
    digest: Digest | None = None
    changed_at: float | None = None
    needs_rereading: bool = False  # the copy was read by other rules than this run's
    is_listing: bool = False
    published_in_feed: float | None = None

    # What sets the time of its next visit.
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

    _unsaved: "dict[Row, dict[str, Any]] | None" = None  # shared with its Rows, once it is in the file

    def __init__(self, values: Mapping[str, Any]) -> None:
        vars(self).update(values)

    @classmethod
    def new(cls, address: Address, **how_found: object) -> "Row":
        """Make the row of a URL that is not in the file yet."""
        return cls({"id": 0, "url": address.url, "fetch_url": address.fetch_url, **how_found})

    def __setattr__(self, name: str, value: object) -> None:
        if (old := getattr(self, name)) != value:
            vars(self)[name] = value
            if self._unsaved is not None:
                self._unsaved.setdefault(self, {}).setdefault(name, old)

    def snapshot(self) -> "Row":
        """Return a copy that keeps the values which this row has now."""
        return Row({**vars(self), "_unsaved": None})

    def differs_from(self, snapshot: "Row") -> bool:
        return vars(snapshot) != {**vars(self), "_unsaved": None}

    @property
    def is_stored(self) -> bool:
        """Whether it has a copy in `pages`. SQL has a column of this name."""
        return self.digest is not None

    @property
    def is_on_queue(self) -> bool:
        """Whether it will be asked for, in this run or a later one."""
        return self.ready_at is not None

    @property
    def is_untried(self) -> bool:
        """Whether it has never had a final answer."""
        return self.fetched_run is None

    @property
    def provenance_of_links(self) -> int:
        return self.link_provenance or int(Provenance.NAMED)

    def is_due_in(self, run: RunLog) -> bool:
        return self.ready_at is not None and (self.priority == Priority.RETRY or self.ready_at <= run.started_at)

    def is_unvisited_in(self, run: RunLog) -> bool:
        """Whether it is on the queue, due or not, and the run has not fetched it."""
        return self.is_on_queue and self.fetched_run != run.id

    def leave_queue(self) -> None:
        self.ready_at = self.due_at = None

    def drop_validators(self) -> None:
        """Have the next request bring the whole body, since a 304 would not tell us enough."""
        self.etag = self.last_modified = None


COLUMNS = tuple(name for name in Row.__annotations__ if not name.startswith("_"))
_SELECT = f"SELECT {', '.join(COLUMNS)} FROM resources"


class Rows:
    """The unit of work. There is one Row for each id, and what changes in it is saved by the end of the commit.

    SQL that reads the table `resources` goes through `query`, so that it sees the rows as they are.
    """

    def __init__(self, db: Database, run: RunLog) -> None:
        self._db, self._run = db, run
        self._in_use: WeakValueDictionary[int, Row] = WeakValueDictionary()
        self._unsaved: dict[Row, dict[str, Any]] = {}  # with the values that the file still has

    def get(self, id: int) -> Row:
        return self._in_use.get(id) or self._row(self._db.execute(f"{_SELECT} WHERE id = ?", (id,)).fetchone())

    def find(self, url: str) -> Row | None:
        values = self._db.execute(f"{_SELECT} WHERE url = ?", (url,)).fetchone()
        return self._row(values) if values else None

    def query(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        self.save()
        return self._db.execute(sql, parameters)

    def value(self, sql: str, *parameters: object) -> Any:
        """Return the first column of the query's first row, or None."""
        found = self.query(sql, *parameters).fetchone()
        return found[0] if found else None

    def select(self, sql: str, *parameters: object) -> Iterator[Row]:
        """Yield the row for each id that the query gives."""
        return (self.get(id) for (id,) in self.query(sql, *parameters).fetchall())

    def stored_under(self, origin: str, limit: int = -1) -> Iterator[Row]:
        """Yield the stored pages of an origin."""
        sql = "SELECT id FROM resources WHERE (url = ?1 OR url > ?1 || '/' AND url < ?1 || '0' OR url > ?1 || '?'"
        return self.select(f"{sql} AND url < ?1 || '@') AND is_stored LIMIT ?2", origin, limit)

    def sweep(self, site: Site, condition: str = "1", *parameters: object) -> Iterator[Row]:
        """Yield each of a site's rows that meets an SQL condition, in bounded memory."""
        sql = (
            f"{_SELECT} WHERE url >= ? AND url < ? AND +site = ? AND ({condition}) ORDER BY url LIMIT {_SWEPT_AT_ONCE}"
        )
        for scheme in WEB_SCHEMES:
            start, end = scheme + site.host, scheme + site.host + "@"  # "/" and "?" sort before "@"
            while batch := list(map(self._row, self.query(sql, start, end, site.id, *parameters))):
                yield from batch
                start = batch[-1].url + "\x01"

    def add(self, row: Row) -> None:
        """Insert a new row, and give it its id."""
        values = {"state": row.state, "priority": row.priority, **vars(row)}
        values |= {"id": None, "first_seen": self._db.now, "first_run": self._run.id, "state_run": self._run.id}
        id = self._db.execute(_insert(tuple(values)), tuple(values.values())).lastrowid or 0
        vars(row).update(id=id, first_run=self._run.id, _unsaved=self._unsaved)
        self._in_use[id] = row

    def save(self) -> None:
        """Write what has changed."""
        for row, old in self._unsaved.items():
            if changed := {name: getattr(row, name) for name in old if getattr(row, name) != old[name]}:
                if not _OF_THE_STATE.isdisjoint(changed):
                    changed["state_run"] = self._run.id
                self._db.execute(_update(tuple(changed)), (*changed.values(), row.id))
        self._unsaved.clear()

    def _row(self, values: tuple[Any, ...]) -> Row:
        if (row := self._in_use.get(values[0])) is None:
            row = self._in_use[values[0]] = Row({"_unsaved": self._unsaved})
            vars(row).update(zip(COLUMNS, values, strict=True))
        return row


@lru_cache(maxsize=64)
def _insert(columns: tuple[str, ...]) -> str:
    return f"INSERT INTO resources ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


@lru_cache(maxsize=256)
def _update(columns: tuple[str, ...]) -> str:
    return f"UPDATE resources SET {', '.join(f'{name} = ?' for name in columns)} WHERE id = ?"
