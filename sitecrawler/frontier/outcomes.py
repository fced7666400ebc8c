"""Recording a visit: asks policy.states for the row's next state, and carries it out."""

from collections import Counter, defaultdict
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
from sitecrawler.frontier.contents import Contents
from sitecrawler.frontier.discovery import Discovery
from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.links import Links
from sitecrawler.frontier.pages import Pages
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.rates import ChangeRates
from sitecrawler.frontier.redirects import Redirects
from sitecrawler.frontier.rows import Row, Rows
from sitecrawler.frontier.sitemaps import Sitemaps, is_guessed_sitemap
from sitecrawler.frontier.sitewide import Sitewide
from sitecrawler.frontier.states import Transition, after_fetch
from sitecrawler.frontier.yields import Yields
from sitecrawler.health.bans import ACCESS_DENIED_STATUSES, DENIALS_BEFORE_REMOVAL
from sitecrawler.items import ExportedItem, Fetch, Result, Visit
from sitecrawler.params import Params
from sitecrawler.policy.redirects import Chain
from sitecrawler.revisits.intervals import time_watched
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog, Stats
from sitecrawler.units import format_time
from sitecrawler.urls import Address


@dataclass
class Outcomes:
    db: Database
    run: RunLog
    params: Params
    rows: Rows
    hosts: Hosts
    queue: Queue
    discovery: Discovery
    links: Links
    contents: Contents
    pages: Pages
    redirects: Redirects
    sitemaps: Sitemaps
    yields: Yields
    rates: ChangeRates
    sitewide: Sitewide
    stats: Stats
    _tries: Counter[int] = field(default_factory=Counter)
    _denied: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))  # stored pages, by site

    def record(self, visit: Visit) -> Result:
        row = self.rows.get(visit.job.id)
        chain = self.redirects.chains.pop(row.id, Chain())
        if visit.requested:
            self._log(visit)
        if row.site in self.sitewide.stopped:
            return Result(seeds=chain.seeds, bad_day=self.sitewide.stopped[row.site])  # it stays due
        if visit.error == Reason.ROBOTS_UNAVAILABLE and row.kind not in CHECK_KINDS:
            return Result(seeds=chain.seeds, seed_failure=visit.detail)  # it stays due

        fetch, target, next_chain = self._fetch(row, visit), visit.redirect_address, None
        if visit.redirect and target:
            next_chain = self.redirects.step(row, chain, visit.redirect, target)
            fetch = fetch if next_chain else fetch._replace(error=Reason.REDIRECT_LOOP)
        transition = after_fetch(State(row.state), row.failures, fetch)

        if transition.wait is Wait.RETRY:
            self._tries[row.id] = fetch.tries
            self.queue.later(row, Wait.RETRY)
            return self._ask_again(row, chain)
        self._tries.pop(row.id, None)
        if target and next_chain and target.url == row.url:
            self.redirects.respell(row, target)
            return self._ask_again(row, next_chain)
        if self._switches_spelling(row, visit):
            return self._ask_again(row, chain)

        is_alarming, had_copy, changed_at = self.sitewide.before(row, visit), row.digest is not None, row.changed_at
        if visit.redirect and target and next_chain:
            result = self.redirects.follow(row, next_chain, target, visit.redirect)
        else:
            result = Result(seeds=chain.seeds, seed_failure=_seed_failure(visit, fetch))
        had_its_answer = row.fetched_run == self.run.id and row.state == State.OK
        self._apply(row, visit, fetch, transition)
        self._open_sitemaps(row, is_seed=bool(chain.seeds))
        if chain.seeds and changed_at and row.digest is not None and (is_alarming or not had_copy):
            self.sitewide.seed_is_back(row, changed_at)
        exported = None if had_its_answer else self._exported(row, visit)
        self.sitewide.after(row, transition.wait, is_alarming)
        if bad_day := self.sitewide.stopped.get(row.site):
            return Result(seeds=chain.seeds, bad_day=bad_day)
        return result._replace(exported=exported)

    def _log(self, visit: Visit) -> None:
        self.run.fetched += 1
        error = visit.cause if visit.error not in (None, Reason.DROPPED) else None
        self.db.execute(
            "INSERT INTO fetch_log (run, resource, at, status, error, bytes, seconds) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (self.run.id, visit.job.id, visit.at, visit.status, error, visit.size, visit.seconds),
        )
        if visit.job.kind == Kind.PAGE:
            self.stats.inc_value(f"sitecrawler/status/{visit.status or 'error'}")
            if visit.truncated:
                self.stats.inc_value("sitecrawler/cut")
            if visit.obeyed.noindex and visit.document:
                self.stats.inc_value("sitecrawler/noindex_pages")

    def _fetch(self, row: Row, visit: Visit) -> Fetch:
        fetch = visit.fetch._replace(tries=self._tries[row.id] + 1)
        if not fetch.is_success or visit.sitemap:
            return fetch
        if visit.status == 304:
            return fetch._replace(error=Reason(row.reason)) if row.reason in REMARKS else fetch
        if row.kind in SITEMAP_KINDS:
            # It is HTML. Many sites answer our guess with an error page, but others are pages after all.
            if visit.document and row.site in self.hosts.sites and not is_guessed_sitemap(row):
                row.kind = Kind.PAGE
                self.run.new_urls += 1
            elif self.params.sitemaps == "on":
                return fetch._replace(error=Reason.UNREADABLE)
        return fetch

    def _switches_spelling(self, row: Row, visit: Visit) -> bool:
        if visit.status not in GONE_STATUSES and visit.error != Reason.ROBOTS_TXT:
            return False
        if self.discovery.try_other_spelling(row):
            return True
        if row.fetch_url != visit.job.fetch_url:  # a better one was linked meanwhile
            self.queue.now(row, Priority.FIRST)
            return True
        return False

    def _ask_again(self, row: Row, chain: Chain) -> Result:
        if chain != Chain():
            self.redirects.chains[row.id] = chain
        self.rows.save(row)
        return Result()

    def _apply(self, row: Row, visit: Visit, fetch: Fetch, transition: Transition) -> None:
        previous_reason, had_copy, is_first = row.reason, row.digest is not None, row.fetched_run is None
        row.state, row.reason, row.failures, row.hops = transition.state, transition.reason, transition.failures, 0
        was_announced = row.trusts_lastmod or row.lastmod_moved_in
        if transition.removal:
            self._remove(row, transition.removal)
        if fetch.is_success:
            changed = self._take_content(row, visit, previous_reason)
        else:
            changed = _has_moved_again(row, visit.redirect_address)
            row.lastmod_moved_in = None
        if transition.wait is Wait.REVISIT and row.fetched_at is not None:
            compared_with = row.good_at if row.state == State.OK and row.good_at else row.fetched_at
            elapsed = time_watched(compared_with, self.db.now)
            if had_copy and row.digest is not None and not was_announced:
                self.rates.note(row, elapsed, changed)
            row.visits, row.changes, row.watched = row.history.after(elapsed, changed)
        row.trusts_lastmod = row.trusts_lastmod and row.state == State.OK
        self.queue.later(row, transition.wait)
        if visit.requested:
            self._note_answer(row, visit)
        if row.reason and not is_guessed_sitemap(row):
            self.stats.inc_value(f"sitecrawler/reason/{row.reason}")
        self.rows.save(row)
        if visit.requested and row.site in self.hosts.sites and (is_first or (row.digest is not None and not had_copy)):
            self.yields.note(row)

    def _remove(self, row: Row, why: Removal) -> None:
        self.contents.remove(row, why)
        if row.state in (State.GONE, State.FAILED):
            self.links.clear(row)
            self.sitemaps.close(row)

    def _take_content(self, row: Row, visit: Visit, previous_reason: str | None) -> bool:
        """True if it has changed."""
        row.refusals, changed = 0, None
        if visit.status == 304:
            row.etag, row.last_modified = visit.etag or row.etag, visit.last_modified or row.last_modified
        if visit.sitemap:
            self.contents.remove(row, Removal.GONE)
            row.kind, row.etag, row.last_modified = visit.sitemap.kind, visit.etag, visit.last_modified
            changed = self.sitemaps.close(row, is_whole=not visit.truncated)
        elif row.kind == Kind.PAGE:
            changed = self.pages.take(row, visit, previous_reason)
            self.sitemaps.check_dates(row, changed)
        elif row.kind in CHECK_KINDS:
            self.links.replace_of_check(row, visit)
        elif row.state != State.OK:
            row.etag = row.last_modified = None
        if row.kind == Kind.SITEMAP:
            self.sitemaps.want_undated_children(row)
        return bool(changed)

    def _note_answer(self, row: Row, visit: Visit) -> None:
        row.fetched_at, row.fetched_run, row.status = visit.at, self.run.id, visit.status
        row.redirect_to = target.url if (target := visit.redirect_address) else None
        if row.state == State.OK:
            row.good_at = visit.at
        if visit.status != 304:
            row.content_type, row.bytes, row.truncated = visit.content_type, visit.size, visit.truncated
        if visit.status in ACCESS_DENIED_STATUSES and row.digest is not None:
            self._denied[row.site].add(row.id)

    def _open_sitemaps(self, row: Row, is_seed: bool) -> None:
        site = self.hosts.sites.get(row.site)
        is_reseeded = site is not None and site.host != site.seed_host
        has_answered = row.state in (State.OK, State.BLOCKED) or row.reason in WITHHELD
        if row.kind == Kind.PAGE and (is_seed or is_reseeded) and has_answered:
            self.sitemaps.open_origin(row)
            if is_seed:
                self.sitemaps.want_feeds_of(row)

    def _exported(self, row: Row, visit: Visit) -> ExportedItem | None:
        is_ok = row.state == State.OK
        if not visit.requested or row.kind != Kind.PAGE or (is_ok and row.noindex and not visit.ignores_directives):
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
            **((visit.page or self.contents.get(row.id)).page_values() if is_ok else {}),
        )

    def count_denials(self, site: int) -> None:
        """Call at the end of a run in which the rest of this site worked."""
        for row in map(self.rows.get, self._denied.pop(site, ())):
            if row.status in ACCESS_DENIED_STATUSES:
                row.refusals += 1
                if row.refusals >= DENIALS_BEFORE_REMOVAL:
                    self.contents.remove_with_links(row, Removal.REFUSED)
                self.rows.save(row)


def _has_moved_again(row: Row, target: Address | None) -> bool:
    return target is not None and row.redirect_to not in (None, target.url)


def _seed_failure(visit: Visit, fetch: Fetch) -> str | None:
    if fetch.is_success and fetch.error not in WITHHELD:
        return None
    is_self_explaining = fetch.is_redirect or fetch.error in (Reason.ROBOTS_TXT, Reason.PRIVATE_ADDRESS)
    return fetch.error.meaning if fetch.error and is_self_explaining else visit.cause
