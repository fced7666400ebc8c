"""What the last crawl found changed, and what `forget` and `refetch` have changed since."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sitecrawler.queries import overview
from sitecrawler.queries.changes import Change, changes
from sitecrawler.queries.positions import last_run_id
from sitecrawler.report.words import CHANGES
from sitecrawler.store.database import Database

MAX_CHANGES = 100_000
# A diff takes time to make and room in the file. The lengths are in characters.
MAX_DIFFS, LONGEST_DIFF, ROOM_FOR_DIFFS = 1_000, 20_000, 4_000_000


class Changes:
    def __init__(self, db: Database, crawl: int) -> None:
        self.is_first_crawl = not overview.has_history(db, crawl)
        self.follows_unfinished_crawl = not self.is_first_crawl and overview.follows_unfinished_crawl(db, crawl)
        self.first_run, self.last_run = crawl + self.is_first_crawl, last_run_id(db)
        order = list(CHANGES)
        self._all = sorted(self._read(db, with_diff=False), key=lambda one: order.index(_kind(one)))
        self._edited = sum(map(_has_new_text, self._all))
        self._diffs = self._first_diffs(db) if self._edited else {}

    def _read(self, db: Database, with_diff: bool) -> Iterator[Change]:
        if self.first_run > self.last_run:
            return iter(())
        since = max(self.first_run - 1, db.meta("pruned_run") or 0)
        return changes(db, None if self.first_run == self.last_run else since, with_diff)

    def _first_diffs(self, db: Database) -> dict[tuple[int, str], str | None]:
        diffs: dict[tuple[int, str], str | None] = {}
        room = ROOM_FOR_DIFFS
        for one in filter(_has_new_text, self._read(db, with_diff=True)):
            diffs[one.run, one.url] = one.diff
            room -= min(len(one.diff or ""), LONGEST_DIFF)
            if room <= 0 or len(diffs) == MAX_DIFFS:
                break
        return diffs

    @property
    def counts(self) -> Counter[str]:
        return Counter(map(_kind, self._all))

    @property
    def left_out(self) -> list[str]:
        notes = []
        if len(self._all) > MAX_CHANGES:
            notes.append(f"Only the first {MAX_CHANGES:,} of the {len(self._all):,} changes are listed.")
        if self._edited > len(self._diffs):
            notes.append(f"Only {len(self._diffs):,} of the {self._edited:,} changed texts come with their diff.")
        return notes

    def packed(self) -> list[tuple[Any, ...]]:
        """data.js unpacks this."""
        return [
            (_kind(one), one.url, one.title, one.run, one.moved_to, *self._how(one)) for one in self._all[:MAX_CHANGES]
        ]

    def _how(self, one: Change) -> tuple[str | None, ...]:
        """For a changed page: its parts that differ, the diff, and a remark on what that lacks."""
        if one.change != "changed":
            return ()
        if not _has_new_text(one):
            return (
                one.what,
                None,
                "Its headers have changed."
                if one.what == "file"
                else "The main text is the same."
                if one.what
                else "How it changed was not recorded.",
            )
        if (one.run, one.url) not in self._diffs:
            return one.what, None, "This diff is left out. The command sitecrawler changes --diff gives it."
        if (diff := self._diffs[one.run, one.url]) is None:
            return one.what, None, "The earlier text is not kept."
        remark = "This diff is cut short. The command sitecrawler changes --diff gives all of it."
        return one.what, diff[:LONGEST_DIFF], remark if len(diff) > LONGEST_DIFF else None


def _kind(one: Change) -> str:
    return one.what if one.change == "removed" and one.what else one.change


def _has_new_text(one: Change) -> bool:
    return one.change == "changed" and "text" in (one.what or "").split(",")
