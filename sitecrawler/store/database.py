"""Opening the file: for the one writer, or for any number of readers."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sitecrawler import clock
from sitecrawler.exceptions import DatabaseError
from sitecrawler.store.lock import WriterLock, is_held
from sitecrawler.store.migrations import APPLICATION_ID, migrate, migrations
from sitecrawler.store.salvage import mend

_HINTS = {
    "I/O error": " (is the disk full?)",
    "malformed": ". It is damaged: restore a backup, or save what is left with sqlite3's .recover",
}
_REST_PER_COPY = 9  # while an earlier release writes a file, copying it takes a tenth of the time at most

Stamp = tuple[int, ...] | None


class CopyFailed(DatabaseError):
    """The temporary folder can't take the copy of an older file. The file itself is sound."""


@contextmanager
def explained(path: Path, faults: tuple[type[Exception], ...] = (sqlite3.Error, OSError)) -> Iterator[None]:
    """Turn a fault of the file or the disk into one line that names the file."""
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError, BrokenPipeError):
        raise  # not the file's fault
    except faults as error:
        cause = getattr(error, "strerror", None) or str(error)
        hint = next((advice for sign, advice in _HINTS.items() if sign in cause), "")
        raise DatabaseError(f"can't use the database {path}: {cause}{hint}") from None


