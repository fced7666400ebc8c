"""Taking in a page that was fetched: its copy, what has changed in it, its links, and what it says about its family."""

from dataclasses import dataclass

from sitecrawler.codes import NOT_RENDERED, WITHHELD, Reason, Removal
from sitecrawler.extract.values import Document, Page, Section
from sitecrawler.families.heavy import SLOW_PAGE_SECONDS
from sitecrawler.frontier.contents import Contents, Copy
from sitecrawler.frontier.hints import Hints
from sitecrawler.frontier.links import Links
from sitecrawler.frontier.measurements import Measurements
from sitecrawler.frontier.patterns import Patterns
from sitecrawler.frontier.rows import Row
from sitecrawler.frontier.states import keeps_stored_copy
from sitecrawler.items import Visit
from sitecrawler.pages import copies
from sitecrawler.pages.changes import UNJUDGED, Version, content_digest, what_changed
from sitecrawler.pages.upgrade import Texts, what_changed_since_format_1
from sitecrawler.policy.directives import Directives
from sitecrawler.store.runs import RunLog
from sitecrawler.units import parse_date


@dataclass
class Pages:
    run: RunLog
    contents: Contents
    measurements: Measurements
    links: Links
    patterns: Patterns
    hints: Hints

    def take(self, row: Row, visit: Visit, previous_reason: str | None) -> bool | None:
        """Whether it has changed, or None if there was nothing to compare."""
        if visit.status == 304:
            self._restrict_stored_copy(row, visit)
            return False
        self.measurements.save_weight(row, visit.document and visit.document.weight)
        self.measurements.save_rendering(row, visit.rendering)
        self._note_speed(row, visit)
        had_copy = row.digest is not None
        if keeps_stored_copy(
            row.reason, previous_reason, had_copy, bool(visit.rendering) and self.contents.is_rendered(row.id)
        ):
            self._restrict_stored_copy(row, visit)
            row.etag = row.last_modified = None
            if visit.document and row.reason in WITHHELD:
                self.links.replace(row, visit.document, visit.addresses or {})
            return None
        changed = self._replace(row, visit)
        return changed if had_copy else None

    def _restrict_stored_copy(self, row: Row, visit: Visit) -> None:
        row.nofollow |= visit.directives.nofollow
        self.contents.restrict(row, visit.obeyed.noindex, visit.obeyed.noarchive and not row.noarchive)
        if visit.directives.max_snippet is not None:
            self.contents.limit_snippet(row, visit.directives.max_snippet)
        if visit.directives != Directives():  # only a whole answer can show them lifted
            row.etag = row.last_modified = None

    def _replace(self, row: Row, visit: Visit) -> bool:
        directives, document = visit.directives, visit.document or Document(Page())
        row.noindex, row.nofollow, row.noarchive = directives.noindex, directives.nofollow, directives.noarchive
        # A text that may not be stored can still change, and can still repeat another.
        judged = visit.page if visit.page and visit.page.text is not None else document.page
        main_text = judged.judged_text
        text_digest = copies.text_digest(row.url, judged.title, main_text)
        is_first = row.good_at is None
        if visit.document and is_first:
            self.patterns.judge(row, document, text_digest)
        addresses = visit.addresses or {}
        altered_links = self.links.replace(row, document, addresses)
        self.links.save_markup(row, visit)
        if visit.obeyed.noarchive:
            self.contents.erase_versions(row)
        if visit.page is None:
            self.contents.remove(row, _why_removed(row, visit))
            return True
        main_links = {addresses[link].url for link in document.main_links if link in addresses}
        digest = content_digest(main_text, main_links)
        sections = _sections_in(visit.page.main_text, document)
        is_rendered = bool(visit.rendering) and row.reason not in NOT_RENDERED
        unquotable = tuple(piece for piece in document.unquotable if piece in (visit.page.main_text or ""))
        # If a pipeline has edited such a stretch, we can no longer tell where it is.
        max_snippet = directives.max_snippet if unquotable == document.unquotable else 0
        copy = Copy(
            visit.page, digest, text_digest, sections, visit.obeyed.expires_at, is_rendered, max_snippet, unquotable
        )
        row.is_listing, row.dated_at = document.is_listing, _dated_at(visit)
        changed = self._keep(row, copy, visit)
        if changed and (row.is_listing or row.depth == 0):
            self.hints.listing_changed(row, altered_links)
        elif is_first and not row.is_listing and self.run.id > 1:
            self.hints.page_appeared(row, main_links)
        row.etag, row.last_modified = visit.etag, visit.last_modified
        if is_first:
            self.patterns.compare_with_siblings(row)
        return changed

    def _keep(self, row: Row, copy: Copy, visit: Visit) -> bool:
        if row.digest is None:
            self.contents.add(row, copy)
            return False
        page, stored = copy.page, self.contents.get(row.id)
        before = Version(stored.title, stored.description, stored.canonical, row.digest)
        now = Version(page.title, page.description, page.canonical, copy.digest)
        if row.digest != UNJUDGED:
            parts = what_changed(before, now)
        elif _is_same_body(row, visit):
            parts = []
        else:
            headings = [section.heading for section in copy.sections if section.heading]
            texts = Texts(stored.text or "", page.text or "", page.main_text or "", headings, visit.size != row.bytes)
            parts = what_changed_since_format_1(before, now, texts)
        self.contents.replace(row, copy, stored, parts)
        return bool(parts)

    def _note_speed(self, row: Row, visit: Visit) -> None:
        if visit.latency is not None:
            row.seconds = visit.latency
            row.slow_run = (row.slow_run or self.run.id) if visit.latency >= SLOW_PAGE_SECONDS else None
            self.patterns.note_speed(row, visit.latency)


def _is_same_body(row: Row, visit: Visit) -> bool:
    validators = visit.etag, visit.last_modified
    return any(validators) and validators == (row.etag, row.last_modified) and visit.size == row.bytes


def _dated_at(visit: Visit) -> float | None:
    dates = (parse_date(text) for text in (visit.last_modified, visit.page and visit.page.published_at) if text)
    return max((date for date in dates if date and date > 0), default=None)


def _why_removed(row: Row, visit: Visit) -> Removal:
    """For one that answers, but gives no page to store."""
    if visit.obeyed.noindex:
        return Removal.NOINDEX
    return Removal.EXCLUDED if row.reason == Reason.DROPPED else Removal.GONE


def _sections_in(main_text: str | None, document: Document) -> tuple[Section, ...]:
    """A pipeline may have edited the text. The headings that it left are found again."""
    if main_text == document.page.main_text:
        return document.sections
    numbers = {line: number for number, line in reversed(list(enumerate((main_text or "").split("\n"))))}
    found = {numbers[one.heading]: one for one in reversed(document.sections) if one.heading in numbers}
    return tuple(found[line]._replace(line=line) for line in sorted(found))
