"""What is stored of a few URLs, held in memory so that it can be put back."""

from typing import Any

from sitecrawler.store.database import Database

_OF_A_URL = (
    "resources WHERE id = :id",
    "contents WHERE id = :id",
    "edges WHERE source = :id",
    "attachments WHERE source = :id",
    "entries WHERE source = :id",
    "weights WHERE id = :id",
    "renderings WHERE id = :id",
    "markups WHERE id = :id",
    "versions WHERE resource = :id",
    "change_log WHERE run = :run AND resource = :id",
    "lastmod_trust WHERE site = :site",
)


class Undo:
    def __init__(self, db: Database, run: int, site: int) -> None:
        self._db, self._keys = db, {"run": run, "site": site}
        self._saved: dict[int, dict[str, list[Any]]] = {}
        self.last_id: int = db.value("SELECT max(id) FROM resources")  # later rows are new since

    @property
    def ids(self) -> list[int]:
        return list(self._saved)

    def save(self, id: int) -> None:
        if id not in self._saved:
            keys = {**self._keys, "id": id}
            self._saved[id] = {rows: self._db.execute(f"SELECT * FROM {rows}", keys).fetchall() for rows in _OF_A_URL}

    def restore(self) -> None:
        for id, saved in reversed(self._saved.items()):
            for rows, values in saved.items():
                self._db.execute(f"DELETE FROM {rows}", {**self._keys, "id": id})
                if rows.startswith("versions"):  # another page may have taken a freed id
                    values = [(None, *rest) for _, *rest in values]
                for one in values:
                    self._db.execute(f"INSERT INTO {rows.split()[0]} VALUES ({', '.join('?' * len(one))})", one)
