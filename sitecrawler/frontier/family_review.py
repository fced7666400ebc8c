"""Applying what has been learnt about a family of URLs to the members that are stored."""

from collections.abc import Iterable
from dataclasses import dataclass

from sitecrawler.codes import Priority, Reason, State
from sitecrawler.families.fruitless import RESAMPLE_AFTER, Family
from sitecrawler.frontier.admission import Admission
from sitecrawler.frontier.hosts import Hosts, Site
from sitecrawler.frontier.patterns import Patterns
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.rates import ChangeRates, rate_family
from sitecrawler.frontier.rows import Row, Rows
from sitecrawler.frontier.yields import Yields
from sitecrawler.policy.order import spread_of
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog

_MOVABLE = (Priority.NEW, Priority.DOUBTFUL, Priority.REVISIT)


@dataclass
class FamilyReview:
    db: Database
    run: RunLog
    rows: Rows
    hosts: Hosts
    patterns: Patterns
    yields: Yields
    rates: ChangeRates
    queue: Queue
    admission: Admission

    def apply(self) -> None:
        while sites := self.patterns.take_sites_with_news():
            for site in sites:
                self._by_patterns(self.hosts.sites[site])
        for family, site in self.yields.take_news().items():
            if site in self.hosts.sites:
                self._by_yield(self.hosts.sites[site], family)
        for site, name in self.rates.take_changed_families():
            self._look_at_all(self.hosts.sites[site], name)

    def _by_patterns(self, site: Site) -> None:
        """One of them has shown itself a trap, or none after all, or slow."""
        for row in self.rows.sweep(site.id, site.host, "kind = 'page' AND (ready_at IS NOT NULL OR reason = 'trap')"):
            self.patterns.claim_session(row)
            self.admission.apply(row)
            if row.ready_at is not None and row.priority in _MOVABLE and self.patterns.is_heavy(row):
                self.queue.place(row, Priority.HEAVY, row.ready_at)

    def _by_yield(self, site: Site, family: Family) -> None:
        # A page of content is revisited by its own history, whatever its family gives.
        is_judged = "(fetched_run IS NULL OR digest IS NULL OR is_listing)"
        for row in self._members(site, family, f"{is_judged} AND (ready_at IS NOT NULL OR reason = 'fruitless')"):
            if row.fetched_run is None:
                was_queued = row.state == State.QUEUED
                self.admission.apply(row)
                if was_queued and row.reason == Reason.FRUITLESS and row.found_on:
                    self.admission.give_a_trial(row, self.rows.get(row.found_on), is_featured=False)
                if row.state == State.QUEUED and row.priority in _MOVABLE:
                    self.queue.now(row)
            elif not self.queue.is_due(row):
                self.queue.recompute(row)

    def _members(self, site: Site, family: Family, condition: str) -> Iterable[Row]:
        rows = self.rows.sweep(site.id, site.host, f"url GLOB ? AND {condition}", family.glob)
        return (row for row in rows if family.covers(row.url))

    def _look_at_all(self, site: Site, name: str) -> None:
        condition = "digest IS NOT NULL AND ready_at IS NOT NULL AND fetched_run != ? AND NOT trusts_lastmod"
        for row in self.rows.sweep(site.id, site.host, condition, self.run.id):
            if rate_family(row) == name and not self.queue.is_due(row):
                self.queue.now(row)

    def sample_again(self) -> None:
        """Now and then, since a site changes and a sample can mislead."""
        for site in list(self.hosts.sites.values()):
            for family in self.yields.due_for_samples(site.id):
                self._sample(self._members(site, family, f"reason = '{Reason.FRUITLESS}'"))
            sampled_at = self.db.value("SELECT traps_sampled_at FROM sites WHERE id = ?", site.id)
            if sampled_at is None or abs(self.db.now - sampled_at) >= RESAMPLE_AFTER:
                self.db.execute("UPDATE sites SET traps_sampled_at = ? WHERE id = ?", (self.db.now, site.id))
                if sampled_at and self.patterns.has_traps(site.id):
                    self._sample(self.rows.sweep(site.id, site.host, f"reason = '{Reason.TRAP}'"))

    def _sample(self, rows: Iterable[Row]) -> None:
        """One that was found last, where something new is likeliest, and one from anywhere."""
        newest = anywhere = None
        for row in rows:
            newest = row if newest is None or row.id > newest.id else newest
            anywhere = row if anywhere is None or spread_of(row.url) < spread_of(anywhere.url) else anywhere
        for row in filter(None, (newest, anywhere)):
            self.patterns.samples.add(row.id)
            self.admission.apply(row)
            self.rows.save(row)
