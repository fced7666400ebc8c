"""The last good copy of each indexable page."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from sitecrawler.codes import OUT_OF_SCOPE, Removal
from sitecrawler.extract.values import KEPT_UNDER_NOARCHIVE, PAGE_FIELDS, Page, Section
from sitecrawler.frontier.changes import ChangeLog
from sitecrawler.frontier.rows import Row, Rows
from sitecrawler.pages import copies, versions
from sitecrawler.store.database import Database
from sitecrawler.store.pruning import drop_links
from sitecrawler.store.runs import RunLog
from sitecrawler.store.undo import Undo

_MOST_FIRST_LINES = 4  # a title and a subtitle, which a menu or a byline often parts from the text
_OF_THE_TEXT = ("main_start", "main_length", "sections", "max_snippet", "unquotable")
_NAMES = ("text_digest", "expires_at", "is_rendered", "original", "preference", *_OF_THE_TEXT, *PAGE_FIELDS)
_COLUMNS, _VALUES = ", ".join(_NAMES), ", ".join(f":{name}" for name in _NAMES)
_INSERT = (
    f"INSERT INTO contents (id, revision, added_run, text_run, canonical_run, {_COLUMNS})"
    f" VALUES (:id, :revision, :run, :run, :run, {_VALUES})"
)
_UPDATE = (
    f"UPDATE contents SET revision = :revision, ({_COLUMNS}) = ({_VALUES}),"
    " text_run = CASE WHEN :has_new_text THEN :run ELSE text_run END,"
    " previous_text_digest = CASE WHEN :has_new_text THEN text_digest ELSE previous_text_digest END,"
    " canonical_run = CASE WHEN :has_new_canonical THEN :run ELSE canonical_run END,"
    " title_run = CASE WHEN :has_new_title THEN :run ELSE title_run END,"
    " description_run = CASE WHEN :has_new_description THEN :run ELSE description_run END"
    f" WHERE id = :id AND ({_COLUMNS}) IS NOT ({_VALUES})"
)


class Copy(NamedTuple):
    """A page as it is to be stored."""

    page: Page
    digest: bytes  # see policy/changes.py
    text_digest: bytes  # see policy/copies.py
    sections: tuple[Section, ...]
    expires_at: float | None
    is_rendered: bool
    max_snippet: int | None
    unquotable: tuple[str, ...]


class Contents:
    def __init__(self, db: Database, run: RunLog, rows: Rows, log: ChangeLog) -> None:
        self._db, self._run, self._rows, self._log = db, run, rows, log
        self._revision: int = db.meta("revision")  # lets the search index catch up

    def add(self, row: Row, copy: Copy) -> None:
        self._write(_INSERT, row, copy)
        self._log.added(row)

    def replace(self, row: Row, copy: Copy, before: Page, changed: list[str]) -> None:
        """`changed` are the parts that differ from the page before."""
        if copy.page.main_text is None:
            versions.erase(self._db, row.id)
        elif before.main_text not in (None, copy.page.main_text):
            versions.save(self._db, row.id, self._run.id, before.main_text or "", copy.page.main_text)
        has_new_text = "title" in changed or "text" in changed
        news = {f"has_new_{part}": part in changed for part in ("title", "description", "canonical")}
        self._write(_UPDATE, row, copy, has_new_text=has_new_text, **news)
        if (before.text is None) != (copy.page.text is None):  # noarchive came or went
            changed = [*changed, "text"]
        if changed:
            self._log.changed(row, changed)

    def _write(self, sql: str, row: Row, copy: Copy, **more: bool) -> None:
        page, row.digest = copy.page, copy.digest
        values = {
            **page.page_values(),
            **_main_text_columns(page),
            **more,
            "fields": json.dumps(page.fields, ensure_ascii=False) if page.fields else None,
            "sections": _sections_json(copy.sections),
            "max_snippet": copy.max_snippet,
            "unquotable": json.dumps(copy.unquotable, ensure_ascii=False) if copy.unquotable else None,
            "id": row.id,
            "revision": self._revision + 1,
            "run": self._run.id,
            "text_digest": copy.text_digest,
            "expires_at": copy.expires_at,
            "is_rendered": copy.is_rendered,
            "original": copies.claimed_original(row.url, page.canonical),
            "preference": copies.preference(row.url, page.canonical) if page.main_text else None,
        }
        self._revision += self._db.execute(sql, values).rowcount

    def get(self, id: int) -> Page:
        """An empty one if there is no copy."""
        for values in self._db.records(f"SELECT {', '.join(PAGE_FIELDS)} FROM stored_pages WHERE id = ?", id):
            return Page(**values | {"fields": json.loads(values["fields"] or "{}")})
        return Page()

    def text_digest(self, id: int) -> object:
        return self._db.value("SELECT text_digest FROM contents WHERE id = ?", id)

    def count_not_visited(self) -> int:
        sql = "SELECT count(*) FROM resources WHERE digest IS NOT NULL AND fetched_run != ?"
        return int(self._db.value(sql, self._run.id))

    def count_out_of_scope(self, sites: Iterable[int]) -> int:
        ids = ", ".join(map(str, sites))
        sql = f"SELECT count(*) FROM resources WHERE digest IS NOT NULL AND reason IN (?, ?) AND site IN ({ids})"
        return int(self._db.value(sql, *OUT_OF_SCOPE))

    def remove(self, row: Row, why: Removal) -> None:
        row.etag = row.last_modified = None  # a 304 would leave us with nothing
        if why.erases_versions:
            self.erase_versions(row)
        if row.digest is None:
            return
        if versions.exist(self._db, row.id):  # they can only be read from the text that followed them
            versions.save(self._db, row.id, self._run.id, self.get(row.id).main_text or "", None)
        row.digest, row.is_listing = None, False
        self._db.execute("DELETE FROM contents WHERE id = ?", (row.id,))
        self._revision += 1
        self._log.removed(row, why)

    def remove_with_links(self, row: Row, why: Removal) -> None:
        """For a page that we may no longer read."""
        if row.digest is not None or row.good_at is not None:
            drop_links(self._db, row.id, self._run.id)
            self._db.execute("DELETE FROM markups WHERE id = ?", (row.id,))
        self.remove(row, why)

    def erase_versions(self, row: Row) -> None:
        if row.changed_at is not None:
            versions.erase(self._db, row.id)

    def restrict(self, row: Row, noindex: bool, noarchive: bool) -> None:
        """Obey directives that came without a new body."""
        if noindex:
            self.hide(row)
        elif noarchive:
            self._drop_text(row)

    def take_back(self, undo: Undo) -> None:
        for id in undo.ids:
            self._log.uncount(id)
        undo.restore()
        for id in undo.ids:
            self._rows.forget(id)
            self._revision += 1  # the search index may have dropped its earlier one
            self._db.execute("UPDATE contents SET revision = ? WHERE id = ?", (self._revision, id))

    def is_rendered(self, id: int) -> bool:
        return bool(self._db.value("SELECT is_rendered FROM contents WHERE id = ?", id))

    def limit_snippet(self, row: Row, length: int) -> None:
        sql = "UPDATE contents SET max_snippet = min(coalesce(max_snippet, ?1), ?1) WHERE id = ?2"
        self._db.execute(sql, (length, row.id))

    def hide(self, row: Row) -> None:
        """It has turned noindex without a new body."""
        row.noindex = True
        self.remove(row, Removal.NOINDEX)
        self._drop_anchors(row)

    def _drop_text(self, row: Row) -> None:
        row.noarchive = True
        if self.get(row.id).text is not None:
            self._log.changed(row, ["text"])
        self._revision += 1
        names = (name for name in (*PAGE_FIELDS, *_OF_THE_TEXT, "preference") if name not in KEPT_UNDER_NOARCHIVE)
        emptied = ", ".join(f"{name} = NULL" for name in names)
        self._db.execute(f"UPDATE contents SET {emptied}, revision = ? WHERE id = ?", (self._revision, row.id))
        self.erase_versions(row)
        self._drop_anchors(row)

    def _drop_anchors(self, row: Row) -> None:
        self._db.execute("UPDATE edges SET anchor = NULL WHERE source = ?", (row.id,))

    def remove_expired(self) -> None:
        for id in self._db.column("SELECT id FROM contents WHERE expires_at <= ?", self._db.now):
            row = self._rows.get(id)
            self.hide(row)
            self._rows.save(row)

    def save_revision(self) -> None:
        self._db.set_meta("revision", self._revision)


def _main_text_columns(page: Page) -> dict[str, Any]:
    """Most often it is one stretch of the text, or its first lines and then one. Only that one's place is stored."""
    text, main = page.text, page.main_text
    if text and main and "\0" not in text:  # substr() stops at a NUL
        rest = main
        for _ in range(_MOST_FIRST_LINES):
            if rest and (start := text.find(rest)) >= 0:
                return {"main_text": main.removesuffix(rest), "main_start": start + 1, "main_length": len(rest)}
            rest = rest.partition("\n")[2]
    return {"main_start": None, "main_length": None}


def _sections_json(sections: tuple[Section, ...]) -> str | None:
    """A heading's words are not repeated, since they are its line of the main text."""
    parts = [(section.line, section.level, section.anchor) for section in sections]
    return json.dumps(parts, ensure_ascii=False, separators=(",", ":")) if parts else None
