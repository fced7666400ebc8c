"""Opening the file for any number of readers.

An older format is read through a migrated copy, and so is a restored backup that holds what was forgotten since.
"""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from sitecrawler.exceptions import DatabaseError
from sitecrawler.store import ledger
from sitecrawler.store.database import Database, explained, format_version, is_new_file
from sitecrawler.store.lock import is_held
from sitecrawler.store.migrations import migrate, migrations

_REST_PER_COPY = 9  # while an earlier release writes a file, copying it takes a tenth of the time at most

Stamp = tuple[int, ...] | None


class CopyFailed(DatabaseError):
    """The temporary folder can't take the copy of an older file. The file itself is sound."""


@contextmanager
def open_for_reading(path: Path, copies: "Copies | None" = None) -> Iterator[Database]:
    """Give one consistent view of the file in the current format, also while a crawl writes it."""
    with open_as_stored(path) as stored, in_current_format(stored, copies) as db:
        yield db


@contextmanager
def open_as_stored(path: Path) -> Iterator[Database]:
    """Open the file in whichever format it has. Ask it only for what all formats hold."""
    with ExitStack() as cleanup:
        with explained(path):
            if not path.exists() and path.parts[:1] in (("http:",), ("https:",)):
                raise DatabaseError("expected a crawl's database, not a URL: `sitecrawler crawl URL` makes one")
            if is_new_file(path):
                raise DatabaseError(f"{path} {'is empty' if path.exists() else 'does not exist'}")
            real, before = path.resolve(), path.stat()
            # A reader of a WAL file makes side files, unless it may assume that nobody writes.
            may_make_them = os.access(real.parent, os.W_OK) and os.geteuid() in (0, before.st_uid)
            at_rest = not may_make_them and not Path(f"{real}-wal").exists()
            uri = real.as_uri() + ("?immutable=1" if at_rest else "?mode=ro")
            connection = cleanup.enter_context(closing(sqlite3.connect(uri, uri=True, isolation_level=None, timeout=3)))
            connection.execute("BEGIN")
            format_version(connection, path)
            db = Database(path, connection, ExitStack())
        if at_rest:
            cleanup.callback(_check_still_at_rest, path, before)
        with explained(path, (sqlite3.Error,)):  # an OSError there is the caller's own
            yield db


def _check_still_at_rest(path: Path, before: os.stat_result) -> None:
    with suppress(FileNotFoundError):
        now = path.stat()
        if os.path.samestat(before, now) and now.st_mtime_ns != before.st_mtime_ns:
            raise DatabaseError(f"a crawl began to write {path} while it was being read; ask again")


@contextmanager
def in_current_format(stored: Database, copies: "Copies | None" = None) -> Iterator[Database]:
    """Give the file itself, or a migrated copy of an older one. That goes after this use, unless `copies` keeps it."""
    if format_version(stored.connection, stored.path) == len(migrations()) and not ledger.lacks_a_takedown(stored):
        if copies:
            copies.drop(stored.path)  # it has been converted since
        yield stored
    elif copies:
        yield copies.of(stored)
    else:
        with closing(_Copy(stored)) as copy:
            yield copy


class _Copy(Database):
    """A copy shows an older file at one moment, migrated. Its own file has no name, so not even a kill leaves it."""

    def __init__(self, stored: Database) -> None:
        began = time.monotonic()
        self._seen = stamps_of(stored.path), stored.is_being_crawled
        stored.look_again()  # so that the copy is no older than those stamps
        version = format_version(stored.connection, stored.path)
        self._was_being_crawled = self._seen[1] or stored.is_being_crawled
        # From Python 3.12 on, threads that share a connection can be given the same cached statement.
        connection = sqlite3.connect("", isolation_level=None, check_same_thread=False, cached_statements=0)
        cleanup = ExitStack()
        cleanup.callback(weakref.finalize(self, connection.close))
        super().__init__(stored.path, connection, cleanup)
        try:
            stored.connection.backup(connection)
            stored.look_again()  # a long read would keep a crawl from folding its log
            connection.execute("PRAGMA journal_mode = OFF")
            migrate(connection, version)
            if ledger.lacks_a_takedown(self):
                ledger.catch_up(self)
        except sqlite3.Error as error:
            self.close()
            if not error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_CANTOPEN")):
                raise
            raise CopyFailed(
                f"can't make the temporary copy through which the older format of {stored.path} is read: {error}."
                " Set SQLITE_TMPDIR to a folder with room for it, or let a crawl convert the file"
            ) from None
        self._rested_at = time.monotonic() + _REST_PER_COPY * (time.monotonic() - began)

    def look_again(self) -> None:
        """Do nothing, since a copy never changes."""

    @property
    def is_being_crawled(self) -> bool:
        """Whether it was when the copy was made, which lacks the rest of a run that has ended since."""
        return self._was_being_crawled

    @property
    def is_outdated(self) -> bool:
        is_written = is_held(self.path)
        is_resting = is_written and time.monotonic() < self._rested_at
        return not is_resting and self._seen != (stamps_of(self.path), is_written)


class Copies:
    """A reader that asks again and again keeps its copies of older files here. Any thread may use it."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Path, int], _Copy] = {}
        self._copying = threading.Lock()

    @staticmethod
    def _key(path: Path) -> tuple[Path, int]:
        # Some builds of SQLite, such as Apple's, don't let threads share a connection.
        return path.absolute(), 0 if sqlite3.threadsafety == 3 else threading.get_ident()

    def of(self, stored: Database) -> Database:
        key = self._key(stored.path)
        with self._copying:
            copy = self._kept.pop(key, None)
            if copy and copy.is_outdated:
                copy = None  # frees its room for the next one
            self._kept[key] = copy = copy or _Copy(stored)
            return copy

    def drop(self, path: Path) -> None:
        self._kept.pop(self._key(path), None)

    def drop_outdated(self) -> None:
        """Let go of the outdated copies. Each is closed when the last query that uses it ends."""
        for key, copy in self._kept.copy().items():
            if copy.is_outdated:
                self._kept.pop(key, None)

    def clear(self) -> None:
        self._kept.clear()


def stamp_of(path: Path) -> Stamp:
    try:
        found = path.stat()
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns, found.st_ino, found.st_mode, found.st_uid, found.st_gid


def stamps_of(database: Path) -> tuple[Stamp, Stamp]:
    """Stamp a database and its -wal file, so that any write shows. An empty -wal is none: a reader makes one."""
    log = stamp_of(Path(f"{database.resolve()}-wal"))
    return stamp_of(database), log if log and log[0] else None
