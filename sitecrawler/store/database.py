"""Opening the file: for the one writer, or for any number of readers."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from sitecrawler.exceptions import DatabaseError
from sitecrawler.store.lock import WriterLock, is_held
from sitecrawler.store.migrations import APPLICATION_ID, migrate, migrations, show_as_current


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a fault of the file or the disk into one line that names the file."""
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError, BrokenPipeError):
        raise  # not the file's fault
    except (sqlite3.Error, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        hint = " (is the disk full?)" if "I/O error" in cause else ""
        raise DatabaseError(f"can't use the database {path}: {cause}{hint}") from None


class Database:
    def __init__(self, path: Path, connection: sqlite3.Connection, cleanup: ExitStack) -> None:
        self.path = path
        self.connection = connection
        self.execute = connection.execute
        self.executemany = connection.executemany
        self.close = cleanup.close
        self.now = time.time()  # when the transaction in progress began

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
    def transaction(self) -> Iterator[None]:
        self.now = time.time()
        with explained(self.path), self.connection:
            self.execute("BEGIN IMMEDIATE")
            yield

    def look_again(self) -> None:
        """For a reader: move on to what has been committed since its view began."""
        self.execute("COMMIT")  # it has made only temporary views, which must stay
        self.execute("BEGIN")

    @property
    def is_being_crawled(self) -> bool:
        return is_held(self.path)


def _is_new(path: Path) -> bool:
    """Refuse a foreign file by its header, since even opening it with SQLite could change it."""
    if not path.exists():
        return True
    with path.open("rb") as file:
        header = file.read(72)
    if header and (header[:16] != b"SQLite format 3\0" or int.from_bytes(header[68:]) != APPLICATION_ID):
        raise DatabaseError(f"{path} is not a sitecrawler database; it was left untouched")
    return not header


def _format_version(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations()):
        raise DatabaseError(f"{path} was written by a newer sitecrawler (format {version}); upgrade to use it")
    return version


def open_for_writing(path: Path) -> Database:
    with explained(path), ExitStack() as cleanup:
        if not path.parent.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
        cleanup.callback(WriterLock(path).release)
        _is_new(path)
        connection = sqlite3.connect(path, isolation_level=None, timeout=10)
        cleanup.callback(connection.close)
        migrate(connection, _format_version(connection, path))
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8000;"
            "PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 67108864;"
            "PRAGMA secure_delete = ON"  # a page that turns noindex leaves no text behind
        )
        return Database(path, connection, cleanup.pop_all())


@contextmanager
def open_for_reading(path: Path) -> Iterator[Database]:
    """One consistent view of the file, also while a crawl writes it."""
    with explained(path):
        if _is_new(path):
            raise DatabaseError(f"{path} {'is empty' if path.exists() else 'does not exist'}")
        real = path.resolve()
        # A reader of a WAL file needs side files, unless it may assume that nobody writes.
        at_rest = not os.access(real.parent, os.W_OK) and not Path(f"{real}-wal").exists()
        uri = real.as_uri() + ("?immutable=1" if at_rest else "?mode=ro")
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None, timeout=3)) as connection:
            connection.execute("BEGIN")
            show_as_current(connection, _format_version(connection, path))
            yield Database(path, connection, ExitStack())
