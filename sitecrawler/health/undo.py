"""What is stored of a few URLs, held in memory so that it can be put back."""

from typing import Any

from sitecrawler.pages.contents import Contents
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.store.tables import OF_A_URL, REFERENCES

_STILL_TRUE = ("fetch_log", "siblings")
#: By table, the condition on the rows that one visit writes.
_WRITTEN = {
    "resources": "id = :id",
    **{table: f"{column} = :id" for table, column in OF_A_URL.items() if table not in _STILL_TRUE},
    **dict.fromkeys(REFERENCES, "source = :id"),
    "change_log": "run = :run AND resource = :id",
    "lastmod_trust": "site = :site",
}


class Undo:
    """Saves a URL's rows before a visit is stored, and restores them if the site turns out to have a bad day."""

    def __init__(self, db: Database, run: RunLog, rows: Rows, contents: Contents, site: int) -> None:
        self._db, self._run, self._rows, self._contents = db, run, rows, contents
        self._keys = {"run": run.id, "site": site}
        self._saved: dict[int, dict[str, list[Any]]] = {}
        self.last_id: int = db.value("SELECT max(id) FROM resources")  # later rows are new since

    @property
    def ids(self) -> list[int]:
        return list(self._saved)

    def save(self, id: int) -> None:
        if id not in self._saved:
            self._rows.save()
            self._saved[id] = {table: self._read(table, id) for table in _WRITTEN}

    def _read(self, table: str, id: int) -> list[Any]:
        columns = self._db.column("SELECT name FROM pragma_table_info(?)", table)  # less the generated ones
        sql = f"SELECT {', '.join(columns)} FROM {table} WHERE {_WRITTEN[table]}"
        return self._db.execute(sql, {**self._keys, "id": id}).fetchall()

    def restore(self) -> None:
        self._rows.save()
        for id, saved in reversed(self._saved.items()):
            sql = "SELECT change FROM change_log WHERE run = ? AND resource = ?"
            if change := self._db.value(sql, self._run.id, id):
                self._run.count(f"change/{change}", -1)
            for table, values in saved.items():
                self._db.execute(f"DELETE FROM {table} WHERE {_WRITTEN[table]}", {**self._keys, "id": id})
                if table == "versions":  # another page may have taken a freed id
                    values = [(None, *rest) for _, *rest in values]
                for one in values:
                    self._db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(one))})", one)
            self._rows.reload(id)
            self._contents.mark_revised(id)
