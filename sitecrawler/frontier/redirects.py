"""Redirects. Each hop is a row, so it meets scope, robots.txt and pace like any link."""

import logging
from dataclasses import dataclass
from typing import NamedTuple

from sitecrawler.codes import CHECK_KINDS, MAX_REDIRECTS, SITEMAP_KINDS, Kind, Priority, Reason, State
from sitecrawler.frontier.admission import Admission
from sitecrawler.frontier.discovery import Discovery, Mention
from sitecrawler.frontier.jobs import Jobs
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.review import Review
from sitecrawler.health.seeds import Fate
from sitecrawler.pages import Pages
from sitecrawler.policy.scope import is_www_twin
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Sites
from sitecrawler.urls import Address, host_of, readable
from sitecrawler.visits import Chain, Visit

logger = logging.getLogger(__name__)


class Hop(NamedTuple):
    """A redirect that can be followed."""

    address: Address
    chain: Chain  # with this hop
    has_fragment: bool


class Target(NamedTuple):
    """Where a redirect leads. The rules have admitted it."""

    state: str
    reason: str | None = None
    was_fetched: bool = False  # in this run
    awaits_retry: bool = False


def follows_at_once(chain: Chain, target: Target, is_sitemap: bool) -> bool:
    """Whether a redirect's target is fetched next. Otherwise it keeps its own schedule."""
    if target.was_fetched:
        # Back at a gate that turned us away, now with its cookie.
        return bool(chain.cookie) and (target.state == State.REDIRECT or target.reason == Reason.REDIRECT_LOOP)
    if chain.seeds:
        return True
    return not target.awaits_retry and (is_sitemap or target.state == State.QUEUED)


@dataclass
class Redirects:
    """Follows chains of redirects from row to row, and says where their seeds end."""

    run: RunLog
    rows: Rows
    sites: Sites
    pages: Pages
    jobs: Jobs
    queue: Queue
    admission: Admission
    review: Review
    discovery: Discovery

    def start_chain(self, row: Row, seed: str) -> None:
        self.keep_chain(row, Chain((*self.take_chain(row).seeds, seed)))

    def take_chain(self, row: Row) -> Chain:
        """Return the chain that was waiting for this row, and forget it."""
        return self.jobs.chains.pop(row.id, Chain())

    def keep_chain(self, row: Row, chain: Chain) -> None:
        """Have a chain wait for this row's next answer."""
        if chain != Chain():
            self.jobs.chains[row.id] = chain

    def next_hop(self, row: Row, chain: Chain, visit: Visit) -> Hop | None:
        """Return where the visit redirects to, unless it does not, or the chain loops or has grown too long."""
        redirect, address = visit.redirect, visit.redirect_address
        if redirect is None or address is None:
            return None
        if address.url != row.url and not redirect.cookie and self._leads_to(address.url, row.url):
            return None
        longer = chain.after_hop(row.fetch_url, address.fetch_url, row.hops, redirect.cookie, redirect.jar)
        return longer and Hop(address, longer, has_fragment="#" in (redirect.target or ""))

    def _leads_to(self, url: str | None, goal: str) -> bool:
        """Follow this run's recorded redirects, to find a loop whose parts were fetched apart."""
        for _ in range(MAX_REDIRECTS):
            row = self.rows.find(url) if url else None
            url = row.redirect_to if row and row.fetched_run == self.run.id else None
            if url is None or url == goal:
                break
        return url == goal

    def known_way(self, url: str | None) -> list[str]:
        """List a URL, and those that it redirected through when last asked."""
        way: list[str] = []
        while url and url not in way and len(way) <= MAX_REDIRECTS:
            way.append(url)
            url = row.redirect_to if (row := self.rows.find(url)) else None
        return way

    def respell(self, row: Row, hop: Hop | None) -> bool:
        """Queue the row again if it redirects to itself, as /a does to /a/, or as a gate does with a cookie."""
        if hop is None or hop.address.url != row.url:
            return False
        row.fetch_url, row.hops = hop.address.fetch_url, row.hops + 1
        self.queue.now(row, Priority.FIRST)
        return True

    def follow(self, row: Row, hop: Hop) -> Fate:
        """Give the hop's target a row, and queue it if the chain goes on. Return the fate of seeds that end here."""
        if row.kind in CHECK_KINDS:
            self._check_next(row, hop)
            return Fate()
        address, seeds, host = hop.address, hop.chain.seeds, host_of(row.url)
        if seeds:
            self.admission.add_seed(address.url)
        if seeds and is_www_twin(address.host, host):
            self.review.join(address.host, self.sites.crawled[row.site].seed_host)
        mention = Mention(row, row.depth, row.provenance, Kind(row.kind))
        target = self.discovery.meet(address, mention, may_be_elsewhere=address.host == host)
        self.pages.store_redirect(row, target, hop.has_fragment)
        if target.site != row.site and target.site not in self.sites.crawled:
            return Fate(seeds, f"it redirects to another site; to crawl that, use seed={address.fetch_url}")
        if seeds and self.admission.is_beyond_its_path(target):
            logger.warning(
                "A seed redirects out of its folder, so scope=path stops there. To crawl on, use seed=%s",
                readable(address.fetch_url),
            )
        if self._goes_on(row, hop.chain, target):
            self._ask_next(row, hop, target)
            return Fate()
        if target is row or target.state in (State.OK, State.REDIRECT):
            return Fate(seeds)
        return Fate(seeds, f"it redirects to {address.fetch_url}, which is {target.state}")

    def _check_next(self, row: Row, hop: Hop) -> None:
        """Follow the redirect of an outside link or an asset. Its target is only checked too, even on our own site."""
        mention = Mention(row, row.depth, row.provenance, Kind(row.kind), followed=False)
        target = self.discovery.meet(hop.address, mention)
        self.pages.store_redirect(row, target, has_fragment=False)
        if target.kind in CHECK_KINDS and self._goes_on(row, hop.chain, target):
            self.keep_chain(target, hop.chain)
            target.fetch_url, target.hops = hop.address.fetch_url, row.hops + 1
            self.queue.now(target)

    def _goes_on(self, row: Row, chain: Chain, target: Row) -> bool:
        if target is row or not target.is_on_queue or target.state == State.BLOCKED:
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

    def _ask_next(self, row: Row, hop: Hop, target: Row) -> None:
        chain = hop.chain
        self.keep_chain(target, chain._replace(seeds=chain.seeds + self.take_chain(target).seeds))
        target.fetch_url, target.hops = hop.address.fetch_url, row.hops + 1
        can_wait = self.queue.priority_of(target) == Priority.HEAVY and not chain.seeds and not chain.cookie
        self.queue.now(target, None if can_wait else Priority.FIRST)
