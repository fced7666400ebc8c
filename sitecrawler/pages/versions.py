"""Earlier main texts. Each is compressed against the text that replaced it, so it takes about the room of the edit."""

import sys
from collections.abc import Iterator

from sitecrawler.pages import details
from sitecrawler.store.database import Database

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.enable_long_distance_matching: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}


def save(db: Database, resource: int, run: int, text: str, replaced_by: str | None) -> None:
    """Keep a text that has been replaced. `replaced_by` is None for the last text of a page that is removed."""
    packed = zstd.compress(text.encode(), options=_OPTIONS, zstd_dict=_prefix(replaced_by or ""))
    sql = "INSERT INTO versions (resource, run, is_last, packed) VALUES (?, ?, ?, ?)"
    db.execute(sql, (resource, run, replaced_by is None, packed))


def follow(db: Database, resource: int, text: str, replaced_by: str) -> None:
    """Pack the newest version against a text that has taken its successor's place, without being a change."""
    sql = "SELECT id, is_last, packed FROM versions WHERE resource = ? ORDER BY id DESC LIMIT 1"
    for id, is_last, packed in db.execute(sql, (resource,)).fetchall():
        if not is_last:
            earlier = zstd.decompress(packed, zstd_dict=_prefix(text))
            packed = zstd.compress(earlier, options=_OPTIONS, zstd_dict=_prefix(replaced_by))
            db.execute("UPDATE versions SET packed = ? WHERE id = ?", (packed, id))


def exist(db: Database, resource: int) -> bool:
    return bool(db.value("SELECT 1 FROM versions WHERE resource = ?", resource))


def erase(db: Database, resource: int) -> None:
    db.execute("DELETE FROM versions WHERE resource = ?", (resource,))
    details.erase(db, resource)


def edits(db: Database, resource: int, first_run: int) -> Iterator[tuple[int, str, str]]:
    """Yield each edit's run, and the text before and after it, newest first."""
    after = db.value("SELECT main_text FROM stored_pages WHERE id = ?", resource) or ""
    sql = "SELECT run, is_last, packed FROM versions WHERE resource = ? AND run >= ? ORDER BY id DESC"
    for run, is_last, packed in db.execute(sql, (resource, first_run)).fetchall():
        before = zstd.decompress(packed, zstd_dict=_prefix("" if is_last else after)).decode()
        if not is_last:
            yield run, before, after
        after = before


def _prefix(text: str) -> tuple[zstd.ZstdDict, int]:
    return zstd.ZstdDict(text.encode().ljust(8), is_raw=True).as_prefix  # it takes no fewer bytes
