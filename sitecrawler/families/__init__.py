"""Families of URLs whose answers add nothing, be they endless or merely useless.

Only views of what we have, and URLs that were found on pages that added nothing, are sampled and then skipped. The
items that a real page names are each fetched once, last if their family looks poor.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cachetools import LRUCache

from sitecrawler.codes import Kind, Provenance, Reason, State
from sitecrawler.families import loops, views
from sitecrawler.families.family import Family, Patience, Yield
from sitecrawler.families.heavy import Costs
from sitecrawler.families.learning import Learning, Miss
from sitecrawler.families.paging import is_later_page
from sitecrawler.families.sessions import Sessions
from sitecrawler.families.templates import template_of
from sitecrawler.families.worth import Weighing, Worth
from sitecrawler.pages.contents import Contents
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.sites import Site, Sites
from sitecrawler.urls import Normalizer, spread_of
from sitecrawler.visits import Visit

_HOPS = 3  # for which a lead is credited, as from an index through a list and a redirect
_IS_SKIPPED = f"reason IN ('{Reason.TRAP}', '{Reason.FRUITLESS}')"


class Affected(NamedTuple):
    """The rows that must be judged again, because of what one answer has shown."""

    by_patterns: Iterable[Row] = ()  # a parameter has shown itself a session id, or a kind of page slow
    by_families: Iterable[Row] = ()  # theirs has become doubtful or sound, or has been left or taken up again


class Families:
    """Judges URLs by their families, and learns from each answer. It never changes a row's state or place."""

    def __init__(self, db: Database, rows: Rows, sites: Sites, contents: Contents, normalizer: Normalizer) -> None:
        self._rows, self._sites = rows, sites
        self._learning, self._worth = Learning(db, rows), Worth(db, rows, contents, normalizer)
        self.sessions, self.costs = Sessions(db, rows, sites, contents), Costs(db)
        self._samples: set[int] = set()
        self._credited: LRUCache[int, bool] = LRUCache(5000)

    def objection(self, row: Row) -> Reason | None:
        """Say why an unfetched row is to be skipped, if it is."""
        if not row.is_untried or row.id in self._samples or row.kind not in (Kind.PAGE, Kind.FEED):
            return None
        if self.is_left(row):
            return Reason.TRAP if row.provenance >= Provenance.REPETITIVE else Reason.FRUITLESS
        if row.kind != Kind.PAGE or self._is_exempt(row):
            return None
        is_another_session = self.sessions.original_of(row.site, row.url) not in (None, row.id)
        return Reason.TRAP if is_another_session or loops.repeats_itself(row.url, row.provenance) else None

    def is_doubtful(self, row: Row) -> bool:
        return any(family.is_doubtful and not family.is_wide for family in self._judging(row))

    def gives_little(self, row: Row) -> bool:
        return any(family.gives_little and not family.is_wide for family in self._judging(row))

    def is_left(self, row: Row) -> bool:
        return any(family.is_left and self._may_skip(row, family) for family in self._judging(row))

    def _is_exempt(self, row: Row) -> bool:
        return row.depth == 0 or self._sites.allows_trap(row.site, row.url)

    def _judging(self, row: Row) -> list[Family]:
        found = self._learning.families_of(row.site, row.url)
        if not found or self._is_exempt(row):
            return []
        # A sitemap's entries are all asked for, but a wiki's feed lists its diffs.
        is_listed = row.provenance == Provenance.LISTED and row.fetched_at is None and found[0].template
        return [] if is_listed else found

    def _may_skip(self, row: Row, family: Family) -> bool:
        """Whether a family's record may decide for this member."""
        site = self._sites.crawled.get(row.site)
        if site and site.params.check and Yield.ERROR in family.evidence:  # it wants every dead link
            return False
        if family.template is None or row.kind == Kind.FEED or _is_suspect(row):
            return True
        is_a_view = views.viewed_page(row.url, self._rows.find) is not None
        if row.provenance == Provenance.REPETITIVE and is_a_view:
            return True
        if family.is_wide:
            return False
        if is_a_view or family.repeat_their_sources:
            return True
        source = self._rows.get(row.found_on).url if row.found_on else ""
        is_only_in_a_menu = row.provenance == Provenance.BESIDE and not (
            family.has_content or Yield.OLD_NEWS in family.evidence
        )
        return is_only_in_a_menu or views.only_names_its_source(row.url, family.name, source)

    def take_as_sample(self, row: Row) -> None:
        """Let this run ask for a row, whatever its families say."""
        self._samples.add(row.id)

    def weigh(self, row: Row, visit: Visit) -> Weighing:
        """Judge whether a page's first good answer adds anything. Call before its links are followed."""
        is_first = row.good_at is None or (row.noindex and visit.page is not None)
        if row.kind != Kind.PAGE or row.state != State.OK or not is_first or not visit.document:
            return Weighing()
        has_families = bool(self._learning.families_of(row.site, row.url))
        return self._worth.weigh(row, visit.document, visit.compared_page, has_families, visit.obeyed.noindex)

    def learn(self, row: Row, before: Row, visit: Visit, weighing: Weighing) -> Affected:
        """Count a stored answer for the row's families. Return the rows that must be judged again because of it."""
        site = self._sites.crawled.get(row.site)
        if site is None or not visit.requested:
            return Affected()
        has_news = False
        if row.kind == Kind.PAGE and visit.latency is not None and visit.fetch.is_success and visit.status != 304:
            has_news |= self.costs.note_speed(row, visit.latency)
        if row.is_stored and before.good_at is None:
            has_news |= self.sessions.compare_with_siblings(row, weighing.is_novel)
        is_evidence = before.is_untried or (row.is_stored and not before.is_stored)
        turned = self._count(row, weighing) if is_evidence and row.depth and row.kind in (Kind.PAGE, Kind.FEED) else []
        return Affected(self._unsettled(site) if has_news else (), self._judged_by(site, turned))

    def _count(self, row: Row, weighing: Weighing) -> list[Family]:
        answer, repeated = self._worth.yield_of(row, weighing)
        if answer is None:
            return []
        if answer.adds:
            turned = self._learning.note_addition(row.site, row.url, answer)
            return turned + (self._credit(row) if answer is Yield.CONTENT else [])
        source = self._rows.get(row.found_on).url if row.found_on else ""
        is_a_view = views.viewed_page(row.url, self._rows.find) is not None
        if answer is Yield.OLD_NEWS and row.kind == Kind.PAGE and row.provenance == Provenance.LISTED:
            return []
        patience = _patience(row, source, is_a_view)
        wide_patience = _wide_patience(row, source, is_a_view, max(patience, Patience.PAGE))
        return self._learning.note_miss(row.site, Miss(row.url, answer, patience, wide_patience, repeated == source))

    def _credit(self, page: Row) -> list[Family]:
        """Count a lead for the pages through which content was found, back to one that has content of its own."""
        turned, id = [], page.found_on
        for _ in range(_HOPS):
            if id is None or id in self._credited:
                break
            self._credited[id] = True
            row = self._rows.get(id)
            if row.site == page.site:
                turned += self._learning.note_addition(row.site, row.url, Yield.LEAD)
            id = None if row.is_stored and not row.is_listing and not row.link_provenance else row.found_on
        return turned

    def _unsettled(self, site: Site) -> Iterator[Row]:
        for row in self._rows.sweep(site, "kind = 'page' AND (ready_at IS NOT NULL OR reason = 'trap')"):
            self.sessions.claim(row)
            yield row

    def _judged_by(self, site: Site, turned: list[Family]) -> Iterator[Row]:
        # A page of content is revisited by its own history, whatever its family gives.
        is_judged = "(fetched_run IS NULL OR NOT is_stored OR is_listing)"
        for family in dict.fromkeys(turned):
            yield from self._members(site, family, f"{is_judged} AND (ready_at IS NOT NULL OR {_IS_SKIPPED})")

    def due_samples(self, site: Site) -> list[Row]:
        """Choose a few skipped rows to ask for now and then, since a site changes and a sample can mislead."""
        chosen: list[Row] = []
        for family in self._learning.due_for_samples(site.id):
            if sum(family.covers(row.url) for row in chosen) < 2:  # families overlap
                chosen += _samples_of(self._members(site, family, _IS_SKIPPED))
        return chosen

    def _members(self, site: Site, family: Family, condition: str) -> Iterator[Row]:
        rows = self._rows.sweep(site, f"url GLOB ? AND {condition}", family.glob)
        return (row for row in rows if family.covers(row.url))


