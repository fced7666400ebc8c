"""What the audit needs from each page's markup, with the run since which each part has held."""

import json
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from sitecrawler.codes import BEFORE_THE_UPGRADE, REMARKS
from sitecrawler.extract import fragments
from sitecrawler.extract.values import Flaw, Markup
from sitecrawler.frontier.rows import Row
from sitecrawler.items import Visit
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog

_SHOWN_BY_A_PART = ("mixed_content", "missing_alt", "hreflang")  # the rest of the page can't take these back
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class _Stored(NamedTuple):
    """A row of `markups`. See store/migrations/002_content.sql."""

    first_run: int
    anchors: bytes | None = None
    lost_anchors: bytes | None = None
    anchors_run: int = 0
    fragments: bytes | None = None
    alternates: str | None = None
    alternates_run: int = 0
    flaws: str | None = None


_COLUMNS = ", ".join(_Stored._fields)
_WRITE = f"INSERT OR REPLACE INTO markups (id, {_COLUMNS}) VALUES (?{', ?' * len(_Stored._fields)})"


@dataclass
class Markups:
    db: Database
    run: RunLog

    def run_of_new_facts(self, row: Row) -> int:
        """What an earlier release did not look for may have been there all along."""
        if not self.run.follows_format_1:
            return self.run.id
        is_unread = self.db.value("SELECT flaws IS NULL AND first_run = 0 FROM markups WHERE id = ?", row.id)
        return BEFORE_THE_UPGRADE if is_unread else self.run.id

    def save(self, row: Row, visit: Visit, id_of: Callable[[str], int | None]) -> None:
        """`id_of` gives the row that a link leads to."""
        markup = visit.document and visit.document.markup
        if markup is None:
            if row.good_at:
                self.clear(row)
            return
        if visit.truncated or row.reason in REMARKS:
            flaws = tuple(flaw for flaw in markup.flaws if flaw.code in _SHOWN_BY_A_PART)
            markup = markup._replace(anchors=None, alternates=None, flaws=flaws)
        run = self.run_of_new_facts(row)
        found = row.good_at and self.db.execute(f"SELECT {_COLUMNS} FROM markups WHERE id = ?", (row.id,)).fetchone()
        old = _Stored(*found) if found else _Stored(run)
        new = old._replace(
            anchors=markup.anchors,
            fragments=_dated_fragments(markup, id_of, old.fragments, run),
            flaws=_dated_flaws(markup.flaws, old.flaws, run),
            **_lost_anchors(old, markup.anchors, run),
            **_dated_alternates(old, markup, visit, run),
        )
        if new != old:
            self.db.execute(_WRITE, (row.id, *new))

    def save_without_facts(self, row: Row) -> None:
        """For a stylesheet that has been read, and a redirect that puts its own fragment in place of a link's."""
        self.db.execute(_WRITE, (row.id, *_Stored(self.run.id, flaws="[]")))

    def mark_unread(self, ids: Iterable[int]) -> None:
        """For assets that predate the upgrade: so does what they import."""
        self.db.executemany("INSERT OR IGNORE INTO markups (id, first_run) VALUES (?, 0)", zip(ids))

    def clear(self, row: Row) -> None:
        self.db.execute("DELETE FROM markups WHERE id = ?", (row.id,))


def _dated_fragments(
    markup: Markup, id_of: Callable[[str], int | None], stored: bytes | None, run: int
) -> bytes | None:
    before = json.loads(zlib.decompress(stored)) if stored else {}
    now: dict[str, dict[str, int]] = {}
    for url, names in markup.fragments.items():
        if id := id_of(url):
            runs = before.get(str(id), {})
            now.setdefault(str(id), {}).update({name: runs.get(name, run) for name in names})
    return zlib.compress(_encode(now).encode(), 1) if now else None


def _dated_flaws(flaws: tuple[Flaw, ...], stored: str | None, run: int) -> str:
    runs = {(code, target): since for code, target, *_, since in json.loads(stored)} if stored else {}
    return _encode([(*flaw, runs.get(flaw[:2], run)) for flaw in {flaw[:2]: flaw for flaw in flaws}.values()])


def _lost_anchors(old: _Stored, anchors: bytes | None, run: int) -> dict[str, Any]:
    if not old.anchors or anchors is None or anchors == old.anchors:
        return {}
    lost = fragments.unpack(old.anchors) - fragments.unpack(anchors)
    return {"lost_anchors": fragments.pack(lost), "anchors_run": run} if lost else {}


def _dated_alternates(old: _Stored, markup: Markup, visit: Visit, run: int) -> dict[str, Any]:
    if markup.alternates is None:
        return {"alternates": None}
    if not markup.alternates and old.alternates in (None, "{}"):
        return {"alternates": "{}"}
    before, addresses = json.loads(old.alternates or "{}"), visit.addresses or {}
    now = {addresses[url].url: before.get(addresses[url].url, run) for url in markup.alternates}
    return {"alternates": _encode(now), "alternates_run": run if before.keys() - now.keys() else old.alternates_run}
