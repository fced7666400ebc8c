"""How each host is doing: bans, outages, bad days and refused pages, and whether its seeds have worked."""

import logging
from collections import defaultdict
from collections.abc import Callable

from sitecrawler.codes import CHECK_KINDS, REFUSAL_STATUSES, Kind, Priority, Reason, Removal
from sitecrawler.health.bad_days import BadDays, Waits
from sitecrawler.health.hosts import ACCESS_DENIED_STATUSES, DENIALS_BEFORE_REMOVAL, HostHealth
from sitecrawler.health.seeds import Fate, SeedFates
from sitecrawler.pages import Pages
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.urls import host_of, origin_of, readable
from sitecrawler.visits import Visit

logger = logging.getLogger(__name__)

_SIGNS_OF_BOTHER = (400, 403, 429)


class Health:
    """Watches each host's answers, and says when to stop asking it."""

    def __init__(
        self, run: RunLog, rows: Rows, pages: Pages, bad_days: BadDays, seeds: SeedFates, alert: Callable[[str], None]
    ) -> None:
        self._run, self._rows, self._pages, self._alert = run, rows, pages, alert
        self.bad_days, self.seeds = bad_days, seeds
        self.hosts: dict[str, HostHealth] = defaultdict(HostHealth)
        self._bans: list[str] = []
        self.has_left_work_behind = False

    @property
    def failure(self) -> str | None:
        """Why the run has failed, if a site's answers say that it has."""
        return self._bans[0] if self._bans else self.seeds.failure

    def leaves_due(self, row: Row, visit: Visit) -> bool:
        """Whether a visit says nothing about its URL, since its site has a bad day or no readable robots.txt."""
        return row.site in self.bad_days.stopped or _lacks_robots(visit)

    def note(self, row: Row, visit: Visit, fate: Fate) -> None:
        """Count any visit for its host and its seeds, once it is recorded."""
        job, host = visit.job, self.hosts[visit.job.host]
        if answer := self.bad_days.stopped.get(row.site):
            self._stop_for_a_bad_day(job.host, answer)
        elif _lacks_robots(visit):
            self._close_origin(origin_of(job.url), visit.detail or "", fate.seeds)
        else:
            self.seeds.note(visit, fate)
            if visit.status in _SIGNS_OF_BOTHER and (job.kind == Kind.PAGE or visit.status == 429):
                self._warn_of_bother(visit)
            if visit.status in ACCESS_DENIED_STATUSES and row.is_stored:
                host.denied.add(row.id)
            if job.kind == Kind.PAGE and visit.requested and (visit.status or visit.fetch.is_transient):
                self._watch_for_a_ban(row, visit)
            elif job.id == host.probe:
                host.probe = None

    def _stop_for_a_bad_day(self, host: str, answer: str) -> None:
        if not self.hosts[host].is_stopped:
            self._stop_for_good(
                host,
                f"{host} answers every page with {answer}, so we stopped and kept what is stored. "
                "If the site has really changed so, use sitewide=believe",
            )

    def _stop_for_good(self, host: str, trouble: str) -> None:
        """Stop asking a host, and fail the run."""
        self.hosts[host].stop(trouble)
        self._bans.append(trouble)
        self._alert(trouble)

    def _close_origin(self, origin: str, cause: str, seeds: tuple[str, ...]) -> None:
        """Leave an origin whose robots.txt can't be read for a later run."""
        host = self.hosts[host_of(origin)]
        seeds += tuple(seed for seed in self.seeds.undecided if origin_of(seed) == origin)
        if origin not in host.closed_origins:
            host.closed_origins.add(origin)
            host.trouble = cause
            if not seeds:
                logger.warning("Leaving %s for a later run: %s", origin, cause)
        self.seeds.decide(seeds, cause)

    def _warn_of_bother(self, visit: Visit) -> None:
        warned = self.hosts[visit.job.host].warned_of
        if visit.status not in warned:
            warned.add(visit.status)
            logger.warning(
                "%s answered HTTP %d, first for %s. We may be bothering the site: consider a longer delay.",
                *(visit.job.host, visit.status, readable(visit.job.fetch_url)),
            )

    def _watch_for_a_ban(self, row: Row, visit: Visit) -> None:
        """After many bad answers in a row, ask for a page that worked. If that fails too, stop."""
        name = visit.job.host
        host = self.hosts[name]
        was_probe = row.id == host.probe
        host.note(visit.status)
        if was_probe:
            host.probe = None
        if host.is_stopped or host.probe or not host.in_doubt or visit.status == 429:
            return
        if not was_probe and (id := self._page_that_worked(row.site)):
            host.probe = id
        elif visit.status in REFUSAL_STATUSES:
            self._stop_for_good(
                name, f"{name} has banned us: it answers HTTP {visit.status} to everything, so we stopped"
            )
        else:
            host.stop(f"{name} seems to be down ({visit.cause}); its URLs stay queued")
            self.has_left_work_behind = True
            logger.warning("%s", host.trouble)
            self.seeds.decide(tuple(seed for seed in self.seeds.undecided if host_of(seed) == name), visit.cause)

    def _page_that_worked(self, site: int) -> int | None:
        id: int | None = self._rows.value(
            "SELECT id FROM resources WHERE site = ? AND ready_at IS NOT NULL AND kind = 'page' AND state = 'ok'"
            " AND priority != ? ORDER BY fetched_run = ? DESC, depth LIMIT 1",
            *(site, Priority.RETRY, self._run.id),
        )
        return id

    def end_run(self) -> Waits:
        """Count the pages that were denied while their site worked. Return the waits of answers now believed."""
        for host in self.hosts.values():
            for row in map(self._rows.get, host.denied if host.worked and not host.is_stopped else ()):
                if row.status in ACCESS_DENIED_STATUSES:
                    row.refusals += 1
                    if row.refusals >= DENIALS_BEFORE_REMOVAL:
                        self._pages.withdraw(row, Removal.REFUSED)
        return self.bad_days.end_run()


def _lacks_robots(visit: Visit) -> bool:
    return visit.error == Reason.ROBOTS_UNAVAILABLE and visit.job.kind not in CHECK_KINDS
