"""The last good copy of each indexable page, and the log of what became of it in each run."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sitecrawler.codes import Reason, Removal
from sitecrawler.extract.values import KEPT_UNDER_NOARCHIVE, PAGE_FIELDS, Page, Section
from sitecrawler.pages import copies, details, refusals, versions
from sitecrawler.pages.changes import PARTS, digest_of
from sitecrawler.policy.uses import Refusal
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog

_MOST_FIRST_LINES = 4  # a title and a subtitle, which a menu or a byline often parts from the text
_FIELDS = ("title", "description", "canonical")
_OF_THE_TEXT = ("main_start", "main_length", "sections", "max_snippet", "unquotable")
_FACTS = ("text_digest", "expires_at", "is_rendered", "says_not_found", "original", "preference")
_NAMES = (*_FACTS, *_OF_THE_TEXT, *PAGE_FIELDS)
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
    digest: bytes  # see changes.py
    text_digest: bytes  # see copies.py
    sections: tuple[Section, ...]
    expires_at: float | None
    is_rendered: bool
    says_not_found: bool
    max_snippet: int | None
    unquotable: tuple[str, ...]


class Contents:
    """Writes the table `contents`, and logs each change to it."""

    def __init__(self, db: Database, run: RunLog, rows: Rows) -> None:
        self._db, self._run, self._rows = db, run, rows
        self._revision: int = db.meta("revision")  # lets the search index catch up

    def add(self, row: Row, copy: Copy) -> None:
        self._write(_INSERT, row, copy)
        self._log(row, "added")

    def replace(self, row: Row, copy: Copy, before: Page, changed: list[str], links: dict[str, list[str]]) -> None:
        """Store a new copy, and keep the earlier text as a version. `changed` are the parts that differ."""
        if copy.page.main_text is None:
            versions.erase(self._db, row.id)
        elif before.main_text not in (None, copy.page.main_text):
            if "text" in changed or row.needs_rereading:
                versions.save(self._db, row.id, self._run.id, before.main_text or "", copy.page.main_text)
            else:
                versions.follow(self._db, row.id, before.main_text or "", copy.page.main_text)
        fields = {name: [getattr(before, name), getattr(copy.page, name)] for name in changed if name in _FIELDS}
        details.save(self._db, row.id, self._run.id, fields | (links if "links" in changed else {}))
        has_new_text = "title" in changed or "text" in changed
        news = {f"has_new_{part}": part in changed for part in _FIELDS}
        self._write(_UPDATE, row, copy, has_new_text=has_new_text, **news)
        if (before.text is None) != (copy.page.text is None):  # noarchive came or went
            changed = [*changed, "text"]
        if changed:
            self._log_parts(row, changed)

    def _write(self, sql: str, row: Row, copy: Copy, **more: bool) -> None:
        page, row.digest, row.needs_rereading = copy.page, copy.digest, False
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
            "says_not_found": copy.says_not_found,
            "original": copies.claimed_original(row.url, page.canonical),
            "preference": copies.preference(row.url, page.canonical) if page.main_text else None,
        }
        self._revision += self._db.execute(sql, values).rowcount

    def get(self, id: int) -> Page:
        """Return the stored copy, or an empty page if there is none."""
        for values in self._db.records(f"SELECT {', '.join(PAGE_FIELDS)} FROM stored_pages WHERE id = ?", id):
            return Page(**values | {"fields": json.loads(values["fields"] or "{}")})
        return Page()

    def text_digest(self, id: int) -> object:
        return self._db.value("SELECT text_digest FROM contents WHERE id = ?", id)

    def remove(self, row: Row, why: Removal) -> None:
        """Take a page out of `pages`, if it is there."""
        row.drop_validators()
        if why.erases_versions:
            self.erase_versions(row)
        if not row.is_stored:
            return
        if versions.exist(self._db, row.id):  # they can only be read from the text that followed them
            versions.save(self._db, row.id, self._run.id, self.get(row.id).main_text or "", None)
        if why not in (Removal.NOINDEX, Removal.ROBOTS_TXT) and row.reason != Reason.DROPPED:
            title, original = self._db.execute(
                "SELECT title, copy_of FROM stored_pages WHERE id = ?", (row.id,)
            ).fetchone()
            role = "copy" if original else "listing" if row.is_listing else "content"
            details.save(self._db, row.id, self._run.id, {"left_as": [title, role]})
        row.digest, row.is_listing, row.needs_rereading = None, False, False
        self._db.execute("DELETE FROM contents WHERE id = ?", (row.id,))
        self._revision += 1
        if why is Removal.MOVED:
            self._log(row, "moved")
        else:
            self._log(row, "removed", why)

    def compare_file(self, row: Row, etag: str | None, last_modified: str | None, length: int | None) -> bool | None:
        """Log a change of a file that is not read, if its headers show one. None if there are none to compare with."""
        now = etag and etag.removeprefix("W/"), last_modified, length
        before = self._db.execute("SELECT etag, last_modified, length FROM files WHERE id = ?", (row.id,)).fetchone()
        self._db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", (row.id, *now))
        if before is None:
            return None
        differ = [old != new if None not in (old, new) else None for old, new in zip(before, now, strict=True)]
        if has_changed := any(differ) and False not in differ[:2]:  # servers in a cluster each have their own ETag
            self._log(row, "changed", "file", outcome=repr(now))
        return has_changed

    def erase_versions(self, row: Row) -> None:
        if row.changed_at is not None:
            versions.erase(self._db, row.id)

    def restrict(self, row: Row, noindex: bool, noarchive: bool) -> None:
        """Obey directives that came without a new body."""
        if noindex:
            self.hide(row)
        elif noarchive:
            self._drop_text(row)

    def refuse(
        self, row: Row, own: frozenset[Refusal] | None, by_robots: frozenset[Refusal] | None, is_heeded: bool
    ) -> None:
        """Store the uses that a page and its robots.txt refuse. For None, what is known of that one stays."""
        if not row.is_stored:
            return
        known = refusals.stored_refusals(self._db, row.id) if own is None or by_robots is None else frozenset()
        known_by_robots = frozenset(filter(refusals.is_of_robots, known))
        own = known - known_by_robots if own is None else own
        by_robots = known_by_robots if by_robots is None else by_robots
        self._revision += refusals.save(self._db, row.id, own | by_robots, is_heeded, self._revision + 1)

    def own_refusals(self, row: Row) -> frozenset[Refusal]:
        return frozenset(one for one in refusals.stored_refusals(self._db, row.id) if not refusals.is_of_robots(one))

    def is_rendered(self, id: int) -> bool:
        return bool(self._db.value("SELECT is_rendered FROM contents WHERE id = ?", id))

    def limit_snippet(self, row: Row, length: int) -> None:
        sql = "UPDATE contents SET max_snippet = min(coalesce(max_snippet, ?1), ?1) WHERE id = ?2"
        self._db.execute(sql, (length, row.id))

    def hide(self, row: Row) -> None:
        """Remove a page that has turned noindex without a new body."""
        row.noindex = True
        self.remove(row, Removal.NOINDEX)
        self._drop_anchors(row)

    def _drop_text(self, row: Row) -> None:
        row.noarchive = True
        if self.get(row.id).text is not None:
            self._log_parts(row, ["text"])
        self._revision += 1
        names = (name for name in (*PAGE_FIELDS, *_OF_THE_TEXT, "preference") if name not in KEPT_UNDER_NOARCHIVE)
        emptied = ", ".join(f"{name} = NULL" for name in names)
        self._db.execute(f"UPDATE contents SET {emptied}, revision = ? WHERE id = ?", (self._revision, row.id))
        self.erase_versions(row)
        self._drop_anchors(row)

    def _drop_anchors(self, row: Row) -> None:
        self._db.execute("UPDATE edges SET anchor = NULL WHERE source = ?", (row.id,))

    def remove_expired(self) -> None:
        for row in self._rows.select("SELECT id FROM contents WHERE expires_at <= ?", self._db.now):
            self.hide(row)

    def save_revision(self) -> None:
        self._db.set_meta("revision", self._revision)

    def _log_parts(self, row: Row, parts: Sequence[str]) -> None:
        """Log a change of these parts. A page has one entry in a run, so one that was added in it stays added."""
        sql = "SELECT change, what FROM change_log WHERE run = ? AND resource = ?"
        change, earlier = self._db.execute(sql, (self._run.id, row.id)).fetchone() or ("changed", "")
        if change == "changed":
            self._log(row, change, ",".join(part for part in PARTS if part in parts or part in earlier.split(",")))

    def _log(self, row: Row, change: str, what: str | None = None, outcome: str | None = None) -> None:
        sql = "SELECT title, description, canonical, text IS NULL FROM contents WHERE id = ?"
        outcome = outcome or repr(
            (row.digest, self._db.execute(sql, (row.id,)).fetchone(), what if not row.digest else "")
        )
        row.changed_at = self._db.now
        self._run.count(f"change/{change}")
        self._db.execute(
            "INSERT OR REPLACE INTO change_log (run, resource, change, what, at, outcome) VALUES (?, ?, ?, ?, ?, ?)",
            (self._run.id, row.id, change, what, self._db.now, digest_of(outcome, 8)),
        )


def count_not_visited(db: Database, run: int) -> int:
    return int(db.value("SELECT count(*) FROM resources WHERE is_stored AND fetched_run != ?", run))


def count_out_of_scope(db: Database, sites: Iterable[int]) -> int:
    ids = ", ".join(map(str, sites))
    sql = f"SELECT count(*) FROM resources WHERE is_stored AND reason = ? AND site IN ({ids})"
    return int(db.value(sql, Reason.EXCLUDED))


def _main_text_columns(page: Page) -> dict[str, Any]:
    """Store the main text as a few first lines and the place of one stretch of the text, as most of them allow."""
    text, main = page.text, page.main_text
    if text and main and "\0" not in text:  # substr() stops at a NUL
        rest = main
        for _ in range(_MOST_FIRST_LINES):
            if rest and (start := text.find(rest)) >= 0:
                return {"main_text": main.removesuffix(rest), "main_start": start + 1, "main_length": len(rest)}
            rest = rest.partition("\n")[2]
    return {"main_start": None, "main_length": None}


def _sections_json(sections: tuple[Section, ...]) -> str | None:
    """Encode the sections without their headings' words, which are lines of the main text."""
    parts = [(section.line, section.level, section.anchor) for section in sections]
    return json.dumps(parts, ensure_ascii=False, separators=(",", ":")) if parts else None
