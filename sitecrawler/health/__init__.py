"""How each host is doing: which of its answers are believed, when to stop asking it, and whether its seeds work."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from sitecrawler.codes import (
    CHECK_KINDS,
    DENIAL_STATUSES,
    GONE_STATUSES,
    MAX_REDIRECTS,
    SITEMAP_KINDS,
    Kind,
    Reason,
    Removal,
    State,
)
from sitecrawler.health import symptoms
from sitecrawler.health.doubts import Doubts, doubted_on
from sitecrawler.health.seeds import Fate, SeedFates
from sitecrawler.health.symptoms import Form, Symptom
from sitecrawler.health.watch import Bad, Watch
from sitecrawler.health.witnesses import Witnesses
from sitecrawler.pages import Pages
from sitecrawler.store.rows import Row, Rows
from sitecrawler.urls import host_of, origin_of, readable
from sitecrawler.visits import Fetch, Visit

logger = logging.getLogger(__name__)

_SIGNS_OF_BOTHER = (400, 403, 429)
_PAGES_OF_A_WALL = 4
_MOST_WARNINGS = 3  # for a site
_DENIALS_BEFORE_REMOVAL = 2  # runs in which a stored page was refused while the rest of its site worked


class Verdict(NamedTuple):
    """What is made of a final answer."""

    is_held: bool = False  # the stored copy stays, and the row stays due
    is_proof: bool = False  # that its site works
    may_have_recovered: Iterable[Row] = ()  # they have shown the notice that this page no longer shows


class Health:
    """Has a watcher for each host, gives it the host's answers, and tells the user what it finds."""

    def __init__(
        self, rows: Rows, pages: Pages, doubts: Doubts, seeds: SeedFates, believes: bool, alert: Callable[[str], None]
    ) -> None:
        self._rows, self._pages, self._believes, self._alert = rows, pages, believes, alert
        self.doubts, self.seeds = doubts, seeds
        self.watches: dict[str, Watch] = {}
        self._failures: list[str] = []
        self._held_seeds: dict[int, tuple[tuple[str, ...], Symptom]] = {}
        self.has_left_work_behind = False

    def watch(self, host: str) -> Watch:
        if host not in self.watches:
            self.watches[host] = Watch(self.doubts, Witnesses(self._rows), partial(self._stop, host))
        return self.watches[host]

    @property
    def failure(self) -> str | None:
        """Why the run has failed, if a site's answers say that it has."""
        return self._failures[0] if self._failures else self.seeds.failure

    def lacks_robots(self, visit: Visit) -> bool:
        """Whether the visit says nothing about its URL, since robots.txt can't be read."""
        return visit.error == Reason.ROBOTS_UNAVAILABLE and visit.job.kind not in CHECK_KINDS

    def judge(self, row: Row, visit: Visit, fetch: Fetch) -> Verdict:
        """Decide whether a final answer may be stored now."""
        watch = self.watch(visit.job.host)
        if row.kind != Kind.PAGE or not visit.requested:
            is_lost = row.kind in SITEMAP_KINDS and row.state == State.OK and not visit.sitemap and visit.status != 304
            return Verdict(is_held=is_lost and visit.requested and (watch.has_doubts or watch.is_stopped))
        earlier = None if row.is_untried and row.reason != Reason.DOUBTED else self.doubts.of(row.id)
        loss, was = self._loss(row, visit, fetch)
        symptom = loss or symptoms.possible_notice(visit)
        is_the_outage = symptom is not None and self._is_known_outage(row, symptom)
        if symptom and (loss or (is_the_outage and not row.is_stored)):
            if not self._believes and not watch.has_cleared(row, symptom):
                self._hold(row, visit, symptom, was, is_again=earlier is not None and earlier.key == symptom.key)
                return Verdict(is_held=True)
            self.doubts.save(row, symptom, was)
            self.doubts.believe(row)
        elif symptom:
            self.doubts.save(row, symptom)
        elif earlier and _shows_the_page(row, visit):
            self.doubts.clear(row)
        elif earlier:  # as after a 304, the stored notice is still current
            return Verdict()
        self._held_seeds.pop(row.id, None)
        has_recovered = earlier and _shows_the_page(row, visit) and (symptom is None or symptom.key != earlier.key)
        return Verdict(
            is_proof=fetch.is_success and row.is_stored and not (loss or is_the_outage or watch.is_the_wall(row)),
            may_have_recovered=self.doubts.stored_with(row, earlier.key) if earlier and has_recovered else (),
        )

    def _loss(self, row: Row, visit: Visit, fetch: Fetch) -> tuple[Symptom | None, bytes]:
        """Describe what the answer would take from the stored page, if anything, and tell what that page says."""
        shown = self._shown_at(row)
        is_usual_way = visit.redirect_address is not None and visit.redirect_address.url == row.redirect_to
        is_kept = visit.status == 304 or (shown and self._pages.is_too_poor(shown, fetch.error, row.reason, visit))
        if shown is None or is_usual_way or is_kept:
            return None, symptoms.digest(row.url)
        stored = self._pages.contents.get(shown.id)
        loss = symptoms.loss_of(stored, visit, fetch)
        return loss, symptoms.digest((stored.judged_text or stored.title or row.url) if loss else row.url)

    def _shown_at(self, row: Row) -> Row | None:
        """Find the stored page that this URL used to show. A seed may redirect to its home page, as / does to /en/."""
        for _ in range(MAX_REDIRECTS if row.depth == 0 else 0):
            target = self._rows.find(row.redirect_to) if row.redirect_to and not row.is_stored else None
            if target is None or target.site != row.site:
                break
            row = target
        return row if row.is_stored else None

    def _is_known_outage(self, row: Row, symptom: Symptom) -> bool:
        return symptom.form == Form.CHALLENGE or self.doubts.is_held_elsewhere(row, symptom)

    def _hold(self, row: Row, visit: Visit, symptom: Symptom, was: bytes, is_again: bool) -> None:
        self.doubts.hold(row, symptom, was)
        if visit.job.is_seed:
            self._held_seeds[row.id] = visit.job.chain.seeds, symptom
        self.watch(visit.job.host).note_held(Bad(row, symptom, visit.at, was), visit.job.is_seed, is_again)

    def note(self, row: Row, visit: Visit, fate: Fate, verdict: Verdict) -> None:
        """Count any visit for its host and its seeds, once it is recorded."""
        job, watch = visit.job, self.watch(visit.job.host)
        if self.lacks_robots(visit):
            self._close_origin(origin_of(job.url), visit.detail or "", fate.seeds)
        elif not verdict.is_held:
            self.seeds.note(visit, fate)
            if visit.status in _SIGNS_OF_BOTHER and (job.kind == Kind.PAGE or visit.status == 429):
                self._warn_of_bother(visit)
            if visit.status in DENIAL_STATUSES and row.is_stored:
                watch.denied.add(row.id)
            if job.kind == Kind.PAGE and visit.requested:
                self._tell_the_watcher(watch, row, visit, verdict)
        watch.has_heard(row)

    def _tell_the_watcher(self, watch: Watch, row: Row, visit: Visit, verdict: Verdict) -> None:
        if error := symptoms.error_of(visit):
            watch.note_error(Bad(row, error, visit.at, row.id))
        elif visit.status and visit.status != 429:
            watch.worked |= visit.status < 400
            watch.note_other(row, visit.at, verdict.is_proof)

    def _stop(self, host: str, symptom: Symptom) -> None:
        """Stop asking a host that is out as a whole. Unless it is only down, the run fails."""
        watch, answer = self.watch(host), symptom.description
        watch.is_stopped = True
        if symptom.form == Form.FAULT:
            watch.trouble = f"{host} seems to be down ({answer}); its URLs stay queued"
            self.has_left_work_behind = True
            logger.warning("%s", watch.trouble)
            self.seeds.decide(tuple(seed for seed in self.seeds.undecided if host_of(seed) == host), answer)
            return
        if symptom.form == Form.REFUSAL:
            watch.trouble = f"{host} has banned us: it answers {answer} to everything, so we stopped"
        else:
            watch.trouble = (
                f"{host} answers every page with {answer}, so we stopped and kept what is stored. "
                "If the site has really changed so, use sitewide=believe"
            )
        self._failures.append(watch.trouble)
        self._alert(watch.trouble)

    def _close_origin(self, origin: str, cause: str, seeds: tuple[str, ...]) -> None:
        """Leave an origin whose robots.txt can't be read for a later run."""
        watch = self.watch(host_of(origin))
        seeds += tuple(seed for seed in self.seeds.undecided if origin_of(seed) == origin)
        if origin not in watch.closed_origins:
            watch.closed_origins.add(origin)
            if seeds or any(self._rows.stored_under(origin, limit=1)):  # else it is only a stray link, as to https
                watch.trouble = cause
            if not seeds:
                logger.warning("Leaving %s for a later run: %s", origin, cause)
        self.seeds.decide(seeds, cause)

    def _warn_of_bother(self, visit: Visit) -> None:
        warned = self.watch(visit.job.host).warned_of
        if visit.status not in warned:
            warned.add(visit.status)
            logger.warning(
                "%s answered HTTP %d, first for %s. We may be bothering the site: consider a longer delay.",
                *(visit.job.host, visit.status, readable(visit.job.fetch_url)),
            )

    def warn_of_doubts(self, site: int, host: str) -> None:
        """Tell of an outage on part of a site, which does not fail the run."""
        if host in self.watches and not self.watches[host].is_stopped:
            for doubted in doubted_on(self.doubts.db, site)[:_MOST_WARNINGS]:
                logger.warning("Doubting %s on %s. What is stored stays, and the next run asks again", doubted, host)

    def fail_held_seeds(self) -> None:
        """Fail each seed that has shown nothing but an outage."""
        for id, (seeds, symptom) in self._held_seeds.items():
            doubt = self.doubts.of(id)
            if doubt and doubt.is_outage and not self.watch(host_of(self._rows.get(id).url)).is_stopped:
                self.seeds.decide(seeds, f"it answers with {symptom.description}")

    def count_denials(self) -> None:
        """Count the pages that were refused while their site worked, and remove those that keep being refused."""
        for watch in self.watches.values():
            for row in map(self._rows.get, watch.denied if self._works_beside_denials(watch) else ()):
                if row.status in DENIAL_STATUSES:
                    row.refusals += 1
                    if row.refusals >= _DENIALS_BEFORE_REMOVAL:
                        self._pages.withdraw(row, Removal.REFUSED)

    def _works_beside_denials(self, watch: Watch) -> bool:
        """Whether the site works. A wall before nearly all of it is believed only when the user says so."""
        if not (watch.denied and watch.worked) or watch.is_stopped:
            return False
        site = self._rows.get(min(watch.denied)).site
        others = self._rows.value(
            "SELECT 1 FROM resources WHERE site = ? AND depth > 0 AND state = 'ok' AND is_stored", site
        )
        return self._believes or bool(others) or len(watch.denied) < _PAGES_OF_A_WALL


def _shows_the_page(row: Row, visit: Visit) -> bool:
    """Whether an answer tells what is at the address now, unlike an error or a 304 for a stored notice."""
    if visit.status == 304:
        return row.reason == Reason.DOUBTED
    return visit.fetch.is_success or visit.redirect is not None or visit.status in GONE_STATUSES
