"""How the run is going: which seeds have failed, and which hosts have banned us or gone down."""

import logging
from collections.abc import Callable, Iterable

from sitecrawler.codes import CHECK_KINDS, REFUSAL_STATUSES, Kind, Reason
from sitecrawler.extract.shells import has_little_text
from sitecrawler.items import Result, Visit
from sitecrawler.policy.pace import RETRY_AFTER
from sitecrawler.scheduler.queue import HostQueue
from sitecrawler.urls import host_of, origin_of, readable

logger = logging.getLogger(__name__)

_SIGNS_OF_BOTHER = (400, 403, 429)
_LONG_BACKOFF = 60


class Monitor:
    def __init__(self, seeds: Iterable[str], alert: Callable[[str], None]) -> None:
        self._alert = alert
        self._undecided = dict.fromkeys(seeds)
        self._retrying: dict[str, tuple[HostQueue, str]] = {}  # seeds that await another try
        self._warned: set[tuple[str, int]] = set()
        self._a_seed_worked = False
        #: By seed's host: None once one of its seeds has worked, and until then why the first one failed.
        self.seed_failures: dict[str, str | None] = {}
        self._seed_failures: list[str] = []
        self._bans: list[str] = []
        self.left_work_behind = False

    @property
    def failure(self) -> str | None:
        if self._bans:
            return self._bans[0]
        return self._seed_failures[0] if self._seed_failures and not self._a_seed_worked else None

    def note(self, queue: HostQueue, visit: Visit, result: Result) -> None:
        job = visit.job
        if result.bad_day:
            self._stop_for_a_bad_day(queue, result.bad_day)
            return
        if result.seeds and (obstacle := _obstacle(visit)):
            logger.warning("Seed %s %s", readable(job.fetch_url), obstacle)
        if visit.error == Reason.ROBOTS_UNAVAILABLE and job.kind not in CHECK_KINDS:
            self._origin_is_closed(queue, origin_of(job.url), visit.detail or "", result.seeds)
            return
        self._decide(result.seeds, result.seed_failure)
        if job.is_seed and job.chain and visit.fetch.is_transient and visit.status != 429:
            self._retrying.update(dict.fromkeys(job.chain.seeds, (queue, visit.cause)))
        if visit.status in _SIGNS_OF_BOTHER and (job.kind == Kind.PAGE or visit.status == 429):
            self._warn_bothered(queue.host, visit.status or 0, job.fetch_url)
        if job.kind == Kind.PAGE and visit.requested and (visit.status or visit.fetch.is_transient):
            self._check_health(queue, visit)
        elif job.id == queue.probe:
            queue.probe = None

    def _stop_for_a_bad_day(self, queue: HostQueue, answer: str) -> None:
        if not queue.is_stopped:
            queue.is_stopped = True
            queue.trouble = (
                f"{queue.host} answers every page with {answer}, so we stopped and kept what is stored. "
                "If the site has really changed so, use sitewide=believe"
            )
            self._bans.append(queue.trouble)
            self._alert(queue.trouble)

    def _decide(self, seeds: tuple[str, ...], failure: str | None) -> None:
        for seed in seeds:
            if seed in self._undecided:
                del self._undecided[seed]
                self._a_seed_worked |= failure is None
                if failure is None or host_of(seed) not in self.seed_failures:
                    self.seed_failures[host_of(seed)] = failure
                if failure:
                    self._seed_failures.append(f"Seed {readable(seed)} failed: {failure}")
                    self._alert(self._seed_failures[-1])

    def _origin_is_closed(self, queue: HostQueue, origin: str, cause: str, seeds: tuple[str, ...]) -> None:
        seeds += tuple(seed for seed in self._undecided if origin_of(seed) == origin)
        if origin not in queue.closed_origins:
            queue.close_origin(origin)
            queue.trouble = cause
            if not seeds:
                logger.warning("Leaving %s for a later run: %s", origin, cause)
        self._decide(seeds, cause)

    def _warn_bothered(self, host: str, status: int, url: str) -> None:
        if (host, status) not in self._warned:
            self._warned.add((host, status))
            logger.warning(
                "%s answered HTTP %d, first for %s. We may be bothering the site: consider a longer delay.",
                *(host, status, readable(url)),
            )

    def _check_health(self, queue: HostQueue, visit: Visit) -> None:
        was_probe = visit.job.id == queue.probe
        queue.health.note(visit.status)
        if was_probe:
            queue.probe = None
        if queue.is_stopped or queue.probe or not queue.health.in_doubt or visit.status == 429:
            return
        if not was_probe and (id := queue.frontier.queue.page_that_worked(queue.site)):
            queue.probe = id
            return
        queue.is_stopped = True
        if visit.status in REFUSAL_STATUSES:
            trouble = f"{queue.host} has banned us: it answers HTTP {visit.status} to everything, so we stopped"
            self._bans.append(trouble)
            self._alert(trouble)
        else:
            trouble = f"{queue.host} seems to be down ({visit.cause}); its URLs stay queued"
            self.left_work_behind = True
            logger.warning("%s", trouble)
            self._decide(tuple(seed for seed in self._undecided if host_of(seed) == queue.host), visit.cause)
        queue.trouble = trouble

    def close(self, now: float, spared_seeds: Iterable[str]) -> None:
        """A seed that never got its last try has failed, unless its host merely asked us to wait."""
        for seed, (queue, cause) in self._retrying.items():
            pace = queue.pace
            is_paused = pace.not_before > now
            asked_to_wait = (pace.pause_reason or "").startswith(RETRY_AFTER) or pace.backoff < _LONG_BACKOFF
            if not queue.health.worked and not (is_paused and asked_to_wait):
                self._decide((seed,), cause)
        self._a_seed_worked |= any(spared_seeds)


def _obstacle(visit: Visit) -> str | None:
    """What keeps the crawl from looking at the site through this seed, and the remedy."""
    document, obeyed = visit.document, visit.obeyed
    if document is None:
        return None
    effects = {
        "noindex, so it is not stored": obeyed.noindex,
        "nofollow, so its links are not followed": obeyed.nofollow,
    }
    if any(effects.values()):
        stated = " and ".join(effect for effect, holds in effects.items() if holds)
        return f"is {stated}. On a site that you own, use directives=ignore"
    is_empty = has_little_text(document.page.text) and not any(
        link.target.startswith(origin_of(visit.job.url)) for link in document.links
    )
    if document.has_scripts and is_empty and not visit.rendering:
        return "has scripts, but hardly any text and no link into the site. If scripts build it, use render=auto"
    return None
