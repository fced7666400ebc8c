"""The index file: where it lies, its tables, and erasing words from it.

It uses APSW's own SQLite, since erasing from an FTS5 table in place takes 3.42.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import apsw
import brotli

from sitecrawler.exceptions import DatabaseError
from sitecrawler.search.words import TOKENIZER, tokens
from sitecrawler.store.readers import open_as_stored
from sitecrawler.store.rights import make_no_more_open, make_private

Index = apsw.Connection
#: FTS5 writes the first column's positions most compactly. `marks` holds words of our own, to filter by.
COLUMNS = ("text", "title", "headings", "anchors", "description", "marks")
_FORMAT = 8
_SCHEMA = f"""
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    key TEXT UNIQUE,
    file_id TEXT,
    path BLOB,
    state TEXT,
    is_readable INTEGER,
    barred INTEGER NOT NULL DEFAULT 0,  -- its pages that refuse this index's use
    private_sites TEXT NOT NULL DEFAULT '{{}}'  -- JSON: their hosts, by id
);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL,
    page INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    original INTEGER NOT NULL,  -- a hash of its URL, or of the one that it is a copy of
    is_copy INTEGER NOT NULL,
    is_listing INTEGER NOT NULL,
    host TEXT NOT NULL,
    language TEXT NOT NULL,  -- or ''
    published_at TEXT,
    names TEXT NOT NULL,  -- JSON: hashes of its title and address
    anchors INTEGER NOT NULL,  -- a hash
    expires_at REAL
);
CREATE UNIQUE INDEX pages ON documents (source, page);
CREATE TABLE bags (id INTEGER PRIMARY KEY, packed BLOB NOT NULL);  -- a document's words, which FTS5 needs to delete it
CREATE TABLE unwiped (in_bulk INTEGER PRIMARY KEY);  -- it has a row while deleted words may be in the file or its log
CREATE VIRTUAL TABLE words USING fts5({", ".join(COLUMNS)}, content='', tokenize="{TOKENIZER}");
CREATE VIRTUAL TABLE terms USING fts5vocab(words, row);
INSERT INTO words (words, rank) VALUES ('hashsize', 33554432);
PRAGMA user_version = {_FORMAT};
"""
_INSERT = f"INSERT INTO words (words, rowid, {', '.join(COLUMNS)}) VALUES (?, ?{', ?' * len(COLUMNS)})"


class DamagedIndex(DatabaseError):
    pass


def rows(index: Index, sql: str, *parameters: Any) -> list[Any]:
    return index.execute(sql, parameters).fetchall()


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sitecrawler"


def beside(database: Path) -> Path:
    return Path(f"{database.resolve()}.search")


def use_of(index: Index) -> str:
    """Each use has an index of its own, since a page that refuses the use is not in it."""
    return "ai-input" if index.filename.endswith(".ai-input.search") else "search"


def path_for(paths: Sequence[Path], use: str = "search") -> Path:
    """Several files share one index, since the scores of separate ones can't be compared."""
    name = sha256(b"\0".join(sorted(os.fsencode(path.absolute()) for path in paths))).hexdigest()[:32]
    if len(paths) == 1 and paths[0].is_file():
        with open_as_stored(paths[0]) as db:
            is_snapshot = db.value("PRAGMA journal_mode") != "wal"  # the next one has another name, but the same id
            name = db.meta("id")
        own = beside(paths[0])
        is_writable = os.access(own.parent, os.W_OK) and (not own.exists() or os.access(own, os.W_OK))
        if use == "search" and not is_snapshot and is_writable:
            return own
    return cache_folder() / (f"{name}.search" if use == "search" else f"{name}.{use}.search")


