"""A reader's position: a small SQLite file with a digest of each document that it was given.

What is new is what differs from those. That needs no history, so it holds whatever happened to the database.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sitecrawler.exceptions import BadArgument, CrawlError, DatabaseBusy
from sitecrawler.store.database import Database
from sitecrawler.store.rights import make_no_more_open

_APPLICATION_ID = 0x53436375  # "SCcu"
_START_OVER = "To start over, delete it and empty your index"


class Cursor:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self._path, self._execute = path, connection.execute
        # An export that fails may still have delivered some records. Their URLs stay here until one succeeds.
        self._pending = Path(f"{path}.pending")

    def begin(self, db: Database) -> None:
        with _explained(self._path):
            self._execute("PRAGMA locking_mode = EXCLUSIVE")  # the lock outlasts the commit, and covers `_pending`
            self._execute("PRAGMA secure_delete = ON")
            self._execute("BEGIN EXCLUSIVE")
            if self._execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                self._create(db)
            source, name = self._execute("SELECT id, path FROM source").fetchone()
            if source != db.meta("id"):
                raise BadArgument(
                    f"the cursor {self._path} is of another database, which was at {name}."
                    f" Give each database its own cursor. {_START_OVER}"
                )
            self._execute("CREATE TEMP TABLE present (url TEXT PRIMARY KEY) WITHOUT ROWID")
            if self._pending.exists():
                with self._pending.open(encoding="utf-8", errors="replace") as lines:
                    for url in filter(None, map(str.strip, lines)):
                        self._execute("INSERT OR REPLACE INTO given VALUES (?, NULL)", (url,))

    def _create(self, db: Database) -> None:
        if self._execute("SELECT 1 FROM sqlite_master").fetchone():
            raise BadArgument(f"{self._path} is not a cursor; it was left untouched")
        self._execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        self._execute("CREATE TABLE source (id TEXT, path TEXT)")
        self._execute("CREATE TABLE given (url TEXT PRIMARY KEY, digest BLOB) WITHOUT ROWID")
        name = str(db.path.resolve()).encode(errors="replace").decode()
        self._execute("INSERT INTO source VALUES (?, ?)", (db.meta("id"), name))

    def is_new(self, url: str, digest: bytes) -> bool:
        """Call once for each document that there is."""
        with _explained(self._path):
            self._execute("INSERT INTO present VALUES (?)", (url,))
            if self._execute("SELECT 1 FROM given WHERE url = ? AND digest = ?", (url, digest)).fetchone():
                return False
            self._execute("INSERT OR REPLACE INTO given VALUES (?, ?)", (url, digest))
            self._note_pending(url)
        return True

    def missing(self) -> Iterator[str]:
        """Return the URLs that were given earlier, and that `is_new` has not been asked about."""
        with _explained(self._path):
            for (url,) in self._execute("SELECT url FROM given WHERE url NOT IN present"):
                self._note_pending(url)
                yield url

    def _note_pending(self, url: str) -> None:
        if not self._pending.exists():
            make_no_more_open(self._pending, [self._path])
        with self._pending.open("ab") as file:
            file.write(f"\n{url}".encode())  # the line before may have been cut short

    def move(self) -> None:
        """Call once all that is new or missing has been written."""
        with _explained(self._path):
            self._execute("DELETE FROM given WHERE url NOT IN present")
            self._execute("COMMIT")
            self._pending.unlink(missing_ok=True)


@contextmanager
def open_cursor(path: Path, db: Database) -> Iterator[Cursor]:
    """Open a cursor's file. A missing or empty one is the position before everything."""
    if path.exists() and (not path.is_file() or path.samefile(db.path)):
        raise BadArgument(f"{path} is not a cursor; it was left untouched")
    with _explained(path):
        make_no_more_open(path.resolve(), [db.path])
        connection = sqlite3.connect(path.resolve(), isolation_level=None, timeout=0)
    with closing(connection):
        cursor = Cursor(path, connection)
        cursor.begin(db)
        yield cursor


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        match getattr(error, "sqlite_errorcode", None):
            case sqlite3.SQLITE_BUSY:
                raise DatabaseBusy(f"another export is using the cursor {path}") from None
            case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT:
                raise BadArgument(f"{path} is not a cursor, or is damaged. {_START_OVER}") from None
        raise CrawlError(f"can't use the cursor {path}: {getattr(error, 'strerror', None) or error}") from None
