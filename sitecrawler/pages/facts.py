"""What the audit needs to know of how each page is built, with the run since which each fact has held."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sitecrawler.codes import REMARKS
from sitecrawler.extract import fragments
from sitecrawler.extract.values import NOINDEX_FOR_GOOGLEBOT, Flaw, Markup, Weight
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row
from sitecrawler.store.runs import RunLog
from sitecrawler.visits import Rendering, Visit

SLOW_PAGE_SECONDS = 1.0  # to the first byte; the audit reports such a page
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
class Facts:
    """Writes the tables `markups`, `weights` and `renderings`."""

    db: Database
    run: RunLog

    def save_markup(self, row: Row, visit: Visit, fragment_targets: Mapping[str, int]) -> None:
        markup = visit.document and visit.document.markup
        if markup is None:
            if row.good_at:
                self.clear(row)
            return
        if visit.truncated or row.reason in REMARKS:
            flaws = tuple(flaw for flaw in markup.flaws if flaw.code in _SHOWN_BY_A_PART)
            markup = markup._replace(anchors=None, alternates=None, flaws=flaws)
        if visit.directives.noindex_for_googlebot:
            markup = markup._replace(flaws=(*markup.flaws, Flaw(NOINDEX_FOR_GOOGLEBOT)))
        run = self.run.id
        found = row.good_at and self.db.execute(f"SELECT {_COLUMNS} FROM markups WHERE id = ?", (row.id,)).fetchone()
        old = _Stored(*found) if found else _Stored(run)
        new = old._replace(
            anchors=markup.anchors,
            fragments=_dated_fragments(markup, fragment_targets, old.fragments, run),
            flaws=_dated_flaws(markup.flaws, old.flaws, run),
            **_lost_anchors(old, markup.anchors, run),
            **_dated_alternates(old, markup, visit, run),
        )
        if new != old:
            self.db.execute(_WRITE, (row.id, *new))

    def mark_as_read(self, row: Row) -> None:
        """Note a stylesheet that has been read, or a redirect that puts its own fragment in place of a link's."""
        self.db.execute(_WRITE, (row.id, *_Stored(self.run.id, flaws="[]")))

    def clear(self, row: Row) -> None:
        self.db.execute("DELETE FROM markups WHERE id = ?", (row.id,))

    def save_measurements(self, row: Row, visit: Visit) -> None:
        self._save_weight(row, visit.document and visit.document.weight)
        self._save_rendering(row, visit.rendering)
        if visit.latency is not None:
            row.seconds = visit.latency
            row.slow_run = (row.slow_run or self.run.id) if visit.latency >= SLOW_PAGE_SECONDS else None

    def _save_weight(self, row: Row, weight: Weight | None) -> None:
        if weight:
            self.db.execute(
                "INSERT INTO weights (id, first_run, inline_script, inline_style, offsets) VALUES (?1, ?2, ?3, ?4, ?5)"
                " ON CONFLICT (id) DO UPDATE SET inline_script = ?3, inline_style = ?4, offsets = ?5",
                (row.id, self.run.id, weight.inline_script, weight.inline_style, json.dumps(weight.offsets)),
            )
        elif row.good_at:
            self.db.execute("DELETE FROM weights WHERE id = ?", (row.id,))

    def _save_rendering(self, row: Row, rendering: Rendering | None) -> None:
        if rendering:
            finding = {part: value for part, value in rendering._asdict().items() if value}
            before = json.loads(self.db.value("SELECT first_runs FROM renderings WHERE id = ?", row.id) or "{}")
            first_runs = {part: before.get(part, self.run.id) for part in finding}
            self.db.execute(
                "INSERT OR REPLACE INTO renderings (id, finding, first_runs) VALUES (?, ?, ?)",
                (row.id, json.dumps(finding), json.dumps(first_runs)),
            )
        elif row.good_at:
            self.db.execute("DELETE FROM renderings WHERE id = ?", (row.id,))


def _dated_fragments(markup: Markup, targets: Mapping[str, int], stored: bytes | None, run: int) -> bytes | None:
    before = json.loads(zlib.decompress(stored)) if stored else {}
    now: dict[str, dict[str, int]] = {}
    for url, names in markup.fragments.items():
        if id := targets.get(url):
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
