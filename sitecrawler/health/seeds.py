"""Whether each seed of this run has worked."""

import logging
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from sitecrawler.codes import WITHHELD, Reason
from sitecrawler.extract.shells import has_little_text
from sitecrawler.health.watch import Watch
from sitecrawler.policy.pace import HostPace
from sitecrawler.urls import host_of, origin_of, readable
from sitecrawler.visits import Fetch, Visit

logger = logging.getLogger(__name__)


class Fate(NamedTuple):
    """What one answer means for the seeds whose redirects end in it."""

    seeds: tuple[str, ...] = ()
    failure: str | None = None

    @classmethod
    def of(cls, seeds: tuple[str, ...], visit: Visit, fetch: Fetch) -> "Fate":
        """Judge a final answer that leads to no other URL."""
        if fetch.is_success and fetch.error not in WITHHELD:
            return cls(seeds)
        is_self_explaining = fetch.is_redirect or fetch.error in (Reason.ROBOTS_TXT, Reason.PRIVATE_ADDRESS)
        return cls(seeds, fetch.error.meaning if fetch.error and is_self_explaining else visit.cause)


class SeedFates:
    """Decides each seed once, and tells the user of those that fail."""

    def __init__(self, seeds: Iterable[str], alert: Callable[[str], None]) -> None:
        self._alert = alert
        self.undecided = dict.fromkeys(seeds)
        #: By seed's host: None once one of its seeds has worked, and until then why the first one failed.
        self.by_host: dict[str, str | None] = {}
        self._retrying: dict[str, tuple[str, str]] = {}  # seeds that await another try: of which host, and why
        self._failures: list[str] = []
        self._is_any_sound = False

    @property
    def failure(self) -> str | None:
        """Why the first seed failed, if none has worked."""
        return self._failures[0] if self._failures and not self._is_any_sound else None

    def spare_one(self) -> None:
        """Note that a seed needs no visit in this run, which counts as having worked."""
        self._is_any_sound = True

    def note(self, visit: Visit, fate: Fate) -> None:
        job = visit.job
        if fate.seeds and (obstacle := _obstacle(visit)):
            logger.warning("Seed %s %s", readable(job.fetch_url), obstacle)
        self.decide(*fate)
        if visit.fetch.is_transient and visit.status != 429:
            self._retrying.update(dict.fromkeys(job.chain.seeds, (job.host, visit.cause)))

    def decide(self, seeds: tuple[str, ...], failure: str | None) -> None:
        for seed in seeds:
            if seed in self.undecided:
                del self.undecided[seed]
                self._is_any_sound |= failure is None
                if failure is None or host_of(seed) not in self.by_host:
                    self.by_host[host_of(seed)] = failure
                if failure:
                    self._failures.append(f"Seed {readable(seed)} failed: {failure}")
                    self._alert(self._failures[-1])

    def give_up(self, watches: Mapping[str, Watch], pace_of: Callable[[str], HostPace], now: float) -> None:
        """Fail each seed that never got its last try, unless its host merely asked us to wait."""
        for seed, (host, cause) in self._retrying.items():
            if not watches[host].worked and not pace_of(host).has_asked_to_wait(now):
                self.decide((seed,), cause)


def _obstacle(visit: Visit) -> str | None:
    """Say what keeps the crawl from looking at the site through this seed, and the remedy."""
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
