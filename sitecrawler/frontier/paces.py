"""Each host's pace: made from the arguments and from what earlier runs have left, and saved for the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.params import Params, parse_argument
from sitecrawler.policy.pace import HostPace, SavedPace, ServerPace
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Sites
from sitecrawler.urls import name_of

_FILES_AT_ONCE = 16  # from a build folder, so that pages share a commit, and a large one is parsed beside the others


@dataclass
class Paces:
    """Makes one HostPace for each host, at first use."""

    db: Database
    run: RunLog
    params: Params
    sites: Sites
    robots: RobotsFiles
    slots: Mapping[str, Mapping[str, Any]]
    after_crash: bool
    _by_host: dict[str, HostPace] = field(default_factory=dict)
    _by_address: dict[str, ServerPace] = field(default_factory=dict)
    _saved: dict[str, tuple[object, ...]] = field(default_factory=dict)

    def get(self, host: str) -> HostPace:
        if (pace := self._by_host.get(host)) is None:
            pace = self._by_host[host] = self._by_the_arguments(host)
            pace.restore(self._left_by_the_last_run(host))
            pace.set_crawl_delay(self.robots.last_crawl_delay(host))  # it binds until robots.txt is read again
        return pace

    def server_at(self, address: str) -> ServerPace:
        return self._by_address.setdefault(address, ServerPace(self.params.per_address, self.params.delay))

    def _by_the_arguments(self, host: str) -> HostPace:
        """Make a host's pace. Its site's own delay comes first, then that of its download slot, and then the run's."""
        params, slot = self.params, self.slots.get(name_of(host), {})
        site = params.sites.get(params.seed_host_of(host) or "")
        delay = site.params.delay if site and "delay" in site.own else slot.get("delay", params.delay)
        if params.stand_in and params.stand_in.answers(host):  # the real site's Crawl-delay is not meant for it
            is_free = isinstance(params.source, Path) and "concurrency" not in params.given
            return HostPace(delay, _FILES_AT_ONCE if is_free else params.concurrency, heeds_crawl_delay=False)
        if params.stand_in:  # the delay of 0 that it implies is not for other people's servers
            delay = max(delay, parse_argument("delay", params.given.get("delay")))
        return HostPace(delay, slot.get("concurrency", params.concurrency))

    def _left_by_the_last_run(self, host: str) -> SavedPace:
        sql = "SELECT not_before, pause_reason, backoff, last_start FROM sites WHERE host = ?"
        saved = SavedPace(*self.db.execute(sql, (host,)).fetchone() or (None, None, 0.0, 0.0))
        if self.after_crash or self.run.follows_crash:  # it may have asked at the last moment
            return saved._replace(last_start=self.run.started_at)
        return saved._replace(last_start=min(saved.last_start, self.db.now))

    def save(self) -> None:
        """Write the paces that have changed."""
        for host, pace in self._by_host.items():
            values = (*pace.saved(self.db.now), pace.gap, pace.why_waiting(pace.not_before))
            if self._saved.get(host) != values:
                self._saved[host] = values
                self.db.execute(
                    "UPDATE sites SET (not_before, pause_reason, backoff, last_start, gap, gap_reason)"
                    " = (?, ?, ?, ?, ?, ?) WHERE id = ?",
                    (*values, self.sites.id_of(host)),
                )
