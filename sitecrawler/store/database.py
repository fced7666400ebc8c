"""A connection to the file, and opening it for the one writer."""

import os
import sqlite3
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


def is_new_file(path: Path) -> bool:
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


def format_version(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations()):
        raise DatabaseError(f"{path} was written by a newer sitecrawler (format {version}); upgrade to use it")
    return version


def databases_in(paths: Iterable[Path]) -> list[Path]:
    """List the databases at these paths. A folder stands for its *.db files."""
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
        is_new_file(path)
        _clear_strangers_side_files(path)
        connection = sqlite3.connect(path, isolation_level=None, timeout=10)
        cleanup.callback(connection.close)
        migrate(connection, format_version(connection, path))
        if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":  # new, or rebuilt by other means
            mend(connection)
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8000;"
            "PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 67108864;"
            "PRAGMA secure_delete = ON"  # a page that turns noindex leaves no text behind
        )
        return Database(path, connection, cleanup.pop_all())
