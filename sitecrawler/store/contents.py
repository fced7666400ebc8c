"""The last good copy of each indexable page, and the log of what changed."""

import json
from hashlib import sha1

from sitecrawler.items import Document, Rendering, Weight
from sitecrawler.policy.directives import Directives
from sitecrawler.store.context import Context
from sitecrawler.store.rows import Row


def text_digest(document: Document) -> bytes:
    return sha1(f"{document.title}\n{document.text}".encode(), usedforsecurity=False).digest()[:12]


class Contents:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._db = context.db
        self.revision: int = context.db.meta("revision")  # lets the search index catch up

    def keep(self, row: Row, document: Document, of_text: bytes, targets: list[int], directives: Directives) -> bool:
        """Store a page. True if its title, text or links differ from the copy that we had."""
        run = self._context.run
        digest = sha1(of_text + repr(sorted(targets)).encode(), usedforsecurity=False).digest()[:12]
        canonical = document.canonical and self._context.normalizer.address(document.canonical).url
        text = None if directives.noarchive else document.text
        facts = directives.expires_at, document.title, document.description, document.lang, canonical
        had, row.digest = row.digest, digest
        if had is None:
            self._db.execute(
                "INSERT INTO contents VALUES (?1, ?2, ?3, ?3, ?3, ?4, NULL, ?5, ?6, ?7, ?8, ?9, ?10)",
                (row.id, self._next_revision(), run, of_text, *facts, text),
            )
        elif (*facts, of_text, text is None) != self._stored(row.id):
            self._db.execute(
                "UPDATE contents SET revision = ?2,"
                " text_run = CASE WHEN text_digest = ?4 THEN text_run ELSE ?3 END,"
                " previous_text_digest = CASE WHEN text_digest = ?4 THEN previous_text_digest ELSE text_digest END,"
                " canonical_run = CASE WHEN canonical IS ?9 THEN canonical_run ELSE ?3 END, text_digest = ?4,"
                " expires_at = ?5, title = ?6, description = ?7, lang = ?8, canonical = ?9, text = ?10 WHERE id = ?1",
                (row.id, self._next_revision(), run, of_text, *facts, text),
            )
        if had != digest:
            self._log(row, "added" if had is None else "changed")
        return had not in (None, digest)

    def _stored(self, id: int) -> object:
        return self._db.execute(
            "SELECT expires_at, title, description, lang, canonical, text_digest, text IS NULL"
            " FROM contents WHERE id = ?",
            (id,),
        ).fetchone()

    def copy_of(self, id: int) -> dict[str, str | None]:
        found = self._db.records("SELECT title, description, lang, canonical, text FROM contents WHERE id = ?", id)
        return found[0] if found else {}

    def drop_text(self, row: Row) -> None:
        self._db.execute("UPDATE contents SET text = NULL, revision = ? WHERE id = ?", (self._next_revision(), row.id))
        self.drop_anchors(row)

    def drop_anchors(self, row: Row) -> None:
        self._db.execute("UPDATE edges SET anchor = NULL WHERE source = ?", (row.id,))

    def remove(self, row: Row, change: str = "removed") -> None:
        row.etag = row.last_modified = None  # a 304 would leave us with nothing
        if row.digest is not None:
            row.digest = None
            self._db.execute("DELETE FROM contents WHERE id = ?", (row.id,))
            self._next_revision()
            self._log(row, change)

    def hide(self, row: Row) -> None:
        """It has turned noindex without a new body."""
        row.noindex = True
        self.remove(row)
        self.drop_anchors(row)

    def remove_expired(self) -> None:
        for id in self._db.column("SELECT id FROM contents WHERE expires_at <= ?", self._context.now):
            row = self._context.rows.get(id)
            self.hide(row)
            self._context.rows.save(row)

    def note_weight(self, row: Row, weight: Weight | None) -> None:
        if weight:
            self._db.execute(
                "INSERT INTO weights VALUES (?1, ?2, ?3, ?4, ?5)"
                " ON CONFLICT (id) DO UPDATE SET inline_script = ?3, inline_style = ?4, offsets = ?5",
                (row.id, self._context.run, weight.inline_script, weight.inline_style, json.dumps(weight.offsets)),
            )
        elif row.good_at:
            self._db.execute("DELETE FROM weights WHERE id = ?", (row.id,))

    def note_rendering(self, row: Row, rendering: Rendering | None) -> None:
        if rendering:
            finding = {part: value for part, value in rendering._asdict().items() if value}
            before = json.loads(self._db.value("SELECT first_runs FROM renderings WHERE id = ?", row.id) or "{}")
            first_runs = {part: before.get(part, self._context.run) for part in finding}
            self._db.execute(
                "INSERT OR REPLACE INTO renderings VALUES (?, ?, ?)",
                (row.id, json.dumps(finding), json.dumps(first_runs)),
            )
        elif row.good_at:
            self._db.execute("DELETE FROM renderings WHERE id = ?", (row.id,))

    def _next_revision(self) -> int:
        self.revision += 1
        return self.revision

    def _log(self, row: Row, change: str) -> None:
        context = self._context
        row.changed_at = context.now
        context.tally[f"change/{change}"] += 1
        # A page that is added and changes within one run is simply added.
        verb = "IGNORE" if change == "changed" else "REPLACE"
        self._db.execute(
            f"INSERT OR {verb} INTO change_log VALUES (?, ?, ?, ?)", (context.run, row.id, change, context.now)
        )
