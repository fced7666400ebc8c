"""Redirects. Each hop is a row, so it meets scope, robots.txt and pace like any link."""

import logging
from dataclasses import dataclass, field

from sitecrawler.codes import CHECK_KINDS, MAX_REDIRECTS, SITEMAP_KINDS, Kind, Priority, State
from sitecrawler.frontier.admission import Admission
from sitecrawler.frontier.discovery import Discovery, Mention
from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.links import Links
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.review import Review
from sitecrawler.frontier.rows import Row, Rows
from sitecrawler.items import Redirect, Result
from sitecrawler.policy.redirects import Chain, Target, follows_at_once
from sitecrawler.policy.scope import is_www_twin
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.urls import Address, host_of, readable

logger = logging.getLogger(__name__)


@dataclass
class Redirects:
    db: Database
    run: RunLog
    rows: Rows
    hosts: Hosts
    queue: Queue
    admission: Admission
    review: Review
    discovery: Discovery
    links: Links
    #: The chains in progress, by the row that each is waiting for.
    chains: dict[int, Chain] = field(default_factory=dict)

    def start_chain(self, row: Row, seed: str) -> None:
        self.chains[row.id] = Chain((*self.chains.get(row.id, Chain()).seeds, seed))

    def step(self, row: Row, chain: Chain, redirect: Redirect, address: Address) -> Chain | None:
        """The chain after this hop, or None if it loops or has grown too long."""
        if address.url != row.url and not redirect.cookie and self._leads_to(address.url, row.url):
            return None
        return chain.after_hop(row.fetch_url, address.fetch_url, row.hops, redirect.cookie, redirect.jar)

    def _leads_to(self, url: str | None, goal: str) -> bool:
        """Follow this run's recorded redirects, for a loop whose parts were fetched apart."""
        for _ in range(MAX_REDIRECTS):
            url = self.db.value("SELECT redirect_to FROM resources WHERE url = ? AND fetched_run = ?", url, self.run.id)
            if url is None or url == goal:
                break
        return url == goal

    def known_way(self, url: str | None) -> list[str]:
        """A URL, and those that it redirected through when last asked."""
        way: list[str] = []
        while url and url not in way and len(way) <= MAX_REDIRECTS:
            way.append(url)
            url = self.db.value("SELECT redirect_to FROM resources WHERE url = ?", url)
        return way

    def respell(self, row: Row, address: Address) -> None:
        """/a to /a/, or to itself with a cookie: the same row is asked again."""
        row.fetch_url, row.hops = address.fetch_url, row.hops + 1
        self.queue.now(row, Priority.FIRST)

    def follow(self, row: Row, chain: Chain, address: Address, redirect: Redirect) -> Result:
        """Record the hop. The result names the seeds that end here."""
        if row.kind in CHECK_KINDS:
            self._check_next(row, chain, address)
            return Result()
        host = host_of(row.url)
        if chain.seeds:
            self.admission.add_seed(address.url)
        if chain.seeds and is_www_twin(address.host, host):
            self.hosts.join(address.host, self.hosts.sites[row.site].seed_host)
            self.review.new_sites()
        mention = Mention(row, row.depth, row.provenance, Kind(row.kind))
        target = self.discovery.meet(address, mention, may_be_elsewhere=address.host == host)
        self.links.replace_by_redirect(row, target, has_fragment="#" in (redirect.target or ""))
        if target.site != row.site and target.site not in self.hosts.sites:
            failure = f"it redirects to another site; to crawl that, use seed={address.fetch_url}"
            return Result(seeds=chain.seeds, seed_failure=failure)
        if chain.seeds and self.admission.is_beyond_its_path(target):
            logger.warning(
                "A seed redirects out of its folder, so scope=path stops there. To crawl on, use seed=%s",
                readable(address.fetch_url),
            )
        if target is not row and self._goes_on(row, chain, target):
            self._ask_next(row, chain, target, address)
            return Result()
        if target is row or target.state in (State.OK, State.REDIRECT):
            return Result(seeds=chain.seeds)
        return Result(seeds=chain.seeds, seed_failure=f"it redirects to {address.fetch_url}, which is {target.state}")

    def _check_next(self, row: Row, chain: Chain, address: Address) -> None:
        """The next hop is only checked too, even if it is on our own site."""
        mention = Mention(row, row.depth, row.provenance, Kind(row.kind), followed=False)
        target = self.discovery.meet(address, mention)
        self.links.replace_by_redirect(row, target, has_fragment=False)
        if target is not row and target.kind in CHECK_KINDS and self._goes_on(row, chain, target):
            self.chains[target.id] = chain
            target.fetch_url, target.hops = address.fetch_url, row.hops + 1
            self.queue.now(target)
            self.rows.save(target)

    def _goes_on(self, row: Row, chain: Chain, target: Row) -> bool:
        if target.ready_at is None or target.state == State.BLOCKED:
            return False
        if target.kind in CHECK_KINDS and row.kind not in CHECK_KINDS:
            return False
        facts = Target(
            target.state,
            target.reason,
            was_fetched=target.fetched_run == self.run.id,
            awaits_retry=target.priority == Priority.RETRY,
        )
        return follows_at_once(chain, facts, is_sitemap=row.kind in SITEMAP_KINDS)

    def _ask_next(self, row: Row, chain: Chain, target: Row, address: Address) -> None:
        waiting = self.chains.get(target.id, Chain())
        self.chains[target.id] = chain._replace(seeds=chain.seeds + waiting.seeds)
        target.fetch_url, target.hops = address.fetch_url, row.hops + 1
        can_wait = self.queue.priority_of(target) == Priority.HEAVY and not chain.seeds and not chain.cookie
        self.queue.now(target, None if can_wait else Priority.FIRST)
        self.rows.save(target)