def delete(path: Path) -> None:
    for suffix in ("", "-journal", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (apsw.CorruptError, apsw.NotADBError) as error:
        raise DamagedIndex(f"can't use the search index {path}: {error}; --rebuild makes it anew") from None
    except apsw.Error as error:
        raise DatabaseError(f"can't use the search index {path}: {error}") from None


@contextmanager
def reading(path: Path) -> Iterator[Index | None]:
    """None if there is none yet. It never waits for a writer."""
    if not path.exists():
        yield None
        return
    with _explained(path), closing(Index(str(path), apsw.SQLITE_OPEN_READWRITE)) as index:
        index.set_busy_timeout(2000)
        index.pragma("mmap_size", 2**31)  # each search has a connection of its own, whose cache is empty
        with index:
            yield index if index.pragma("user_version") == _FORMAT else None


@contextmanager
def writing(path: Path) -> Iterator[Index]:
    _make(path)
    with _explained(path):
        with closing(_connect(path)) as index:
            is_of_another_format = index.pragma("user_version") != _FORMAT and index.table_exists(None, "words")
        if is_of_another_format:
            delete(path)
            _make(path)
        with closing(_connect(path)) as index:
            if index.pragma("user_version") != _FORMAT:
                index.pragma("page_size", 16384)  # a smaller one is left a quarter empty by the bags
                index.pragma("auto_vacuum", "incremental")
                index.pragma("journal_mode", "wal")
                with index:
                    if index.pragma("user_version") != _FORMAT:  # another process may have been first
                        index.execute(_SCHEMA)
            yield index


def _make(path: Path) -> None:
    """Make the file no more open than its database. In the cache it is private, as the database's folder may be."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        make_no_more_open(path, [path.with_suffix("")])
        if path.parent == cache_folder():
            make_private(path)
    except OSError as error:
        raise DatabaseError(f"can't make the search index {path}: {error.strerror}") from None


def _connect(path: Path) -> Index:
    index = Index(str(path))
    index.set_busy_timeout(3_600_000)
    index.transaction_mode = "IMMEDIATE"
    index.pragma("synchronous", "normal")
    index.pragma("secure_delete", True)
    index.pragma("journal_size_limit", 2**24)
    return index


def _packed(columns: Sequence[str]) -> bytes:
    """Compress a document's columns. The order of their words is not needed, and sorted ones pack well."""
    bag = "\n".join(" ".join(sorted(column.split())) for column in columns)
    return bytes(brotli.compress(bag.encode(), quality=5, lgwin=18))


def _unpacked(bag: bytes) -> Iterator[str]:
    return map(tokens, brotli.decompress(bag).decode().split("\n"))


def add_words(index: Index, documents: dict[int, Sequence[str]]) -> None:
    """Index each document's columns."""
    # FTS5 writes a segment at each statement on another table, so the two must not take turns.
    index.executemany("INSERT INTO bags VALUES (?, ?)", [(id, _packed(columns)) for id, columns in documents.items()])
    index.executemany(_INSERT, [(None, id, *map(tokens, columns)) for id, columns in documents.items()])


def delete_words(index: Index, ids: Sequence[int], in_bulk: bool) -> None:
    """Erase these documents' words where they lie. In bulk they are only hidden, until `wipe` rewrites the index."""
    if not ids and not in_bulk:
        return
    index.execute("INSERT OR IGNORE INTO unwiped VALUES (?)", (in_bulk,))
    index.execute("INSERT INTO words (words, rank) VALUES ('secure-delete', ?)", (not in_bulk,))
    bags = [row for id in sorted(ids) for row in rows(index, "DELETE FROM bags WHERE id = ? RETURNING *", id)]
    index.executemany(_INSERT, (("delete", id, *_unpacked(bag)) for id, bag in bags))


def wipe(index: Index) -> None:
    """Leave no deleted word in the file or in its log."""
    if unwiped := rows(index, "SELECT in_bulk FROM unwiped"):
        with index:
            if (True,) in unwiped:
                index.execute("INSERT INTO words (words) VALUES ('optimize')")
            index.executemany("DELETE FROM unwiped WHERE in_bulk = ?", unwiped)
            index.execute("PRAGMA incremental_vacuum").fetchall()
        index.set_busy_timeout(10_000)
        index.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
