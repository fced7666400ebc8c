"""The items that pipelines see: a VisitItem ahead of the database, and an ExportedItem behind it."""

from dataclasses import dataclass
from typing import Any, Self, TypeGuard

from sitecrawler.extract.values import Page
from sitecrawler.units import format_time
from sitecrawler.visits import Visit


class _HasVisit:
    # Not a field, so that the item holds only values that any pipeline can copy or serialize.
    visit: Visit


@dataclass(kw_only=True, repr=False)
class VisitItem(Page, _HasVisit):
    """What the spider yields for each job. The page's fields are empty unless it brought a page to store."""

    url: str
    fetch_url: str
    kind: str
    status: int | None
    fetched_at: str

    @classmethod
    def of(cls, visit: Visit) -> Self:
        job = visit.job
        item = cls(
            url=job.url,
            fetch_url=job.fetch_url,
            kind=str(job.kind),
            status=visit.status,
            fetched_at=format_time(visit.at),
            **(visit.page.page_values() if visit.page else {}),
        )
        item.visit = visit
        return item

    def show(self, page: Page) -> None:
        """Give the item this page's fields in place of its own."""
        vars(self).update(page.page_values())

    def obey_directives(self) -> None:
        """Take out what the page's noindex or noarchive forbids us to keep, and mark its nofollow links."""
        self.visit = self.visit.obeying_directives()
        if self.visit.obeyed.noindex:
            self.show(Page())
        elif self.visit.obeyed.noarchive:
            self.show(self.without_text())

    def __repr__(self) -> str:
        return f"<VisitItem {self.status} {self.fetch_url}>"


def is_ours(item: Any) -> TypeGuard[VisitItem]:
    """Whether it is our spider's item with its visit. A copy that was made field by field has none."""
    return isinstance(item, VisitItem) and hasattr(item, "visit")


@dataclass(kw_only=True)
class _FinalAnswer:
    url: str
    fetch_url: str
    status: int | None
    state: str
    reason: str | None
    redirect_to: str | None
    content_type: str | None
    truncated: bool
    fetched_at: str


@dataclass(kw_only=True, repr=False)
class ExportedItem(Page, _FinalAnswer):
    """What leaves our pipelines, for later ones and for `-o`."""

    def __repr__(self) -> str:
        return f"<ExportedItem {self.status} {self.fetch_url}>"
