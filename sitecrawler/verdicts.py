"""How the run is going: which seeds have failed, and which hosts have banned us or gone down."""

import logging
from collections.abc import Callable

from sitecrawler.items import Visit
from sitecrawler.lanes import Lane
from sitecrawler.policy.codes import CHECK_KINDS, REFUSAL_STATUSES, Kind, Reason
from sitecrawler.policy.pace import RETRY_AFTER
from sitecrawler.policy.urls import host_of, origin_of, readable
from sitecrawler.store.results import Result
from sitecrawler.store.writer import Store

logger = logging.getLogger(__name__)

_BOTHERED = (400, 403, 429)
_LONG_BACKOFF = 60


class Verdicts:
    def __init__(self, store: Store, alert: Callable[[str], None]) -> None:
        self._store = store
        self._alert = alert
        self._unsettled = dict.fromkeys(seed.url for seed in store.context.params.all_seeds)
        self._stumbles: dict[str, tuple[Lane, str]] = {}  # seeds that await another try
        self._warned: set[tuple[str, int]] = set()
        self._a_seed_worked = False
        self._seed_failures: list[str] = []
        self._bans: list[str] = []
        self.left_work_behind = False

    @property
    def failure(self) -> str | None:
        if self._bans:
            return self._bans[0]
        return self._seed_failures[0] if self._seed_failures and not self._a_seed_worked else None

    def note(self, lane: Lane, visit: Visit, result: Result) -> None:
        job = visit.job
        if visit.error == Reason.ROBOTS_UNAVAILABLE and job.kind not in CHECK_KINDS:
            self._origin_is_closed(lane, origin_of(job.url), visit.detail or "", result.seeds)
            return
        self._settle(result.seeds, result.seed_failure)
        if job.is_seed and job.chain and visit.may_pass and visit.status != 429:
            self._stumbles.update(dict.fromkeys(job.chain.seeds, (lane, visit.cause)))
        if visit.status in _BOTHERED and (job.kind == Kind.PAGE or visit.status == 429):
            self._warn_bothered(lane.host, visit.status or 0, job.fetch_url)
        if job.kind == Kind.PAGE and visit.requested:
            self._check_health(lane, visit)
        elif job.id == lane.probe:
            lane.probe = None

    def _settle(self, seeds: tuple[str, ...], failure: str | None) -> None:
        for seed in seeds:
            if seed in self._unsettled:
                del self._unsettled[seed]
                self._a_seed_worked |= failure is None
                if failure:
                    self._seed_failures.append(f"Seed {readable(seed)} failed: {failure}")
                    self._alert(self._seed_failures[-1])

    def _origin_is_closed(self, lane: Lane, origin: str, cause: str, seeds: tuple[str, ...]) -> None:
        seeds += tuple(seed for seed in self._unsettled if origin_of(seed) == origin)
        if origin not in lane.closed_origins:
            lane.close_origin(origin)
            self._store.hosts.note_trouble(lane.host, cause)
            if not seeds:
                logger.warning("Leaving %s for a later run: %s", origin, cause)
        self._settle(seeds, cause)

    def _warn_bothered(self, host: str, status: int, url: str) -> None:
        if (host, status) not in self._warned:
            self._warned.add((host, status))
            logger.warning(
                "%s answered HTTP %d, first for %s. We may be bothering the site: consider a longer delay.",
                *(host, status, readable(url)),
            )

    def _check_health(self, lane: Lane, visit: Visit) -> None:
        was_probe = visit.job.id == lane.probe
        lane.health.note(visit.status)
        if was_probe:
            lane.probe = None
        if lane.is_stopped or lane.probe or not lane.health.in_doubt or visit.status == 429:
            return
        if not was_probe and (row := self._store.frontier.page_that_worked(lane.site)):
            lane.probe = row.id
            return
        lane.is_stopped = True
        if visit.status in REFUSAL_STATUSES:
            trouble = f"{lane.host} has banned us: it answers HTTP {visit.status} to everything, so we stopped"
            self._bans.append(trouble)
            self._alert(trouble)
        else:
            trouble = f"{lane.host} seems to be down ({visit.cause}); its URLs stay queued"
            self.left_work_behind = True
            logger.warning("%s", trouble)
            self._settle(tuple(seed for seed in self._unsettled if host_of(seed) == lane.host), visit.cause)
        self._store.hosts.note_trouble(lane.host, trouble)

    def close(self) -> None:
        """A seed that never got its last try has failed, unless its host merely asked us to wait."""
        for seed, (lane, cause) in self._stumbles.items():
            gate = lane.gate
            is_paused = gate.not_before > self._store.context.now
            asked_to_wait = (gate.pause_reason or "").startswith(RETRY_AFTER) or gate.backoff < _LONG_BACKOFF
            if not lane.health.worked and not (is_paused and asked_to_wait):
                self._settle((seed,), cause)
        self._settle(tuple(self._store.spared_seeds), None)
