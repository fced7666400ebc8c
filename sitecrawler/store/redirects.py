"""Redirects. Each hop is a row, so it meets scope, robots.txt and pace like any link."""

from dataclasses import replace

from sitecrawler.items import Chain, Redirect
from sitecrawler.policy.codes import CHECK_KINDS, SITEMAP_KINDS, Kind, Priority, Reason, State
from sitecrawler.policy.scope import MAX_REDIRECTS, is_www_twin
from sitecrawler.policy.urls import Address, host_of
from sitecrawler.store.context import Context
from sitecrawler.store.discovery import Discovery, Mention
from sitecrawler.store.hosts import Hosts
from sitecrawler.store.rows import Row
from sitecrawler.store.schedule import Schedule


class Redirects:
    def __init__(self, context: Context, hosts: Hosts, discovery: Discovery, schedule: Schedule) -> None:
        self._context = context
        self._hosts = hosts
        self._discovery = discovery
        self._schedule = schedule
        #: The chains in progress, by the row that each is waiting for. A seed starts one.
        self.chains: dict[int, Chain] = {}

    def step(self, row: Row, chain: Chain, redirect: Redirect, address: Address) -> Chain | None:
        """The chain after this hop, or None if it loops or has grown too long."""
        asked = chain.asked | {(row.fetch_url, chain.cookie)}
        if row.hops >= MAX_REDIRECTS or (address.fetch_url, redirect.cookie) in asked:
            return None
        if address.url != row.url and not redirect.cookie and self._leads_to(address.url, row.url):
            return None
        return replace(chain, asked=asked, cookie=redirect.cookie, jar=redirect.jar)

    def _leads_to(self, url: str | None, goal: str) -> bool:
        """Follow this run's recorded redirects, for a loop whose parts were fetched apart."""
        for _ in range(MAX_REDIRECTS):
            url = self._context.db.value(
                "SELECT redirect_to FROM resources WHERE url = ? AND fetched_run = ?", url, self._context.run
            )
            if url is None or url == goal:
                break
        return url == goal

    def respell(self, row: Row, chain: Chain, address: Address) -> None:
        """/a to /a/, or to itself with a cookie: the same row is asked again."""
        row.fetch_url, row.hops = address.fetch_url, row.hops + 1
        self.chains[row.id] = chain
        self._schedule.now(row, Priority.FIRST)

    def follow(self, row: Row, chain: Chain, address: Address) -> tuple[bool, Row | None]:
        """Record the hop. Returns whether the chain goes on, and the target if it has a row."""
        if row.kind in CHECK_KINDS:
            return False, None
        host = host_of(row.url)
        if chain.seeds and is_www_twin(address.host, host):
            self._hosts.join(address.host, self._context.sites[row.site].seed_host)
        mention = Mention(row, row.depth, row.lineage, Kind(row.kind))
        target = self._discovery.meet(address, mention, may_be_elsewhere=address.host == host)
        self._discovery.set_edges(row, {target.id: (None, 0)})
        if target is row or not self._goes_on(row, chain, target):
            return False, target
        waiting = self.chains.get(target.id, Chain())
        self.chains[target.id] = replace(chain, seeds=chain.seeds + waiting.seeds)
        target.fetch_url, target.hops = address.fetch_url, row.hops + 1
        is_last = self._schedule.band_of(target) == Priority.HEAVY and not chain.seeds and not chain.cookie
        self._schedule.now(target, None if is_last else Priority.FIRST)
        self._context.rows.save(target)
        return True, target

    def _goes_on(self, row: Row, chain: Chain, target: Row) -> bool:
        if target.state in (State.SKIPPED, State.BLOCKED) or target.kind in CHECK_KINDS:
            return False
        if target.site != row.site and target.site not in self._context.sites:
            return False
        if target.fetched_run == self._context.run:
            # Back at a gate that turned us away, now with its cookie.
            return bool(chain.cookie) and (target.state == State.REDIRECT or target.reason == Reason.REDIRECT_LOOP)
        if target.band == Priority.RETRY and not chain.seeds:
            return False
        return bool(chain.seeds) or row.kind in SITEMAP_KINDS or target.state == State.QUEUED
