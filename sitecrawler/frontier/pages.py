"""Taking in a page that its server sent, or called unchanged."""

from dataclasses import dataclass

from sitecrawler.extract.values import Document, Page
from sitecrawler.frontier.contents import Contents, digest_of
from sitecrawler.frontier.links import Links
from sitecrawler.frontier.patterns import Patterns
from sitecrawler.frontier.rows import Row
from sitecrawler.items import Visit
from sitecrawler.policy.codes import Reason
from sitecrawler.policy.states import keeps_stored_copy
from sitecrawler.store.runs import RunLog
from sitecrawler.traps.heavy import SLOW_PAGE_SECONDS


@dataclass
class Pages:
    run: RunLog
    contents: Contents
    links: Links
    patterns: Patterns

    def take(self, row: Row, visit: Visit, previous_reason: str | None) -> bool | None:
        """Whether it has changed, or None if there was nothing to compare."""
        if visit.status == 304:
            self._restrict_stored_copy(row, visit)
            return False
        self.contents.save_weight(row, visit.document and visit.document.weight)
        self.contents.save_rendering(row, visit.rendering)
        self._note_speed(row, visit)
        had_copy = row.digest is not None
        if keeps_stored_copy(row.reason, previous_reason, had_copy):
            self._restrict_stored_copy(row, visit)
            row.etag = row.last_modified = None
            if visit.document and row.reason in (Reason.COMPONENT_ERROR, Reason.IGNORED):
                self.links.replace(row, visit.document, visit.addresses or {})
            return None
        changed = self._replace(row, visit)
        return changed if had_copy else None

    def _restrict_stored_copy(self, row: Row, visit: Visit) -> None:
        row.nofollow |= visit.directives.nofollow
        if visit.directives.noindex:
            self.contents.hide(row)
        elif visit.directives.noarchive and not row.noarchive:
            self.contents.drop_text(row)

    def _replace(self, row: Row, visit: Visit) -> bool:
        directives, document = visit.directives, visit.document or Document(Page())
        row.noindex, row.nofollow, row.noarchive = directives.noindex, directives.nofollow, directives.noarchive
        # A text that may not be stored can still change, and can still repeat another.
        judged = visit.page if visit.page and visit.page.text is not None else document.page
        text_digest = digest_of(f"{judged.title}\n{judged.text or ''}".encode())
        is_first = row.good_at is None
        if visit.document and is_first:
            self.patterns.judge(row, document, text_digest)
        targets = self.links.replace(row, document, visit.addresses or {})
        if visit.page is None:
            self.contents.remove(row)
            return True
        changed = self.contents.keep(row, visit.page, text_digest, targets, directives.expires_at)
        row.etag, row.last_modified = visit.etag, visit.last_modified
        if is_first:
            self.patterns.compare_with_siblings(row)
        return changed

    def _note_speed(self, row: Row, visit: Visit) -> None:
        if visit.latency is not None:
            row.seconds = visit.latency
            row.slow_run = (row.slow_run or self.run.id) if visit.latency >= SLOW_PAGE_SECONDS else None
            self.patterns.note_speed(row, visit.latency)
