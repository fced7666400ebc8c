"""Watches for a bad day: maintenance, a login wall, a bot challenge, or nothing but errors.

An alarming answer is stored like any other, but can be taken back until a sound one shows that the site works.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sitecrawler.codes import (
    GONE_STATUSES,
    MAX_REDIRECTS,
    NO_PAGE_STATUSES,
    SITEMAP_KINDS,
    Kind,
    Priority,
    Reason,
    State,
    Wait,
)
from sitecrawler.health import alarms
from sitecrawler.health.alarms import LEAST_PAGES, Alarm, Streak
from sitecrawler.health.undo import Undo
from sitecrawler.pages.contents import Contents
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.visits import Visit

Waits = dict[int, Wait]  # by row
_STORED = "FROM resources WHERE site = ? AND is_stored AND ready_at IS NOT NULL AND priority != ?"


class Suspicion(NamedTuple):
    """What an answer says about its site, before it is stored."""

    is_alarming: bool = False
    believed: Mapping[int, Wait] = {}  # the earlier answers that it clears, with their waits


@dataclass
class _Doubt:
    undo: Undo
    doubted: list[int]  # the rows that only an earlier bad day named, which this one may name again
    streak: Streak = field(default_factory=Streak)
    waits: Waits = field(default_factory=dict)  # of the alarming pages, should they be believed
    control: int | None = None  # the row that is being asked
    new_pages: int = 0


@dataclass
class BadDays:
    """Keeps one doubt for each site whose latest answers are alarming, until other pages settle it."""

    db: Database
    run: RunLog
    rows: Rows
    contents: Contents
    believes: bool
    may_ask_others: bool  # a refetch asks for no other page, so only a seed can tell
    #: The sites that are having a bad day, with what they answer.
    stopped: dict[int, str] = field(default_factory=dict)
    _doubts: dict[int, _Doubt] = field(default_factory=dict)
    _worked: dict[int, int] = field(default_factory=dict)  # by site, the first page that did in this run
    _false_alarms: Counter[int] = field(default_factory=Counter)

    def examine(self, row: Row, visit: Visit) -> Suspicion:
        """Judge a final answer before it is stored, and save what it would replace if that may have to come back."""
        if row.kind != Kind.PAGE:
            is_lost = row.kind in SITEMAP_KINDS and not visit.sitemap and visit.status != 304
            if is_lost and (row.state == State.OK or row.site in self._doubts):
                self._doubt_on(row.site).undo.save(row.id)
            return Suspicion()
        shown = self._shown_at(row)
        alarm = self._alarm(row, shown, visit) if shown else None
        doubt = self._doubts.get(row.site)
        if shown is None or alarm is None:
            return Suspicion(believed=self._believe(row.site) if self._clears(row, visit, doubt) else {})
        believed = self._believe(row.site) if doubt and not doubt.streak.admits(alarm) else {}
        doubt = self._doubt_on(row.site)
        doubt.undo.save(row.id)
        if (address := visit.redirect_address) and (target := self.rows.find(address.url)):
            doubt.undo.save(target.id)
        doubt.streak.alarms.append(alarm)
        doubt.streak.were.add(row.digest or row.id)
        doubt.streak.is_urgent |= row.depth == 0 and row.site not in self._worked and self._is_stark(shown, visit)
        return Suspicion(True, believed)

    def _shown_at(self, row: Row) -> Row | None:
        """Find the stored page that this URL used to show. A seed may redirect to its home page, as / does to /en/."""
        for _ in range(MAX_REDIRECTS if row.depth == 0 else 0):
            target = self.rows.find(row.redirect_to) if row.redirect_to and not row.is_stored else None
            if target is None or target.site != row.site:
                break
            row = target
        return row if row.is_stored else None

    def _doubt_on(self, site: int) -> _Doubt:
        if site not in self._doubts:
            sql = "SELECT id FROM resources INDEXED BY unlinked WHERE unlinked_run IS NOT NULL AND reason = ?"
            doubted = [id for (id,) in self.rows.query(sql, Reason.DOUBTED)]
            self._doubts[site] = _Doubt(Undo(self.db, self.run, self.rows, self.contents, site), doubted)
        return self._doubts[site]

    def _alarm(self, row: Row, shown: Row, visit: Visit) -> Alarm | None:
        if self.believes or visit.status is None or visit.error:
            return None
        if visit.redirect_address and visit.redirect_address.url in (row.redirect_to, shown.url):
            return None
        if visit.redirect and visit.redirect.target:
            return alarms.moved(row.url, visit.status, visit.redirect.target)
        if visit.status in GONE_STATUSES:
            return alarms.missing(visit.status)
        if visit.status in NO_PAGE_STATUSES:
            return alarms.no_page(visit.status)
        if visit.status != 200 or visit.fetch.error:
            return None
        stored, page = self.contents.get(shown.id), visit.document and visit.document.page
        title, text = (page.title, page.main_text or "") if page else (None, "")
        before = stored.judged_text
        is_alarming = alarms.is_replaced(before, text) if before else title != stored.title
        return alarms.replaced(row.url, title, text) if is_alarming else None

    def _is_stark(self, seed: Row, visit: Visit) -> bool:
        """Whether a seed has lost its title or its links. A front page may hold none of yesterday's text."""
        document = visit.document
        return not (document and document.links and document.page.title == self.contents.get(seed.id).title)

    def _clears(self, row: Row, visit: Visit, doubt: _Doubt | None) -> bool:
        """Count an answer that is not alarming, and return whether it ends the doubt on its site."""
        is_sound = visit.fetch.is_success
        if is_sound and row.is_stored:
            self._worked.setdefault(row.site, row.id)
            return doubt is not None and not self._is_the_wall(row, doubt)
        if doubt is None and not self._is_ahead_of_any_proof(row):
            return False
        doubt = self._doubt_on(row.site)
        doubt.new_pages += is_sound
        doubt.undo.save(row.id)
        return doubt.new_pages > alarms.MOST_NEW_PAGES

    def _is_ahead_of_any_proof(self, row: Row) -> bool:
        """Whether it is a retry or a redirect that the last run left over, and is answered before the seed."""
        return self.run.id > 1 and row.site not in self._worked and row.priority in (Priority.FIRST, Priority.RETRY)

    def _is_the_wall(self, row: Row, doubt: _Doubt) -> bool:
        """Whether the alarming pages redirect to this one. A stored login page works on a bad day too."""
        return any(alarm.kind.rstrip("/") == row.url.partition("?")[0] for alarm in doubt.streak.alarms)

    def holds(self, row: Row, wait: Wait, suspicion: Suspicion) -> bool:
        """Whether a stored answer is in doubt, so that the next run must ask again, however this one ends."""
        doubt = self._doubts.get(row.site)
        if doubt is None:
            return False
        if suspicion.is_alarming or (doubt.streak.alarms and row.id in doubt.undo.ids and wait is Wait.REVISIT):
            doubt.waits[row.id] = wait
            return True
        return False

    def test(self, row: Row) -> Row | None:
        """Return a page to ask for at once, if the doubt needs one. If it is proven, take the answers back."""
        doubt = self._doubts.get(row.site)
        if doubt and doubt.control in (None, row.id) and doubt.streak.wants_controls(self._false_alarms[row.site]):
            doubt.control = self._choose_a_control(row.site, doubt) if self.may_ask_others else None
            if doubt.control is not None:
                return self.rows.get(doubt.control)
            if doubt.streak.is_telling and (self.may_ask_others or doubt.streak.is_urgent):
                self._take_back(row.site)
        return None

    def _choose_a_control(self, site: int, doubt: _Doubt) -> int | None:
        streak, worked = doubt.streak, self._worked.get(site)
        needed = streak.controls_needed(has_worked=worked is not None)
        if streak.controls >= needed:
            return None
        id = worked if streak.is_of_deletions and not streak.controls else None
        id = id or self._stored_page(site, doubt, (streak.controls + 0.5) / needed)
        if id is not None:
            streak.controls += 1
            doubt.undo.save(id)
        return id

    def _stored_page(self, site: int, doubt: _Doubt, share: float) -> int | None:
        """Choose a page from that far through the site, since a section that is really gone lies together."""
        others = f"{_STORED} AND depth > 0 AND id NOT IN ({', '.join(map(str, doubt.undo.ids))})"
        count = self.rows.value(f"SELECT count(*) {others}", site, Priority.RETRY)
        sql = f"SELECT id {others} ORDER BY id LIMIT 1 OFFSET ?"
        id: int | None = self.rows.value(sql, site, Priority.RETRY, int(count * share))
        return id

    def _believe(self, site: int) -> Waits:
        doubt = self._doubts.pop(site)
        self._false_alarms[site] += doubt.streak.controls > 0
        return doubt.waits

    def _take_back(self, site: int) -> None:
        """Restore what the alarming answers replaced, and skip the URLs that only they named."""
        doubt = self._doubts.pop(site)
        undo = doubt.undo
        undo.restore()
        named = set(undo.ids)
        new = self.db.column("SELECT id FROM resources WHERE id > ?", undo.last_id)
        for id in sorted(doubt.doubted + new):
            row = self.rows.get(id)
            if row.found_on in named and not self._is_the_sites_own(row):
                named.add(id)
                row.state, row.reason, row.followed = State.SKIPPED, Reason.DOUBTED, False
                row.leave_queue()
                self.run.note_unlinked([id])
        self.stopped[site] = doubt.streak.alarms[-1].description

    def _is_the_sites_own(self, row: Row) -> bool:
        """Whether it is a sitemap that we guessed or that robots.txt names, which only counts as found on the seed."""
        return row.kind == Kind.SITEMAP and self.rows.get(row.found_on or row.id).kind == Kind.PAGE

    def end_run(self) -> Waits:
        """Believe a few alarming answers on a site that has worked, since those are ordinary."""
        believed: Waits = {}
        for site, doubt in list(self._doubts.items()):
            if site in self._worked and len(doubt.streak.alarms) < LEAST_PAGES - 1:
                believed |= self._believe(site)
        return believed

    def back_with_the_seed(self, seed: Row, before: Row, suspicion: Suspicion) -> list[Row]:
        """On a site too small to judge, find the pages that went with a seed which has now come back."""
        if not (before.changed_at and seed.is_stored and (suspicion.is_alarming or not before.is_stored)):
            return []
        went = self.rows.select(
            "SELECT resource FROM change_log JOIN resources ON id = resource WHERE site = ?1 AND id != ?2"
            " AND run = (SELECT max(id) FROM run_log WHERE started_at <= ?3) AND change != 'added' LIMIT ?4",
            *(seed.site, seed.id, before.changed_at, LEAST_PAGES),
        )
        rows = list(went)
        return [row for row in rows if row.state != State.BLOCKED] if len(rows) < LEAST_PAGES else []
