"""`sitecrawler.open()`: the reading commands, for Python. Each value's attributes are that command's JSON fields."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar
from weakref import WeakSet

from sitecrawler.audit import AuditResult, audit, result_of
from sitecrawler.audit.coverage import coverage
from sitecrawler.queries.changes import Change, changes
from sitecrawler.queries.pages import Page, pages
from sitecrawler.queries.why import Why, why
from sitecrawler.search import Searcher
from sitecrawler.search.hits import SearchResults
from sitecrawler.store.database import Database
from sitecrawler.store.readers import Copies, open_as_stored, open_for_reading

T = TypeVar("T")


class Crawl:
    """A crawl's database. Each call sees it as it is then, and none writes to it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._readers: WeakSet[Generator[Any, None, None]] = WeakSet()
        self._copies = Copies()
        with open_as_stored(self.path):  # a bad file shows now
            pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End open iterators, which would keep a crawl from folding its log, and free an older file's copy."""
        for reader in list(self._readers):
            reader.close()
        self._copies.clear()

    def search(
        self,
        query: str,
        limit: int = 10,
        offset: int = 0,
        host: str | None = None,
        lang: str | None = None,
        sort: str | None = None,
    ) -> SearchResults:
        searcher = Searcher([self.path], self._copies)
        for error in searcher.refresh():
            raise error
        return searcher.search(query, limit, offset, host, lang, sort)

    def pages(self) -> Iterator[Page]:
        return self._streamed(pages)

    def changes(self, since: str | int | None = None, diff: bool = False) -> Iterator[Change]:
        """Yield the changes of the last run, or since a run, a UTC date or time, or a duration such as 7d."""
        return self._streamed(lambda db: changes(db, since, with_diff=diff))

    def why(self, url: str) -> Why:
        with open_for_reading(self.path, self._copies) as db:
            return why(db, url)

    def audit(self) -> AuditResult:
        with open_for_reading(self.path, self._copies) as db:
            found = audit(db)
            return result_of(found, coverage(db, found.run).checked)

    def _streamed(self, query: Callable[[Database], Iterable[T]]) -> Iterator[T]:
        def read() -> Generator[T, None, None]:
            with open_for_reading(self.path, self._copies) as db:
                yield from query(db)

        self._readers.add(reader := read())
        return reader
