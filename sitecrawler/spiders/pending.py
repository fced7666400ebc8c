"""The spider's items on their way to the database, where other code may copy one or hold it back."""

from typing import Any

from itemadapter import ItemAdapter, is_item

from sitecrawler.extract.values import PAGE_FIELDS, Page
from sitecrawler.items import VisitItem, is_ours
from sitecrawler.visits import Job, Visit


class PendingItems:
    """Keeps each job's item until it is stored, so that its links are not lost with it."""

    def __init__(self) -> None:
        self._by_job: dict[Job, VisitItem] = {}

    def __contains__(self, job: Job) -> bool:
        return job in self._by_job

    def add(self, visit: Visit) -> VisitItem:
        """Make the item for a visit."""
        item = self._by_job[visit.job] = VisitItem.of(visit)
        return item

    def take(self, job: Job) -> VisitItem | None:
        return self._by_job.pop(job, None)

    def job_of(self, other: Any) -> Job | None:
        """Return the job whose item this is, or is a copy of."""
        ours = other if is_ours(other) else self._original_of(other)
        return ours.visit.job if ours else None

    def restore(self, other: Any) -> VisitItem | None:
        """Return our item for one that has passed other code, with the edits to a copy. None if it is not ours."""
        if is_ours(other):
            return other
        if original := self._original_of(other):
            copy = ItemAdapter(other)
            original.show(Page(**{name: copy[name] for name in PAGE_FIELDS if name in copy}))
            original.obey_directives()
        return original

    def _original_of(self, other: Any) -> VisitItem | None:
        copy = ItemAdapter(other) if is_item(other) else None
        return next((item for item in self._by_job.values() if copy and _is_copy(copy, item)), None)


def _is_copy(copy: ItemAdapter, item: VisitItem) -> bool:
    """Whether other code has made this of our item, as a dict or an item of its own class."""
    if "fetch_url" in copy and "fetched_at" in copy:
        return bool(copy["fetch_url"] == item.fetch_url and copy["fetched_at"] == item.fetched_at)
    return copy.get("url") == item.url and ("text" in copy or "main_text" in copy)
