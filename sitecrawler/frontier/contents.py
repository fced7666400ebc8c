"""The last good copy of each indexable page, and the log of what changed."""

import json
from hashlib import sha1

from scrapy.statscollectors import StatsCollector

from sitecrawler.extract.values import KEPT_UNDER_NOARCHIVE, PAGE_FIELDS, Page, Weight
from sitecrawler.frontier.rows import Row, Rows
from sitecrawler.items import Rendering
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog

_COLUMNS = ", ".join(("text_digest", "expires_at", *PAGE_FIELDS))
_VALUES = ", ".join(f":{name}" for name in _COLUMNS.split(", "))
_INSERT = (
    f"INSERT INTO contents (id, revision, added_run, text_run, canonical_run, {_COLUMNS})"
    f" VALUES (:id, :revision, :run, :run, :run, {_VALUES})"
)
_UPDATE = (
    f"UPDATE contents SET revision = :revision, ({_COLUMNS}) = ({_VALUES}),"
    " text_run = CASE WHEN text_digest = :text_digest THEN text_run ELSE :run END,"
    " previous_text_digest = CASE WHEN text_digest = :text_digest THEN previous_text_digest ELSE text_digest END,"
    " canonical_run = CASE WHEN canonical IS :canonical THEN canonical_run ELSE :run END"
    f" WHERE id = :id AND ({_COLUMNS}) IS NOT ({_VALUES})"
)


def digest_of(data: bytes) -> bytes:
    return sha1(data, usedforsecurity=False).digest()[:12]


class Contents:
    def __init__(self, db: Database, run: RunLog, rows: Rows, stats: StatsCollector) -> None:
        self._db, self._run, self._rows, self._stats = db, run, rows, stats
        self._revision: int = db.meta("revision")  # lets the search index catch up

    def keep(self, row: Row, page: Page, text_digest: bytes, targets: list[int], expires_at: float | None) -> bool:
        """Store a page. True if its title, text or links differ from the copy that we had."""
        had, row.digest = row.digest, digest_of(text_digest + repr(sorted(targets)).encode())
        values = {
            **page.page_values(),
            "fields": json.dumps(page.fields, ensure_ascii=False) if page.fields else None,
            "id": row.id,
            "revision": self._revision + 1,
            "run": self._run.id,
            "text_digest": text_digest,
            "expires_at": expires_at,
        }
        self._revision += self._db.execute(_INSERT if had is None else _UPDATE, values).rowcount
        if had != row.digest:
            self._log(row, "added" if had is None else "changed")
        return had not in (None, row.digest)

    def get(self, id: int) -> Page:
        """An empty one if there is no copy."""
        for values in self._db.records(f"SELECT {', '.join(PAGE_FIELDS)} FROM contents WHERE id = ?", id):
            return Page(**values | {"fields": json.loads(values["fields"] or "{}")})
        return Page()

    def text_digest(self, id: int) -> object:
        return self._db.value("SELECT text_digest FROM contents WHERE id = ?", id)

    def count_not_visited(self) -> int:
        sql = "SELECT count(*) FROM resources WHERE digest IS NOT NULL AND fetched_run != ?"
        return int(self._db.value(sql, self._run.id))

    def remove(self, row: Row, change: str = "removed") -> None:
        row.etag = row.last_modified = None  # a 304 would leave us with nothing
        if row.digest is not None:
            row.digest = None
            self._db.execute("DELETE FROM contents WHERE id = ?", (row.id,))
            self._revision += 1
            self._log(row, change)

    def hide(self, row: Row) -> None:
        """It has turned noindex without a new body."""
        row.noindex = True
        self.remove(row)
        self._drop_anchors(row)

    def drop_text(self, row: Row) -> None:
        """It has turned noarchive without a new body."""
        row.noarchive = True
        self._revision += 1
        emptied = ", ".join(f"{name} = NULL" for name in PAGE_FIELDS if name not in KEPT_UNDER_NOARCHIVE)
        self._db.execute(f"UPDATE contents SET {emptied}, revision = ? WHERE id = ?", (self._revision, row.id))
        self._drop_anchors(row)

    def _drop_anchors(self, row: Row) -> None:
        self._db.execute("UPDATE edges SET anchor = NULL WHERE source = ?", (row.id,))

    def remove_expired(self) -> None:
        for id in self._db.column("SELECT id FROM contents WHERE expires_at <= ?", self._db.now):
            row = self._rows.get(id)
            self.hide(row)
            self._rows.save(row)

    def save_weight(self, row: Row, weight: Weight | None) -> None:
        if weight:
            self._db.execute(
                "INSERT INTO weights (id, first_run, inline_script, inline_style, offsets) VALUES (?1, ?2, ?3, ?4, ?5)"
                " ON CONFLICT (id) DO UPDATE SET inline_script = ?3, inline_style = ?4, offsets = ?5",
                (row.id, self._run.id, weight.inline_script, weight.inline_style, json.dumps(weight.offsets)),
            )
        elif row.good_at:
            self._db.execute("DELETE FROM weights WHERE id = ?", (row.id,))

    def save_rendering(self, row: Row, rendering: Rendering | None) -> None:
        if rendering:
            finding = {part: value for part, value in rendering._asdict().items() if value}
            before = json.loads(self._db.value("SELECT first_runs FROM renderings WHERE id = ?", row.id) or "{}")
            first_runs = {part: before.get(part, self._run.id) for part in finding}
            self._db.execute(
                "INSERT OR REPLACE INTO renderings (id, finding, first_runs) VALUES (?, ?, ?)",
                (row.id, json.dumps(finding), json.dumps(first_runs)),
            )
        elif row.good_at:
            self._db.execute("DELETE FROM renderings WHERE id = ?", (row.id,))

    def save_revision(self) -> None:
        self._db.set_meta("revision", self._revision)

    def _log(self, row: Row, change: str) -> None:
        row.changed_at = self._db.now
        self._stats.inc_value(f"sitecrawler/change/{change}")
        # A page that is added and changes within one run is simply added.
        verb = "IGNORE" if change == "changed" else "REPLACE"
        self._db.execute(
            f"INSERT OR {verb} INTO change_log (run, resource, change, at) VALUES (?, ?, ?, ?)",
            (self._run.id, row.id, change, self._db.now),
        )
