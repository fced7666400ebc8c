"""What the last crawl found changed, and what `forget` and `refetch` have changed since."""

from collections import Counter
from typing import Any, NamedTuple

from sitecrawler.queries import overview
from sitecrawler.queries.changes import Change, changes
from sitecrawler.queries.positions import last_run_id
from sitecrawler.report.words import CHANGES
from sitecrawler.store.database import Database
from sitecrawler.watch.digest import digest
from sitecrawler.watch.words import Piece, lines_of

MAX_CHANGES = 100_000
# Marking a diff takes time, and it takes room in the file. The lengths are in characters.
MAX_DIFFS, LONGEST_DIFF, ROOM_FOR_DIFFS = 1_000, 20_000, 4_000_000


class _Diff(NamedTuple):
    lines: list[tuple[str, list[Piece]]]  # each with its sign
    size: int
    is_cut: bool


class Changes:
    """The report's changes, grouped as `sitecrawler changes` groups them."""

    def __init__(self, db: Database, crawl: int) -> None:
        self.is_first_crawl = not overview.has_history(db, crawl)
        self.follows_unfinished_crawl = not self.is_first_crawl and overview.follows_unfinished_crawl(db, crawl)
        self.first_run, self.last_run = crawl + self.is_first_crawl, last_run_id(db)
        found, order = self._read(db), list(CHANGES)
        entries = sorted(digest(db, found).entries, key=lambda entry: order.index(_kind(entry.change)))
        # Each with the place of the first that had the same edit. Those come first, so that a cut spares them.
        self._all: list[tuple[Change, int | None]] = [(entry.change, place) for place, entry in enumerate(entries)]
        self._all += [(one, place) for place, entry in enumerate(entries) for one in entry.same]
        self.counts = Counter(_kind(one) for one, _ in self._all)
        shown = {id(one) for one, _ in self._all}
        self._all += [(one, None) for one in found if id(one) not in shown]
        self.total, self.repeats = len(found), len(found) - len(shown)
        self._diffs = self._first_diffs()

    def _read(self, db: Database) -> list[Change]:
        if self.first_run > self.last_run:
            return []
        since = max(self.first_run - 1, db.meta("pruned_run") or 0)
        return list(changes(db, None if self.first_run == self.last_run else since, with_diff=True))

    def _first_diffs(self) -> dict[int, _Diff]:
        diffs: dict[int, _Diff] = {}
        room = ROOM_FOR_DIFFS
        for place, (one, _) in enumerate(self._all[:MAX_CHANGES]):
            if room <= 0 or len(diffs) == MAX_DIFFS:
                break
            if _has_diff(one):
                diffs[place] = _diff_of(one)
                room -= diffs[place].size
        return diffs

    @property
    def left_out(self) -> list[str]:
        notes = []
        if self.total > MAX_CHANGES:
            notes.append(f"Only the first {MAX_CHANGES:,} of the {self.total:,} changes are listed.")
        edits = [place for place, (one, first) in enumerate(self._all) if first == place and _has_diff(one)]
        if (kept := sum(place in self._diffs for place in edits)) < len(edits):
            notes.append(f"Only {kept:,} of the {len(edits):,} edits come with their diff.")
        return notes

    def packed(self) -> list[tuple[Any, ...]]:
        """Return the rows that data.js unpacks."""
        return [
            (_kind(one), one.url, one.title, one.run, one.moved_to, first, *self._how(one, place, first))
            for place, (one, first) in enumerate(self._all[:MAX_CHANGES])
        ]

    def _how(self, one: Change, place: int, first: int | None) -> tuple[Any, ...]:
        """Return a changed page's parts that differ, its diff, and a remark on what that lacks."""
        if one.change != "changed":
            return ()
        diff, remark = self._diffs.get(place), None
        shown = diff or (None if first is None else self._diffs.get(first))
        if _has_diff(one) and not shown:
            remark = "This diff is left out. The command sitecrawler changes --diff gives it."
        elif shown and shown.is_cut:
            remark = "This diff is cut short. The command sitecrawler changes --diff gives all of it."
        elif "text" in (one.what or "").split(",") and not one.diff:
            remark = "The earlier text is not kept."
        elif not _has_diff(one):
            remark = "Its headers have changed." if one.what == "file" else "How it changed was not recorded."
        return one.what, diff and diff.lines, remark


def _kind(one: Change) -> str:
    return one.what if one.change == "removed" and one.what else one.change


def _has_diff(one: Change) -> bool:
    return bool(one.diff or one.edits)


def _diff_of(change: Change) -> _Diff:
    lines: list[tuple[str, list[Piece]]] = []
    room, is_in_text = LONGEST_DIFF, False
    for sign, pieces in lines_of(change):
        if sign == "@":
            name = pieces[0][0].strip("@ ")  # of a field, or else a position in the main text
            pieces = [(name.capitalize() if name.isalpha() else "⋯" if is_in_text else "Main text", False)]
            is_in_text = not name.isalpha()
        lines.append((sign, []))
        for text, is_changed in pieces:
            lines[-1][1].append((text[:room], is_changed and len(pieces) > 1))  # a whole line needs no mark
            room -= len(text) + 1
            if room < 0:
                return _Diff(lines, LONGEST_DIFF, is_cut=True)
    return _Diff(lines, LONGEST_DIFF - room, is_cut=False)
