"""The watcher of one host. It tells an outage from a page's own change, and a ban from a closed corner.

Bad answers wait in a streak until a good one ends it. When a streak grows long, or held answers are to be judged, the
watcher holds a trial: it has a few witnesses asked for, one at a time, ahead of all else and outside the budget.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sitecrawler.health.doubts import PATIENCE, Doubts
from sitecrawler.health.symptoms import Form, Symptom
from sitecrawler.health.witnesses import Witnesses
from sitecrawler.store.rows import Row

_ERRORS_BEFORE_TRIAL = 20  # in a row. A page that used to work then tells a ban or a dead host from bad URLs
_DOUBTS_BEFORE_TRIAL = 5  # doubled each time that the site proves to work
_WITNESSES_ACROSS = 6
_MOST_SYMPTOMS = 2  # of one outage, as when the home page is a notice and the rest are missing
_PAGES_OF_A_SITE = 4  # fewer beside a working home page are only a part of it
_ANSWERS_TO_COMPARE = 100  # that a held answer waits for, unless the host has no more to give
_ANSWERS_TO_COMPARE_AGAIN = 10  # if an earlier run has held it too, and ended first
_MOST_WITH_NEIGHBOURS = 10  # of one trial's held answers. Among more, an outage would have shown twice
_FEW_DOUBTS = 3  # each of so few has more of its neighbours asked


class Bad(NamedTuple):
    """A bad answer."""

    row: Row
    symptom: Symptom
    at: float  # when it was asked for
    was: object  # what the page held. Pages that were alike may well change alike


@dataclass
class Watch:
    """Keeps one host's bad answers, and holds the trials that decide what they mean."""

    doubts: Doubts
    witnesses: Witnesses
    on_outage: Callable[[Symptom], None]  # of the whole host

    worked: bool = False  # some page has, in this run
    is_stopped: bool = False
    trouble: str | None = None  # why some or all of the host is left for a later run
    closed_origins: set[str] = field(default_factory=set)  # whose robots.txt can't be read
    denied: set[int] = field(default_factory=set)  # the stored pages that were refused
    warned_of: set[int | None] = field(default_factory=set)  # statuses

    _streak: list[Bad] = field(default_factory=list)
    _held: dict[int, Bad] = field(default_factory=dict)  # those that await their trial
    _held_at: dict[int, float] = field(default_factory=dict)  # of all in this run
    _cleared: dict[int, list[bytes]] = field(default_factory=dict)  # the symptoms that trials have let pass
    _answers_left: int = 0  # until the held ones have their trial
    _false_alarms: int = 0
    _last_good: Row | None = None  # other than a seed
    _good_seed: Row | None = None
    _trial: Iterator[Row] | None = None
    _witness: Row | None = None

    def has_cleared(self, row: Row, symptom: Symptom) -> bool:
        """Whether a trial has found this answer to be the page's own. Some pages differ on every visit."""
        keys = self._cleared.get(row.id, ())
        return symptom.key in keys or (len(keys) > 1 and not self.doubts.is_held_elsewhere(row, symptom))

    def is_the_wall(self, row: Row) -> bool:
        """Whether held answers redirect to this page. A login page works during an outage too."""
        place = row.url.partition("?")[0]
        return any((bad.symptom.place or "").rstrip("/") == place for bad in self._streak)

    def note_held(self, bad: Bad, is_seed: bool, is_again: bool) -> None:
        """Take in an answer that is not believed yet."""
        self._streak.append(bad)
        self._held_at[bad.row.id] = bad.at
        wait = _ANSWERS_TO_COMPARE_AGAIN if is_again else _ANSWERS_TO_COMPARE
        if self._may_be_believed(bad.row):
            self._answers_left = min(self._answers_left, wait) if self._held else wait
            self._held[bad.row.id] = bad
        if is_seed or len(self._streak) >= _DOUBTS_BEFORE_TRIAL * 2**self._false_alarms:
            self._trial = self._trial or self._try_the_host()

    def note_error(self, bad: Bad) -> None:
        self._streak.append(bad)
        if len(self._streak) >= _ERRORS_BEFORE_TRIAL:
            self._trial = self._trial or self._try_the_host()

    def note_other(self, row: Row, at: float, is_proof: bool) -> None:
        """Take in any other answer, which ends the errors. A stored page that is intact ends earlier doubts too."""
        self._held.pop(row.id, None)
        self._streak = [bad for bad in self._streak if not bad.symptom.is_error]
        if is_proof and row.depth == 0:  # a home page may come from a cache, but then the site is not missing
            self._good_seed = row
            self._streak = [bad for bad in self._streak if bad.symptom.form != Form.MISSING or bad.at > at]
        elif is_proof:
            self._last_good = row
            self._streak = [bad for bad in self._streak if bad.at > at]

    def has_heard(self, row: Row) -> None:
        """Go on from any visit, once it has been taken in."""
        self._answers_left -= 1
        if row is self._witness:
            self._witness = None
        if self._held and self._answers_left <= 0:
            self.judge_held(is_last=False)

    @property
    def has_doubts(self) -> bool:
        """Whether any held answer still awaits a trial."""
        return not self.is_stopped and (bool(self._held) or not all(bad.symptom.is_error for bad in self._streak))

    @property
    def is_in_trial(self) -> bool:
        return self._trial is not None

    def judge_held(self, is_last: bool) -> None:
        """Begin the trial of the held answers. After the last, what its witnesses have shown waits for the next run."""
        if self.has_doubts:
            self._trial = self._trial or self._try_held(is_last)

    def witness(self) -> Row | None:
        """Return the page that the trial asks for now, or None once it is over."""
        if self._trial and self._witness is None:
            self._witness = next(self._trial, None)
            if self._witness is None:
                self._trial = None
        return self._witness

    def _may_be_believed(self, row: Row, is_suspect: bool = False) -> bool:
        doubt = self.doubts.of(row.id)
        return doubt is not None and (
            not (doubt.is_outage or is_suspect) or self.doubts.db.now - doubt.since >= PATIENCE
        )

    def _try_held(self, is_last: bool) -> Iterator[Row]:
        """Hear the neighbours, then the site, and then each page that nothing speaks against once more."""
        held = list(self._held.values())
        for bad in held[:_MOST_WITH_NEIGHBOURS]:
            yield from self._neighbours(bad, each_way=2 if len(held) <= _FEW_DOUBTS else 1)
            if len(self._streak) >= _DOUBTS_BEFORE_TRIAL * 2**self._false_alarms:
                yield from self._try_the_host()
        yield from self._try_the_host()
        for bad in held:
            is_suspect = is_last and bad.symptom.sounds_like_trouble  # the pages that were left out may show it too
            if self._held.pop(bad.row.id, None) and self._may_be_believed(bad.row, is_suspect) and not self.is_stopped:
                self._cleared.setdefault(bad.row.id, []).append(bad.symptom.key)
                yield bad.row
        if is_last:
            self._held.clear()
            self._streak.clear()

    def _neighbours(self, bad: Bad, each_way: int) -> Iterator[Row]:
        for row in self.witnesses.beside(bad.row, each_way) if bad.symptom.form != Form.MISSING else ():
            doubt, asked_at = self.doubts.of(bad.row.id), self._held_at.get(row.id) or row.fetched_at or 0
            if doubt and not doubt.is_outage and not self.is_stopped and row.id not in self._held and asked_at < bad.at:
                yield row

    def _try_the_host(self) -> Iterator[Row]:
        """Ask for pages until one ends the streak. If none does, and the answers agree, the whole host is out."""
        if not self._streak or self.is_stopped:
            return
        for row in self._across_the_host(self._streak[0].row.site):
            yield row
            if not self._streak:
                break
        if self._is_all_out():
            self.on_outage(self._streak[-1].symptom)
        self._streak.clear()
        self._false_alarms += 1

    def _across_the_host(self, site: int) -> Iterator[Row]:
        """Yield a page that has worked, which is enough after errors, and then some from all over the site."""
        forms = {bad.symptom.form for bad in self._streak}
        asked = {bad.row.id for bad in self._streak}
        if forms <= {Form.REFUSAL, Form.FAULT}:
            yield from filter(None, [self._good_seed or self._last_good or self.witnesses.top(site)])
            return
        first = self._good_seed or self.witnesses.top(site) if forms == {Form.MISSING} else self._last_good
        if first and first.id not in asked:
            asked.add(first.id)
            yield first
        for number in range(_WITNESSES_ACROSS):
            if row := self.witnesses.across(site, (number + 0.5) / _WITNESSES_ACROSS, asked):
                asked.add(row.id)
                yield row

    def _is_all_out(self) -> bool:
        streak = self._streak
        if all(bad.symptom.is_error for bad in streak):
            return len(streak) >= _ERRORS_BEFORE_TRIAL
        symptoms, pages = {bad.symptom.key for bad in streak}, {bad.was for bad in streak}
        has_good_seed = self._good_seed is not None and all(bad.row is not self._good_seed for bad in streak)
        least = _PAGES_OF_A_SITE if has_good_seed else len(symptoms) + 1
        return len(symptoms) <= _MOST_SYMPTOMS and len(pages) >= least