class Database:
    def __init__(self, path: Path, connection: sqlite3.Connection, cleanup: ExitStack) -> None:
        self.path = path
        self.connection = connection
        self.execute = connection.execute
        self.executemany = connection.executemany
        self.close = cleanup.close
        with explained(path):
            self._file = path.stat()
        self.now = clock.now()  # when the transaction in progress began

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    def records(self, sql: str, *parameters: object) -> list[dict[str, Any]]:
        cursor = self.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    def meta(self, key: str) -> Any:
        return self.value("SELECT value FROM meta WHERE key = ?", key)

    def set_meta(self, key: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO meta (key, value) VALUES (?, ?)", (key, value))

    @contextmanager
    def transaction(self, now: float | None = None) -> Iterator[None]:
        self.now = clock.now() if now is None else now
        with explained(self.path), self.connection:
            self.execute("BEGIN IMMEDIATE")
            yield
            if not self._is_in_place():
                raise DatabaseError(f"the database {self.path} was deleted or replaced during the crawl")

    def _is_in_place(self) -> bool:
        try:
            return os.path.samestat(self._file, self.path.stat())
        except FileNotFoundError:
            return False

    def fold_log(self) -> bool:
        """Move what is committed from the -wal file into the database. False if a reader keeps some of it there."""
        self.execute("PRAGMA busy_timeout = 2000")
        with suppress(sqlite3.Error):
            _, frames, folded = self.execute("PRAGMA wal_checkpoint(FULL)").fetchone()
            return bool(frames == folded)
        return False

    def shrink(self) -> bool:
        """Rewrite the file, so that nothing deleted is left in it. False if a reader keeps the old bytes alive."""
        with explained(self.path):
            self.execute("VACUUM")
            return not self.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def look_again(self) -> None:
        """For a reader: move on to what has been committed since its view began."""
        self.execute("COMMIT")
        self.execute("BEGIN")

    @property
    def is_being_crawled(self) -> bool:
        return is_held(self.path)


def _is_new(path: Path) -> bool:
    """Refuse a foreign file, without locking or changing it.

    SQLite reads the header for us: closing a file of our own would drop every lock that this process holds on it.
    """
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return True
    if not os.access(path, os.R_OK):
        raise DatabaseError(f"can't use the database {path}: Permission denied")
    try:
        with closing(sqlite3.connect(path.resolve().as_uri() + "?immutable=1", uri=True)) as connection:
            connection.execute("PRAGMA writable_schema = ON")  # so a file that is being extended does not seem damaged
            is_ours = connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
    except sqlite3.DatabaseError:
        is_ours = False
    if not is_ours:
        raise DatabaseError(f"{path} is not a sitecrawler database; it was left untouched")
    return False


def _clear_strangers_side_files(path: Path) -> None:
    """Another user's SQLite client leaves them behind, and nobody else can write to them."""
    log, index = (Path(f"{path.resolve()}{suffix}") for suffix in ("-wal", "-shm"))
    strangers = [file for file in (log, index) if file.exists() and not os.access(file, os.W_OK)]
    if strangers and not (log.exists() and log.stat().st_size):
        with suppress(PermissionError):
            while strangers:
                strangers[-1].unlink()
                strangers.pop()
    if strangers:
        raise DatabaseError(f"can't use the database {path}: {strangers[0]} belongs to another user")


def _format_version(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations()):
        raise DatabaseError(f"{path} was written by a newer sitecrawler (format {version}); upgrade to use it")
    return version


def databases_in(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for its *.db files."""
    files: list[Path] = []
    for path in paths:
        if not (found := sorted(path.glob("*.db")) if path.is_dir() else [path]):
            raise DatabaseError(f"the folder {path} holds no .db file")
        files += found
    return list({file.resolve(): file for file in files}.values())


def open_for_writing(path: Path) -> Database:
    with explained(path), ExitStack() as cleanup:
        if not path.parent.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
        cleanup.callback(WriterLock(path).release)
        _is_new(path)
        _clear_strangers_side_files(path)
        connection = sqlite3.connect(path, isolation_level=None, timeout=10)
        cleanup.callback(connection.close)
        migrate(connection, _format_version(connection, path))
        if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":  # new, or rebuilt by other means
            mend(connection)
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8000;"
            "PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 67108864;"
            "PRAGMA secure_delete = ON"  # a page that turns noindex leaves no text behind
        )
        return Database(path, connection, cleanup.pop_all())


@contextmanager
def open_for_reading(path: Path, copies: "Copies | None" = None) -> Iterator[Database]:
    """The caller gets one consistent view of the file in the current format, also while a crawl writes it."""
    with open_as_stored(path) as stored, in_current_format(stored, copies) as db:
        yield db


@contextmanager
def open_as_stored(path: Path) -> Iterator[Database]:
    """The file is read in whichever format it has, so ask only for what all formats hold."""
    with ExitStack() as cleanup:
        with explained(path):
            if not path.exists() and path.parts[:1] in (("http:",), ("https:",)):
                raise DatabaseError("expected a crawl's database, not a URL: `sitecrawler crawl URL` makes one")
            if _is_new(path):
                raise DatabaseError(f"{path} {'is empty' if path.exists() else 'does not exist'}")
            real, before = path.resolve(), path.stat()
            # A reader of a WAL file makes side files, unless it may assume that nobody writes.
            may_make_them = os.access(real.parent, os.W_OK) and os.geteuid() in (0, before.st_uid)
            at_rest = not may_make_them and not Path(f"{real}-wal").exists()
            uri = real.as_uri() + ("?immutable=1" if at_rest else "?mode=ro")
            connection = cleanup.enter_context(closing(sqlite3.connect(uri, uri=True, isolation_level=None, timeout=3)))
            connection.execute("BEGIN")
            _format_version(connection, path)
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
    """A migrated copy stands in for a file of an older format. It goes after this use, unless `copies` keeps it."""
    if _format_version(stored.connection, stored.path) == len(migrations()):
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
        version = _format_version(stored.connection, stored.path)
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
        """A copy stays as it is."""

    @property
    def is_being_crawled(self) -> bool:
        """The answer is that of the copy's moment, since it lacks the rest of a run that has ended meanwhile."""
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
        """Each is closed when the last query that uses it ends."""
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
    """Each write changes that of the database or of its -wal file. An empty -wal is none, since a reader makes one."""
    log = stamp_of(Path(f"{database.resolve()}-wal"))
    return stamp_of(database), log if log and log[0] else None
