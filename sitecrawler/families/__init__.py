"""Families of URLs: which of them are endless, give nothing or cost the site much, as learnt from their answers."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sitecrawler.codes import Kind, Reason, State
from sitecrawler.families.fruitless import RESAMPLE_AFTER, Family
from sitecrawler.families.traps import Traps, Weighing
from sitecrawler.families.yields import Turned, Yields
from sitecrawler.pages.contents import Contents
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.sites import Site, Sites
from sitecrawler.urls import Normalizer, spread_of
from sitecrawler.visits import Visit


class Standing(NamedTuple):
    """What a row's families say of it."""

    is_trap: bool = False
    is_fruitless: bool = False


class Affected(NamedTuple):
    """The rows that must be judged again, because of what one answer has shown."""

    by_patterns: Iterable[Row] = ()  # a pattern of their site has shown itself a trap, or none after all, or slow
    by_yields: Iterable[Row] = ()  # their family has become doubtful or sound, or has been left or taken up again


class Families:
    """Judges URLs by their families, and learns from each answer. It never changes a row's state or place."""

    def __init__(self, db: Database, rows: Rows, sites: Sites, contents: Contents, normalizer: Normalizer) -> None:
        self._db, self._rows, self._sites = db, rows, sites
        self.traps = Traps(db, rows, sites, contents, normalizer)
        self.yields = Yields(db, rows, sites)
        self._samples: set[int] = set()

    def standing(self, row: Row) -> Standing:
        """Say whether a family rules a row out. None does once the row has been fetched, or is taken as a sample."""
        if not row.is_untried or row.id in self._samples:
            return Standing()
        is_trap = row.kind == Kind.PAGE and self.traps.is_trap(row)
        return Standing(is_trap, row.kind in (Kind.PAGE, Kind.FEED) and self.yields.is_left(row))

    def take_as_sample(self, row: Row) -> None:
        """Let this run ask for a row, whatever its families say."""
        self._samples.add(row.id)

    def weigh(self, row: Row, visit: Visit) -> Weighing:
        """Judge whether a page's first good answer says anything new. Call before its links are followed."""
        if row.kind != Kind.PAGE or row.state != State.OK or row.good_at is not None or not visit.document:
            return Weighing()
        return self.traps.weigh(row, visit.document, visit.compared_page, is_sample=row.id in self._samples)

    def learn(self, row: Row, before: Row, visit: Visit, weighing: Weighing) -> Affected:
        """Count a stored answer for the row's families. Return the rows that must be judged again because of it."""
        site = self._sites.crawled.get(row.site)
        if site is None or not visit.requested:
            return Affected()
        has_news = weighing.has_news
        if row.kind == Kind.PAGE and visit.latency is not None and visit.fetch.is_success and visit.status != 304:
            has_news |= self.traps.note_speed(row, visit.latency)
        if row.is_stored and before.good_at is None:
            has_news |= self.traps.compare_with_siblings(row, weighing.is_novel)
        is_evidence = before.is_untried or (row.is_stored and not before.is_stored)
        turned = self.yields.note(row, weighing.is_novel) if is_evidence else {}
        return Affected(self._unsettled(site) if has_news else (), self._judged_by(turned))

    def _unsettled(self, site: Site) -> Iterator[Row]:
        for row in self._rows.sweep(site, "kind = 'page' AND (ready_at IS NOT NULL OR reason = 'trap')"):
            self.traps.claim_session(row)
            yield row

    def _judged_by(self, turned: Turned) -> Iterator[Row]:
        # A page of content is revisited by its own history, whatever its family gives.
        is_judged = "(fetched_run IS NULL OR NOT is_stored OR is_listing)"
        condition = f"{is_judged} AND (ready_at IS NOT NULL OR reason = 'fruitless')"
        for family, id in turned.items():
            if site := self._sites.crawled.get(id):
                yield from self._members(site, family, condition)

    def due_samples(self, site: Site) -> list[Row]:
        """Choose a few skipped rows to ask for now and then, since a site changes and a sample can mislead."""
        found = []
        for family in self.yields.due_for_samples(site.id):
            found += _samples_of(self._members(site, family, f"reason = '{Reason.FRUITLESS}'"))
        sampled_at = self._db.value("SELECT traps_sampled_at FROM sites WHERE id = ?", site.id)
        if sampled_at is None or abs(self._db.now - sampled_at) >= RESAMPLE_AFTER:
            self._db.execute("UPDATE sites SET traps_sampled_at = ? WHERE id = ?", (self._db.now, site.id))
            if sampled_at and self.traps.has_traps(site.id):
                found += _samples_of(self._rows.sweep(site, f"reason = '{Reason.TRAP}'"))
        return found

    def _members(self, site: Site, family: Family, condition: str) -> Iterator[Row]:
        rows = self._rows.sweep(site, f"url GLOB ? AND {condition}", family.glob)
        return (row for row in rows if family.covers(row.url))


def _samples_of(rows: Iterator[Row]) -> list[Row]:
    """Choose the row that was found last, where something new is likeliest, and one from anywhere."""
    newest = anywhere = None
    for row in rows:
        newest = row if newest is None or row.id > newest.id else newest
        anywhere = row if anywhere is None or spread_of(row.url) < spread_of(anywhere.url) else anywhere
    return [row for row in (newest, anywhere) if row]
