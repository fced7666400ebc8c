"""Recording a visit: the steps from an answer to its row. Each subject does its own part, and returns what it found."""

from collections import Counter
from dataclasses import dataclass, field

from sitecrawler.codes import (
    CHECK_KINDS,
    GONE_STATUSES,
    REMARKS,
    SITEMAP_KINDS,
    WITHHELD,
    Kind,
    Priority,
    Reason,
    Removal,
    State,
    Wait,
)
from sitecrawler.families import Families
from sitecrawler.frontier.discovery import Discovery
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.redirects import Redirects
from sitecrawler.frontier.review import Review
from sitecrawler.frontier.sitemaps import Sitemaps, is_guessed_sitemap
from sitecrawler.frontier.states import Transition, after_fetch
from sitecrawler.health import Health, Verdict
from sitecrawler.health.seeds import Fate
from sitecrawler.items import ExportedItem
from sitecrawler.pages import Change, Pages
from sitecrawler.pages.links import References
from sitecrawler.revisits import Revisits
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.units import HOUR, format_time
from sitecrawler.urls import origin_of
from sitecrawler.visits import Chain, Fetch, Visit

_TO_THE_NEXT_CRAWL = 12 * HOUR


@dataclass
class Recorder:
    """Applies each visit to its row, and to all that follows from that."""

    run: RunLog
    rows: Rows
    pages: Pages
    families: Families
    revisits: Revisits
    health: Health
    queue: Queue
    review: Review
    discovery: Discovery
    redirects: Redirects
    sitemaps: Sitemaps
    is_continuing: bool  # a fleet's later slice
    _tries: Counter[int] = field(default_factory=Counter)  # in this run, of the rows that await another

    def record(self, visit: Visit) -> ExportedItem | None:
        """Store a visit, and return what to export of it."""
        row = self.rows.get(visit.job.id)
        before, chain = row.snapshot(), self.redirects.take_chain(row)
        if visit.requested:
            self.run.log_fetch(visit)
        if self.health.lacks_robots(visit):
            self.health.note(row, visit, Fate(chain.seeds), Verdict())
            return None

        hop = self.redirects.next_hop(row, chain, visit)
        fetch = self._fetch(row, visit, is_loop=visit.redirect_address is not None and hop is None)
        transition = after_fetch(State(row.state), row.failures, fetch)
        if self._retries(row, transition):
            self.redirects.keep_chain(row, chain)
            self.health.note(row, visit, Fate(), Verdict())
            return None
        if self.redirects.respell(row, hop) or self._switches_spelling(row, visit):
            self.redirects.keep_chain(row, hop.chain if hop else chain)
            return None

        verdict = self.health.judge(row, visit, fetch)
        if verdict.is_held:
            self._hold(row, chain)
            fate = Fate()
        else:
            fate = self.redirects.follow(row, hop) if hop else Fate.of(chain.seeds, visit, fetch)
            self._take_answer(row, before, visit, transition)
            self.queue.look_at(verdict.may_have_recovered)
            if chain.seeds:
                self.discovery.names.note_redirect(row, before)
        self.sitemaps.open_site(row, is_seed=bool(chain.seeds))
        self.health.note(row, visit, fate, verdict)
        return None if verdict.is_held else self._exported(row, before, visit)

    def _hold(self, row: Row, chain: Chain) -> None:
        """Leave the row as it is, and due in the next run however this one ends."""
        if row.reason in REMARKS:  # which a 304 would not bring back
            row.drop_validators()
        row.reason, row.hops = Reason.DOUBTED, 0
        self.redirects.keep_chain(row, Chain(chain.seeds))
        doubt = self.health.doubts.of(row.id)
        if self.is_continuing and doubt and doubt.is_outage:  # or the slices would never come to an end
            self.queue.put_off(row, _TO_THE_NEXT_CRAWL)
        else:
            self.queue.later(row, Wait.NEXT_RUN)

    def _take_answer(self, row: Row, before: Row, visit: Visit, transition: Transition) -> None:
        """Give the row its new state, store what the answer holds, learn from it, and set the next visit."""
        row.state, row.reason, row.failures, row.hops = transition.state, transition.reason, transition.failures, 0
        if transition.removal:
            self._remove(row, transition.removal)
        weighing = self.families.weigh(row, visit)
        change = self._store(row, before, visit)
        if row.is_stored and visit.fetch.is_success:
            self._store_refusals(row, visit)
        self._note_answer(row, visit)

        lesson = self.revisits.learn(row, before, visit, change, transition.wait)
        self.queue.look_at(lesson.may_have_changed)
        self.queue.recompute(lesson.unvouched)
        self.queue.later(row, transition.wait)
        self.review.by_families(self.families.learn(row, before, visit, weighing))

    def _fetch(self, row: Row, visit: Visit, is_loop: bool) -> Fetch:
        """Say how the fetch went, with what only the row can tell."""
        fetch = visit.fetch._replace(tries=self._tries[row.id] + 1)
        if is_loop:
            return fetch._replace(error=Reason.REDIRECT_LOOP)
        if not fetch.is_success or visit.sitemap:
            return fetch
        if visit.status == 304:
            return fetch._replace(error=Reason(row.reason)) if row.reason in REMARKS else fetch
        if row.kind in SITEMAP_KINDS and not self.sitemaps.accept_other_body(row, visit):
            return fetch._replace(error=Reason.UNREADABLE)
        return fetch

    def _retries(self, row: Row, transition: Transition) -> bool:
        """Queue the row for another try in this run, if it is to have one."""
        if transition.wait is not Wait.RETRY:
            del self._tries[row.id]
            return False
        self._tries[row.id] += 1
        self.queue.later(row, Wait.RETRY)
        return True

    def _switches_spelling(self, row: Row, visit: Visit) -> bool:
        """Queue the row again if this spelling is missing or closed, and it has another."""
        if visit.status not in GONE_STATUSES and visit.error != Reason.ROBOTS_TXT:
            return False
        if self.discovery.try_other_spelling(row):
            return True
        if row.fetch_url != visit.job.fetch_url:  # a better one was linked meanwhile
            self.queue.now(row, Priority.FIRST)
            return True
        return False

    def _remove(self, row: Row, why: Removal) -> None:
        self.pages.contents.remove(row, why)
        if row.state in (State.GONE, State.FAILED):
            self.pages.links.replace(row, References())
            self.pages.facts.clear(row)
            self.sitemaps.drop_old_entries(row)

    def _store(self, row: Row, before: Row, visit: Visit) -> Change:
        """Store what the answer holds, by its kind."""
        if not visit.fetch.is_success:
            target = visit.redirect_address
            return Change(differs=target is not None and before.redirect_to not in (None, target.url))
        row.refusals = 0
        if visit.status == 304:
            row.etag, row.last_modified = visit.etag or row.etag, visit.last_modified or row.last_modified
        if visit.sitemap or row.kind in SITEMAP_KINDS:
            if row.is_stored:  # it was a page until now
                self.pages.contents.remove(row, Removal.GONE)
            return Change(differs=self.sitemaps.store(row, visit))
        if row.kind in CHECK_KINDS:
            self.pages.store_check(row, visit, self.discovery.follow_stylesheet(row, visit))
            return Change()
        return self._store_page(row, before, visit)

    def _store_page(self, row: Row, before: Row, visit: Visit) -> Change:
        if visit.status == 304:
            self.pages.keep(row, visit)
            return Change(differs=False)
        self.pages.facts.save_measurements(row, visit)
        if not self.pages.is_too_poor(row, row.reason, before.reason, visit):
            site = self.discovery.sites.crawled.get(row.site)
            return self.pages.store(
                row, visit, self.discovery.follow_page(row, visit), site.params.ignore if site else ()
            )
        self.pages.keep(row, visit)
        if visit.document and row.reason in WITHHELD:  # other code kept only the text from us
            self.pages.links.replace(row, self.discovery.follow_page(row, visit))
        return Change()

    def _store_refusals(self, row: Row, visit: Visit) -> None:
        own, rules = visit.directives.refusals, self.discovery.robots.by_origin.get(origin_of(row.url))
        if visit.page is None:  # only a whole answer can show one lifted
            own |= self.pages.contents.own_refusals(row)
        by_robots = rules.refusals(row.fetch_url) if rules else None
        self.pages.contents.refuse(row, own, by_robots, is_heeded=not visit.ignores_directives)

    def _note_answer(self, row: Row, visit: Visit) -> None:
        if row.reason and not is_guessed_sitemap(row):
            self.run.count(f"reason/{row.reason}")
        if not visit.requested:
            return
        row.fetched_at, row.fetched_run, row.status = visit.at, self.run.id, visit.status
        row.redirect_to = target.url if (target := visit.redirect_address) else None
        if row.state == State.OK:
            row.good_at = visit.at
        if visit.status != 304:
            row.content_type, row.bytes, row.truncated = visit.content_type, visit.size, visit.truncated

    def _exported(self, row: Row, before: Row, visit: Visit) -> ExportedItem | None:
        is_ok = row.state == State.OK
        is_hidden = is_ok and row.noindex and not visit.ignores_directives
        had_its_answer = before.fetched_run == self.run.id and before.state == State.OK
        if not visit.requested or row.kind != Kind.PAGE or is_hidden or had_its_answer:
            return None
        return ExportedItem(
            url=row.url,
            fetch_url=row.fetch_url,
            status=visit.status,
            state=str(row.state),
            reason=row.reason and str(row.reason),
            redirect_to=row.redirect_to,
            content_type=row.content_type,
            truncated=bool(row.truncated),
            fetched_at=format_time(visit.at),
            **((visit.page or self.pages.contents.get(row.id)).page_values() if is_ok else {}),
        )
