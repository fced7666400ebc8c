"""Taking in a successful answer: a page, a sitemap or feed, or a 304."""

from collections.abc import Mapping
from dataclasses import dataclass

from sitecrawler.items import Document, Visit
from sitecrawler.policy.codes import SITEMAP_KINDS, Kind, Reason, State
from sitecrawler.policy.urls import Address, origin_of
from sitecrawler.store.contents import Contents, text_digest
from sitecrawler.store.context import Context
from sitecrawler.store.discovery import Discovery
from sitecrawler.store.listings import GUESSED_SITEMAP, Listings
from sitecrawler.store.patterns import Patterns
from sitecrawler.store.rows import Row
from sitecrawler.store.schedule import Schedule

SLOW_PAGE_SECONDS = 1.0


@dataclass
class Answers:
    context: Context
    contents: Contents
    discovery: Discovery
    listings: Listings
    patterns: Patterns
    schedule: Schedule

    def take(self, row: Row, visit: Visit, addresses: Mapping[str, Address]) -> None:
        context = self.context
        was_whole = row.reason != Reason.RESOURCE_FAILED
        row.state, row.failures, row.refusals, row.hops = State.OK, 0, 0, 0
        if visit.status != 304 or row.reason != Reason.TOO_MANY_LINKS:
            row.reason = None
        if self._turns_out_a_page(row, visit):
            row.kind = Kind.PAGE
            context.tally["new_urls"] += 1
        changed: bool | None = False
        if visit.status == 304:
            self._not_modified(row, visit)
        elif visit.listing:
            self.contents.remove(row)
            row.kind, row.etag, row.last_modified = visit.listing.kind, visit.etag, visit.last_modified
            changed = self.listings.close_listing(row)
        elif row.kind in SITEMAP_KINDS and context.params.sitemaps == "on":
            row.state, row.reason, row.etag, row.last_modified = State.FAILED, Reason.UNREADABLE, None, None
        elif row.kind == Kind.PAGE:
            changed = self._page(row, visit, addresses, was_whole)
        if row.kind == Kind.PAGE:
            self.listings.weigh_advice(row, changed)
            self._note_speed(row, visit)
        elif row.kind == Kind.SITEMAP:
            self.listings.want_undated_children(row)
        self.schedule_revisit(row, bool(changed))
        if row.state == State.OK:
            row.good_at = visit.at

    def schedule_revisit(self, row: Row, changed: bool) -> None:
        revisit = self.schedule.revisit
        if row.fetched_at is not None:
            compared_with = row.good_at if row.state == State.OK and row.good_at else row.fetched_at
            elapsed = max(0.0, self.context.now - compared_with)
            row.visits, row.changes, row.watched = row.history.after(elapsed, changed)
        row.vouched = row.vouched and row.state == State.OK
        self.schedule.later(row, revisit.longest if row.vouched else revisit.interval(row.history))

    def _turns_out_a_page(self, row: Row, visit: Visit) -> bool:
        """A supposed sitemap or feed that is HTML, except the error page that many sites give our guess."""
        if row.kind not in SITEMAP_KINDS or visit.document is None or row.site not in self.context.sites:
            return False
        return row.url != origin_of(row.url) + GUESSED_SITEMAP

    def _not_modified(self, row: Row, visit: Visit) -> None:
        row.etag, row.last_modified = visit.etag or row.etag, visit.last_modified or row.last_modified
        row.nofollow |= visit.directives.nofollow
        if visit.directives.noindex and row.kind == Kind.PAGE:
            self.contents.hide(row)
        elif visit.directives.noarchive and not row.noarchive:
            row.noarchive = True
            self.contents.drop_text(row)

    def _page(self, row: Row, visit: Visit, addresses: Mapping[str, Address], was_whole: bool) -> bool | None:
        """Whether it has changed, or None if there was no copy to compare it with."""
        directives, document = visit.directives, visit.document
        row.noindex, row.nofollow, row.noarchive = (directives.noindex, directives.nofollow, directives.noarchive)
        self.contents.note_weight(row, document.weight if document else None)
        self.contents.note_rendering(row, visit.rendering)
        if document and not document.is_readable:
            row.state, row.reason, row.etag, row.last_modified = State.FAILED, document.problem, None, None
            if row.noindex:
                self.contents.hide(row)
            return None
        had_copy = row.digest is not None
        is_partial = visit.rendering is not None and visit.rendering.problem == Reason.RESOURCE_FAILED
        if had_copy and was_whole and is_partial and not (row.noindex or row.noarchive):
            row.reason = Reason.RESOURCE_FAILED  # one outage must not empty the copy
            return None
        changed = self._read(row, visit, document or Document(), addresses)
        if row.digest is not None:
            row.etag, row.last_modified = visit.etag, visit.last_modified
        return changed if had_copy else None

    def _read(self, row: Row, visit: Visit, document: Document, addresses: Mapping[str, Address]) -> bool:
        row.reason = document.problem or (visit.rendering.problem if visit.rendering else None)
        is_first, of_text = row.good_at is None, text_digest(document)
        if visit.document and is_first:
            self.patterns.judge(row, document, of_text)
        targets = self.discovery.take_links(row, document.links, addresses, not (row.noindex or row.noarchive))
        self.discovery.take_attachments(
            row, (addresses[url] for url in document.feeds), (addresses[url] for url in document.assets)
        )
        if row.noindex or visit.document is None:
            self.contents.remove(row)
            return True
        changed = self.contents.keep(row, document, of_text, targets, visit.directives)
        if is_first:
            self.patterns.compare_with_siblings(row)
        return changed

    def _note_speed(self, row: Row, visit: Visit) -> None:
        if visit.latency is not None and visit.status != 304:
            row.seconds = visit.latency
            row.slow_run = (row.slow_run or self.context.run) if visit.latency >= SLOW_PAGE_SECONDS else None
            self.patterns.note_speed(row, visit.latency)
