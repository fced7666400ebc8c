"""Stored pages: their copies, links, changes and versions, and the facts that the audit needs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sitecrawler.codes import CHECK_KINDS, NOT_RENDERED, WITHHELD, Reason, Removal
from sitecrawler.extract.media import Media, declared_media
from sitecrawler.extract.values import Document, Page, Section
from sitecrawler.pages import copies, details
from sitecrawler.pages.changes import (
    Version,
    as_compared,
    content_digest,
    links_that_differ,
    what_changed,
    what_changed_across_readings,
)
from sitecrawler.pages.contents import Contents, Copy
from sitecrawler.pages.facts import Facts
from sitecrawler.pages.links import Links, References
from sitecrawler.pages.ticks import without_ticks
from sitecrawler.policy.directives import Directives
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.units import parse_date
from sitecrawler.visits import Visit


class Change(NamedTuple):
    """What a visit has shown to be different."""

    differs: bool | None = None  # None if there was nothing to compare with
    altered_links: tuple[int, ...] = ()  # the targets that a page has dropped, gained or given another text
    main_links: frozenset[str] = frozenset()


def keeps_stored_copy(
    reason: str | None, previous_reason: str | None, has_copy: bool, is_rendered: bool = False
) -> bool:
    """Whether a body that arrived with this reason is too poor to replace what we have."""
    if reason in NOT_RENDERED:  # we have only the raw HTML
        return has_copy and is_rendered
    if reason == Reason.RESOURCE_FAILED:  # once is bad luck. After that it is judged like any answer
        return has_copy and previous_reason not in (Reason.RESOURCE_FAILED, Reason.DOUBTED)
    return reason in (Reason.UNREADABLE, Reason.TOO_COMPLEX, *WITHHELD)


class Pages:
    """Takes in what a visit brought of a page, and says what has changed."""

    def __init__(self, db: Database, run: RunLog, rows: Rows) -> None:
        self.contents = Contents(db, run, rows)
        self.links = Links(db, run)
        self.facts = Facts(db, run)

    def is_too_poor(self, row: Row, reason: str | None, previous_reason: str | None, visit: Visit) -> bool:
        """Whether the visit's body must leave the stored copy as it is."""
        is_rendered = bool(visit.rendering) and self.contents.is_rendered(row.id)
        return keeps_stored_copy(reason, previous_reason, row.is_stored, is_rendered)

    def keep(self, row: Row, visit: Visit) -> None:
        """Keep the stored copy, but obey the directives that came with this visit."""
        row.nofollow |= visit.directives.nofollow
        self.contents.restrict(row, visit.obeyed.noindex, visit.obeyed.noarchive and not row.noarchive)
        if visit.directives.max_snippet is not None:
            self.contents.limit_snippet(row, visit.directives.max_snippet)
        if visit.status != 304 or visit.directives != Directives():  # only a whole answer can show them lifted
            row.drop_validators()

    def store(self, row: Row, visit: Visit, references: References, ignored: Sequence[re.Pattern[str]]) -> Change:
        """Replace the page's copy, links and facts with those of this visit. What `ignored` matches is no change."""
        directives, had_copy = visit.directives, row.is_stored
        row.noindex, row.nofollow, row.noarchive = directives.noindex, directives.nofollow, directives.noarchive
        old_links = self.links.targets(row) if row.needs_rereading else []
        old_main_links = self.links.main_targets(row, ignored) if had_copy else {}
        altered_links = self.links.replace(row, references)
        self.facts.save_markup(row, visit, references.fragment_targets)
        if visit.obeyed.noarchive or row.reason == Reason.DROPPED:
            self.contents.erase_versions(row)
        if visit.page is None:
            self.contents.remove(row, _why_removed(row, visit))
            if had_copy or visit.document or visit.obeyed.noindex or row.reason == Reason.DROPPED:
                return Change(True if had_copy else None)
            return Change(self.contents.compare_file(row, visit.etag, visit.last_modified, visit.length))

        document, addresses = visit.document or Document(Page()), visit.addresses or {}
        main_links = frozenset(addresses[link].url for link in document.main_links if link in addresses)
        compared_links = {url for url in main_links if not any(pattern.search(url) for pattern in ignored)}
        digest = content_digest(without_ticks(visit.compared_page.judged_text, ignored), compared_links)
        copy = _copy_of(row, visit, visit.page, document, digest)
        row.is_listing, row.dated_at = document.is_listing, _dated_at(visit)
        is_the_same_file = _is_the_same_file(row, visit)
        row.etag, row.last_modified = visit.etag, visit.last_modified
        if not had_copy:
            self.contents.add(row, copy)
            return Change(None, altered_links, main_links)
        stored = self.contents.get(row.id)
        came, went = links_that_differ(old_main_links, compared_links - {row.url})
        if row.needs_rereading and is_the_same_file:
            parts = []
        elif row.needs_rereading:
            old, new = as_compared(stored, ignored), as_compared(copy.page, ignored)
            parts = what_changed_across_readings(old, new, [row.url, *old_links], compared_links)
            came, went = [url for url in came if url not in old_links], []
        else:
            parts = what_changed(Version.of(stored, row.digest or b"", ignored), Version.of(copy.page, digest, ignored))
            parts += ["links"] if any(old_main_links[url] for url in went) and "links" not in parts else []
        links = {"links_added": came[: details.MOST_LINKS], "links_removed": went[: details.MOST_LINKS]}
        self.contents.replace(row, copy, stored, parts, {name: urls for name, urls in links.items() if urls})
        return Change(bool(parts), altered_links, main_links)

    def store_redirect(self, row: Row, target: Row, has_fragment: bool) -> None:
        """Make a redirect's target its only reference."""
        if row.kind in CHECK_KINDS:  # what is only checked has no rows in `links`
            self.links.set_attachments(row, {target.id})
        else:
            self.links.set_edges(row, {target.id: (None, 0, 0)})
        if has_fragment:
            self.facts.mark_as_read(row)
        else:
            self.facts.clear(row)

    def store_check(self, row: Row, visit: Visit, assets: set[int]) -> None:
        """Store what an outside link or an asset has answered. Only a stylesheet names other assets."""
        self.links.set_attachments(row, assets)
        if visit.stylesheet_assets is not None:
            self.facts.mark_as_read(row)

    def withdraw(self, row: Row, why: Removal) -> None:
        """Remove the copy, the links and the facts of a page that we may no longer read."""
        if row.is_stored or row.good_at is not None:
            self.links.drop_all(row)
            self.facts.clear(row)
        self.contents.remove(row, why)


