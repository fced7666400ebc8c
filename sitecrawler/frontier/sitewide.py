"""Watches for a bad day: maintenance, a login wall, a bot challenge, or nothing but errors.

An alarming answer is stored like any other, but can be taken back until a sound one shows that the site works.
"""

from collections import Counter
from dataclasses import dataclass, field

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
from sitecrawler.frontier.contents import Contents
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.rows import Row, Rows
from sitecrawler.health import alarms as sitewide
from sitecrawler.health.alarms import LEAST_PAGES, Alarm, Streak
from sitecrawler.items import Visit
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.store.undo import Undo

_STORED = "FROM resources WHERE site = ? AND digest IS NOT NULL AND ready_at IS NOT NULL AND priority != ?"


@dataclass
class _Doubt:
    undo: Undo
    doubted: list[int]  # the rows that only an earlier bad day named, which this one may name again
    streak: Streak = field(default_factory=Streak)
    waits: dict[int, Wait] = field(default_factory=dict)  # of the alarming pages, should they be believed
    control: int | None = None  # the row that is being asked
    new_pages: int = 0


@dataclass
class Sitewide:
    db: Database
    run: RunLog
    rows: Rows
    queue: Queue
    contents: Contents
    believes: bool
    #: The sites that are having a bad day, with what they answer.
    stopped: dict[int, str] = field(default_factory=dict)
    _doubts: dict[int, _Doubt] = field(default_factory=dict)
    _worked: dict[int, int] = field(default_factory=dict)  # by site, the first page that did in this run
    _false_alarms: Counter[int] = field(default_factory=Counter)

    def before(self, row: Row, visit: Visit) -> bool:
        """Call before a final answer is stored. True if it is alarming."""
        if row.kind != Kind.PAGE:
            is_lost = row.kind in SITEMAP_KINDS and not visit.sitemap and visit.status != 304
            if is_lost and (row.state == State.OK or row.site in self._doubts):
                self._doubt_on(row.site).undo.save(row.id)
            return False
        shown = self._shown_at(row)
        alarm = self._alarm(row, shown, visit) if shown else None
        doubt = self._doubts.get(row.site)
        if shown is None or alarm is None:
            self._note_other(row, visit, doubt)
            return False
        if doubt and not doubt.streak.admits(alarm):
            self._believe(row.site)
        doubt = self._doubt_on(row.site)
        doubt.undo.save(row.id)
        if (address := visit.redirect_address) and (target := self.rows.find(address.url)):
            doubt.undo.save(target.id)
        doubt.streak.alarms.append(alarm)
        doubt.streak.were.add(row.digest or row.id)
        doubt.streak.is_urgent |= row.depth == 0 and row.site not in self._worked and self._is_stark(shown, visit)
        return True

    def _shown_at(self, row: Row) -> Row | None:
        """The stored page that a visit used to find. A seed may redirect to its home page, as / does to /en/."""
        for _ in range(MAX_REDIRECTS if row.depth == 0 else 0):
            target = self.rows.find(row.redirect_to) if row.redirect_to and row.digest is None else None
            if target is None or target.site != row.site:
                break
            row = target
        return None if row.digest is None else row

    def _doubt_on(self, site: int) -> _Doubt:
        if site not in self._doubts:
            sql = "SELECT id FROM resources INDEXED BY unlinked WHERE unlinked_run IS NOT NULL AND reason = ?"
            self._doubts[site] = _Doubt(Undo(self.db, self.run.id, site), self.db.column(sql, Reason.DOUBTED))
        return self._doubts[site]

    def _alarm(self, row: Row, shown: Row, visit: Visit) -> Alarm | None:
        if self.believes or visit.status is None or visit.error:
            return None
        if visit.redirect_address and visit.redirect_address.url in (row.redirect_to, shown.url):
            return None
        if visit.redirect and visit.redirect.target:
            return sitewide.moved(row.url, visit.status, visit.redirect.target)
        if visit.status in GONE_STATUSES:
            return sitewide.missing(visit.status)
        if visit.status in NO_PAGE_STATUSES:
            return sitewide.no_page(visit.status)
        if visit.status != 200 or visit.fetch.error:
            return None
        stored, page = self.contents.get(shown.id), visit.document and visit.document.page
        title, text = (page.title, page.main_text or "") if page else (None, "")
        before = stored.judged_text
        is_alarming = sitewide.is_replaced(before, text) if before else title != stored.title
        return sitewide.replaced(row.url, title, text) if is_alarming else None

    def _is_stark(self, seed: Row, visit: Visit) -> bool:
        """A front page may hold nothing of yesterday's. It then still has its title and its links."""
        document = visit.document
        return not (document and document.links and document.page.title == self.contents.get(seed.id).title)

    def _note_other(self, row: Row, visit: Visit, doubt: _Doubt | None) -> None:
        is_sound = visit.fetch.is_success
        if is_sound and row.digest is not None:
            self._worked.setdefault(row.site, row.id)
            if doubt and not self._is_the_wall(row, doubt):
                self._believe(row.site)
        elif doubt or self._is_ahead_of_any_proof(row):
            doubt = self._doubt_on(row.site)
            doubt.new_pages += is_sound
            doubt.undo.save(row.id)
            if doubt.new_pages > sitewide.MOST_NEW_PAGES:
                self._believe(row.site)

    def _is_ahead_of_any_proof(self, row: Row) -> bool:
        """A retry or a redirect that the last run left over may be answered before the seed."""
        return self.run.id > 1 and row.site not in self._worked and row.priority in (Priority.FIRST, Priority.RETRY)

    def _is_the_wall(self, row: Row, doubt: _Doubt) -> bool:
        """A stored login page works on a bad day too."""
        return any(alarm.kind.rstrip("/") == row.url.partition("?")[0] for alarm in doubt.streak.alarms)

    def after(self, row: Row, wait: Wait, is_alarming: bool) -> None:
        """Call once the answer is stored."""
        if (doubt := self._doubts.get(row.site)) is None:
            return
        is_in_doubt = is_alarming or (doubt.streak.alarms and row.id in doubt.undo.ids and wait is Wait.REVISIT)
        if is_in_doubt:  # so that it recovers in the next run, however this one ends
            doubt.waits[row.id] = wait
            self.queue.later(row, Wait.NEXT_RUN)
            self.rows.save(row)
        if doubt.control in (None, row.id) and doubt.streak.wants_controls(self._false_alarms[row.site]):
            may_ask = self.queue.only is None  # a refetch asks for no other page, so only a seed can tell
            doubt.control = self._ask_a_control(row.site, doubt) if may_ask else None
            if doubt.control is None and doubt.streak.is_telling and (may_ask or doubt.streak.is_urgent):
                self._take_back(row.site)

    def _ask_a_control(self, site: int, doubt: _Doubt) -> int | None:
        streak, worked = doubt.streak, self._worked.get(site)
        needed = streak.controls_needed(has_worked=worked is not None)
        if streak.controls >= needed:
            return None
        id = worked if streak.is_of_deletions and not streak.controls else None
        id = id or self._stored_page(site, doubt, (streak.controls + 0.5) / needed)
        if id is not None:
            streak.controls += 1
            doubt.undo.save(id)
            row = self.rows.get(id)
            self.queue.now(row, Priority.FIRST)
            self.rows.save(row)
        return id

    def _stored_page(self, site: int, doubt: _Doubt, share: float) -> int | None:
        """One from that far through the site, since a section that is really gone lies together."""
        others = f"{_STORED} AND depth > 0 AND id NOT IN ({', '.join(map(str, doubt.undo.ids))})"
        count = self.db.value(f"SELECT count(*) {others}", site, Priority.RETRY)
        sql = f"SELECT id {others} ORDER BY id LIMIT 1 OFFSET ?"
        id: int | None = self.db.value(sql, site, Priority.RETRY, int(count * share))
        return id

    def _believe(self, site: int) -> None:
        doubt = self._doubts.pop(site)
        self._false_alarms[site] += doubt.streak.controls > 0
        for id, wait in doubt.waits.items():
            row = self.rows.get(id)
            if not self.queue.is_due(row):
                self.queue.later(row, wait)
                self.rows.save(row)

    def _take_back(self, site: int) -> None:
        doubt = self._doubts.pop(site)
        undo = doubt.undo
        self.contents.take_back(undo)
        named = set(undo.ids)
        new = self.db.column("SELECT id FROM resources WHERE id > ?", undo.last_id)
        for id in sorted(doubt.doubted + new):
            row = self.rows.get(id)
            if row.found_on in named and not self._is_the_sites_own(row):
                named.add(id)
                row.state, row.reason, row.followed = State.SKIPPED, Reason.DOUBTED, False
                self.queue.never(row)
                self.rows.save(row)
                self.run.note_unlinked([id])
        self.stopped[site] = doubt.streak.alarms[-1].description

    def _is_the_sites_own(self, row: Row) -> bool:
        """A sitemap that we guessed, or that robots.txt names, counts as found on the seed."""
        return row.kind == Kind.SITEMAP and self.rows.get(row.found_on or row.id).kind == Kind.PAGE

    def end_run(self) -> None:
        """A few alarming answers on a site that has worked are ordinary."""
        for site, doubt in list(self._doubts.items()):
            if site in self._worked and len(doubt.streak.alarms) < LEAST_PAGES - 1:
                self._believe(site)

    def seed_is_back(self, seed: Row, changed_at: float | None) -> None:
        """On a site too small to judge, what went with the seed has probably come back with it."""
        ids = self.db.column(
            "SELECT resource FROM change_log JOIN resources ON id = resource WHERE site = ?1 AND id != ?2"
            " AND run = (SELECT max(id) FROM run_log WHERE started_at <= ?3) AND change != 'added' LIMIT ?4",
            *(seed.site, seed.id, changed_at, LEAST_PAGES),
        )
        for row in map(self.rows.get, ids if len(ids) < LEAST_PAGES else ()):
            if row.state != State.BLOCKED and self.queue.is_unvisited(row):
                self.queue.now(row)
                self.rows.save(row)
