"""Full-text search, from an index in a file of its own that each search brings up to date.

The index holds no text, and FTS5 can't delete what it isn't shown again. So its rows are versions of pages, keyed
by `contents.revision`; replaced ones are marked stale, and enough of those start a rebuild.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from sitecrawler.exceptions import BadArgument, DatabaseError
from sitecrawler.search import words
from sitecrawler.store.database import Database, explained

MAX_QUERY = 1000
_FORMAT = 2
_MOST_STALE = 0.2
_SCHEMA = (
    "CREATE TABLE state (value)",
    "CREATE TABLE versions (revision INTEGER PRIMARY KEY)",
    "CREATE TABLE stale (revision INTEGER PRIMARY KEY)",
    "CREATE VIRTUAL TABLE words USING fts5(title, description, text, content='', prefix=1,"
    " tokenize='porter unicode61 remove_diacritics 2')",
    "INSERT INTO words (words, rank) VALUES ('hashsize', 33554432)",
)


def index_path(db: Database) -> Path:
    is_snapshot = db.value("PRAGMA journal_mode") != "wal"  # the next one has another name, but the same id
    if not is_snapshot and os.access(db.path.resolve().parent, os.W_OK):
        return Path(f"{db.path.resolve()}.search")
    _cached_path(db).parent.mkdir(parents=True, exist_ok=True)
    return _cached_path(db)


def _cached_path(db: Database) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sitecrawler" / f"{db.meta('id')}.search"


def delete_index(db: Database) -> None:
    for path in (f"{db.path.resolve()}.search", _cached_path(db)):
        for suffix in ("", "-journal"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)


def search(db: Database, query: str, limit: int, rebuild: bool, on_indexing: Callable[[int], None]) -> dict[str, Any]:
    if len(query) > MAX_QUERY:
        raise BadArgument(f"the query is longer than {MAX_QUERY} characters")
    if not (terms := words.terms_of(query)):
        raise BadArgument(f"the query {query!r} holds no word to search for")
    path = index_path(db)
    if rebuild:
        path.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path, isolation_level=None, timeout=3600)) as index:
            _catch_up(db, index, on_indexing)
            ranked = index.execute(
                "SELECT rowid, -bm25(words, 8, 3, 1) AS score FROM words WHERE words MATCH ? AND +rowid NOT IN stale"
                " ORDER BY score DESC, rowid",
                (words.match_expression(terms),),
            ).fetchall()
    except sqlite3.DatabaseError as error:
        raise DatabaseError(f"can't use the search index {path}: {error}; --rebuild makes it anew") from None
    finder, results = words.finder(terms), []
    for revision, score in ranked[:limit]:
        for url, fetch_url, title, description, text in db.execute(
            "SELECT url, fetch_url, title, description, coalesce(main_text, text) FROM stored_pages"
            " WHERE revision = ? AND coalesce(expires_at > 0 + strftime('%s', 'now'), 1)",
            (revision,),
        ):
            snippet = None if text is None else words.snippet(f"{text}\n{description or ''}", finder)
            results.append({"url": url, "fetch_url": fetch_url, "title": title, "snippet": snippet, "score": score})
    return {"terms": terms, "total": len(ranked), "results": results}


def _rows(db: Database, sql: str, *parameters: object) -> Iterator[Any]:
    """A fault here is the database's, and not the index's."""
    with explained(db.path):
        yield from db.execute(sql, parameters)


def _state_of(db: Database) -> list[Any]:
    """Enough to tell this file from another, and from an older copy of itself that went its own way."""
    with explained(db.path):
        run = db.execute("SELECT id, started_at FROM run_log ORDER BY id DESC LIMIT 1").fetchone() or (0, 0)
        return [_FORMAT, db.meta("id"), db.meta("revision"), *run]


def _indexed_state(index: sqlite3.Connection) -> Any:
    is_made = index.execute("SELECT 1 FROM sqlite_master WHERE name = 'state'").fetchone()
    return json.loads(index.execute("SELECT value FROM state").fetchone()[0]) if is_made else None


def _catch_up(db: Database, index: sqlite3.Connection, on_indexing: Callable[[int], None]) -> None:
    if _indexed_state(index) == _state_of(db):
        return
    with index:
        index.execute("PRAGMA secure_delete = ON")
        index.execute("BEGIN IMMEDIATE")
        db.look_again()  # another search may have indexed further meanwhile
        before, state = _indexed_state(index), _state_of(db)
        is_ancestor = (
            before
            and before[:2] == state[:2]
            and before[2] <= state[2]
            and db.value("SELECT 1 FROM run_log WHERE id = ? AND started_at = ?", *before[3:])
        )
        current = {revision for (revision,) in _rows(db, "SELECT revision FROM contents")}
        held = {revision for (revision,) in index.execute("SELECT revision FROM versions")} if is_ancestor else set()
        if not is_ancestor or len(held - current) > _MOST_STALE * len(current):
            held = set()
            for table in ("state", "versions", "stale", "words"):
                index.execute(f"DROP TABLE IF EXISTS {table}")
            for statement in _SCHEMA:
                index.execute(statement)
        on_indexing(len(current - held))
        pages = _rows(
            db,
            "SELECT revision, title, description, coalesce(main_text, text) FROM stored_pages"
            " WHERE revision > ? ORDER BY revision",
            max(held, default=0),
        )
        index.executemany(
            "INSERT INTO words (rowid, title, description, text) VALUES (?, ?, ?, ?)",
            ((revision, *(words.tokens(part or "") for part in parts)) for revision, *parts in pages),
        )
        index.executemany("INSERT INTO versions VALUES (?)", zip(current - held))
        index.executemany("INSERT OR IGNORE INTO stale VALUES (?)", zip(held - current))
        index.execute("DELETE FROM state")
        index.execute("INSERT INTO state VALUES (?)", (json.dumps(state),))
