"""A run's first work: its seeds, or the URLs of a refetch."""

import logging
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from sitecrawler.codes import Priority, State
from sitecrawler.exceptions import BadArgument
from sitecrawler.frontier.admission import Admission
from sitecrawler.frontier.discovery import Discovery, Mention
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.redirects import Redirects
from sitecrawler.frontier.review import Review
from sitecrawler.health.seedings import Seedings
from sitecrawler.health.seeds import SeedFates
from sitecrawler.params import Params
from sitecrawler.params.mode import Mode
from sitecrawler.policy.forgotten import Forgotten
from sitecrawler.store.rows import Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Sites
from sitecrawler.urls import Address, readable

logger = logging.getLogger(__name__)


@dataclass
class Seeding:
    """Makes the seeds' hosts the run's sites, and queues what the run starts from."""

    run: RunLog
    rows: Rows
    sites: Sites
    params: Params
    forgotten: Forgotten
    seedings: Seedings
    fates: SeedFates
    queue: Queue
    admission: Admission
    review: Review
    discovery: Discovery
    redirects: Redirects

    def begin(self, mode: Mode) -> None:
        address_of = self.discovery.normalizer.address
        seeds = {seed.url: address_of(seed.url) for seed in self.params.all_seeds}
        self._join(seeds.values())
        if mode.refetch:
            self._refetch(map(address_of, mode.refetch))
            return
        self.review.unlisted_sites()
        self.review.checks()
        self.review.sample_families()
        self._queue_seeds(seeds, mode.is_continuing)
        for address in map(address_of, mode.old_addresses):
            self._join_the_site_of(address)  # it may be the www twin that a seed is about to redirect to
            self.discovery.meet(address, Mention(None, 0))

    def _join(self, seeds: Collection[Address]) -> None:
        """Make the seeds' hosts sites. Under a budget, the one that has waited longest goes first."""
        for address in seeds:
            for url in self.redirects.known_way(address.url):
                self.admission.add_seed(url)
        joined = {site.host: site for address in seeds if (site := self.sites.join(address.host, address.host))}
        for address in sorted(seeds, key=self._last_fetched_at):
            if site := joined.pop(address.host, None):
                self.review.new_site(site)
        if self.params.subdomains == "reseed":
            for host in self.sites.known_subdomains():
                self.discovery.site_of(host)

    def _last_fetched_at(self, address: Address) -> float:
        row = self.rows.find(address.url)
        return (row and row.fetched_at) or 0.0

    def _join_the_site_of(self, address: Address) -> None:
        if address.host not in self.sites.by_host:
            if (seed_host := self.params.seed_host_of(address.host)) is None:
                raise BadArgument(f"can't refetch from {address.host}: it is not among the seeds")
            self.review.join(address.host, seed_host)

    def _queue_seeds(self, seeds: Mapping[str, Address], is_continuing: bool) -> None:
        asked, spared = set(), set()
        for seed, address in seeds.items():
            if self.forgotten.target_for(address.url):
                logger.warning(
                    "Seed %s was forgotten, so it is left alone. `forget --undo` lets it in again", readable(seed)
                )
            elif is_continuing and self._is_fresh(address):
                spared.add(address.host)
                self.fates.spare_one()
            else:
                asked.add(address.host)
                self._queue_seed(seed, address)
        self.seedings.clear({address.host for address in seeds.values()} - asked - spared)
        self.seedings.begin(asked)

    def _is_fresh(self, seed: Address) -> bool:
        row = self.rows.find(seed.url)
        return row is not None and row.state == State.OK and row.depth == 0 and not row.is_due_in(self.run)

    def _queue_seed(self, seed: str, address: Address) -> None:
        row = self.discovery.meet(address, Mention(None, 0))
        if row.state not in (State.OK, State.REDIRECT):
            row.fetch_url = address.fetch_url
        row.hops = 0
        self.queue.now(row, Priority.FIRST)
        self.redirects.start_chain(row, seed)

    def _refetch(self, addresses: Iterable[Address]) -> None:
        """Make these URLs due, and nothing else."""
        self.run.mark_as_refetch()
        self.fates.spare_one()
        only = self.queue.dispatcher.due.only = set()
        for address in addresses:
            self._join_the_site_of(address)
            row = self.rows.find(address.url)
            if row is None or row.state == State.SKIPPED:  # it is asked for as if a sitemap listed it
                row = self.discovery.meet(address, Mention(None, row.depth if row else 1))
                self.admission.sample(row)
            if row.state != State.SKIPPED:
                row.hops = 0
                row.drop_validators()  # a server's validator may miss the correction
                self.queue.now(row, Priority.FIRST)
                only.add(row.id)