def _copy_of(row: Row, visit: Visit, page: Page, document: Document, digest: bytes) -> Copy:
    unquotable = tuple(piece for piece in document.unquotable if piece in (page.main_text or ""))
    return Copy(
        page,
        digest=digest,
        text_digest=copies.text_digest(row.url, visit.compared_page),
        sections=_sections_in(page.main_text, document),
        expires_at=visit.obeyed.expires_at,
        is_rendered=bool(visit.rendering) and row.reason not in NOT_RENDERED,
        says_not_found=document.says_not_found,
        # If a pipeline has edited such a stretch, we can no longer tell where it is.
        max_snippet=visit.directives.max_snippet if unquotable == document.unquotable else 0,
        unquotable=unquotable,
    )


def _is_the_same_file(row: Row, visit: Visit) -> bool:
    """Whether the server vouches that a document is unedited. A file has no whole text to compare its readings by."""
    is_file = declared_media(visit.content_type, row.url) is not Media.HTML
    validators = row.etag, row.last_modified
    return is_file and any(validators) and validators == (visit.etag, visit.last_modified)


def _dated_at(visit: Visit) -> float | None:
    dates = (parse_date(text) for text in (visit.last_modified, visit.page and visit.page.published_at) if text)
    return max((date for date in dates if date and date > 0), default=None)


def _why_removed(row: Row, visit: Visit) -> Removal:
    """Name the cause for a URL that answers, but gives no page to store."""
    if visit.obeyed.noindex:
        return Removal.NOINDEX
    return Removal.EXCLUDED if row.reason == Reason.DROPPED else Removal.GONE


def _sections_in(main_text: str | None, document: Document) -> tuple[Section, ...]:
    """Find the document's headings again in a main text that a pipeline may have edited."""
    if main_text == document.page.main_text:
        return document.sections
    numbers = {line: number for number, line in reversed(list(enumerate((main_text or "").split("\n"))))}
    found = {numbers[one.heading]: one for one in reversed(document.sections) if one.heading in numbers}
    return tuple(found[line]._replace(line=line) for line in sorted(found))