def _is_suspect(row: Row) -> bool:
    """Whether the row was found only on pages that added nothing.

    One such page counts only against a URL with a date or filters, so that a thin catalogue under a thin list is safe.
    """
    if row.provenance == Provenance.REPETITIVE:
        return views.names_a_date_or_filters(row.url)
    return row.provenance > Provenance.REPETITIVE


def _patience(row: Row, source: str, is_a_view: bool) -> Patience:
    if views.known_view(row.url):
        return Patience.KNOWN_VIEW
    if row.kind == Kind.FEED:
        return Patience.FEED
    if source and template_of(source).form == template_of(row.url).form:
        return Patience.VIEW if is_a_view and not views.is_a_step(row.url, source) else Patience.CHAIN
    return Patience.VIEW if is_a_view and not is_later_page(row.url) else Patience.PAGE


def _wide_patience(row: Row, source: str, is_a_view: bool, for_queries: Patience) -> Patience | None:
    if "?" in row.url:
        return for_queries if row.provenance >= Provenance.REPETITIVE and (is_a_view or _is_suspect(row)) else None
    if not (_is_suspect(row) and loops.grows_from(row.url, source) and row.url.count("/") > source.count("/")):
        return None
    is_a_loop = row.provenance == Provenance.ECHO and loops.most_repeats(row.url) > 1
    return Patience.KNOWN_VIEW if is_a_loop else Patience.CHAIN


def _samples_of(rows: Iterator[Row]) -> list[Row]:
    """Choose the row that was found last, where something new is likeliest, and one from anywhere."""
    newest = anywhere = None
    for row in rows:
        newest = row if newest is None or row.id > newest.id else newest
        anywhere = row if anywhere is None or spread_of(row.url) < spread_of(anywhere.url) else anywhere
    return [row for row in (newest, anywhere) if row]
