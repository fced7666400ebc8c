"""Searching while the files change: a thread watches them, and has the index refreshed."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from math import inf
from pathlib import Path
from threading import Event, Thread

from sitecrawler.exceptions import DatabaseError
from sitecrawler.search import Answer, Searcher
from sitecrawler.search.index import DamagedIndex
from sitecrawler.search.query import Synonyms
from sitecrawler.search.ranking import Narrowing
from sitecrawler.store.database import databases_in
from sitecrawler.store.lock import is_held
from sitecrawler.store.readers import Copies, Stamp, stamp_of, stamps_of
from sitecrawler.web.child import refresh_in_child

logger = logging.getLogger(__name__)

_POLL, _RETRY, _LEAST_REST = 0.5, 30.0, 5.0  # seconds
_REST_PER_WORK = 9  # while a crawl writes, indexing takes a tenth of the time at most


class IndexState(StrEnum):
    READY = "ready"
    BUILDING = "building"
    PARTIAL = "partial"  # a file is left out, or the index can't be brought up to date
    UNAVAILABLE = "unavailable"


class Unavailable(Exception):
    """Nothing can be searched now. The cause names files, so it goes to the log alone."""


class LiveSearch:
    def __init__(self, paths: Sequence[Path], shows_private: bool = False, synonyms: Synonyms | None = None) -> None:
        self.synonyms = synonyms
        self._shows_private = shows_private
        self._barred = 0
        self._hidden_hosts: set[str] = set()
        self.state = IndexState.BUILDING
        self._paths = paths
        self._searcher: Searcher | None = None
        self._copies = Copies()
        self._is_damaged = False
        self._problems: list[str] = []
        self._search_problem = ""
        self._files_seen: dict[Path, tuple[Stamp, Stamp]] | None = None
        self._index_seen: Stamp = None
        self._retry_at, self._rested_at = inf, -inf
        self._has_refreshed = Event()

    def start(self, patience: float) -> None:
        """Start watching, and give the first refresh that many seconds, so that a small site is whole at once."""
        Thread(target=self._watch, daemon=True).start()
        self._has_refreshed.wait(patience)

    def search(self, query: str, limit: int, offset: int, narrowing: Narrowing) -> tuple[Answer, IndexState]:
        searcher, state = self._searcher, self.state
        if searcher is None or state is IndexState.UNAVAILABLE:
            raise Unavailable
        if not stamp_of(searcher.index_path):
            state = IndexState.BUILDING  # the watcher is about to notice
        try:
            answer = searcher.answer(query, limit, offset, narrowing)
            left_out = answer.files_left_out
            if not left_out or left_out < len(self._files_seen or ()):  # the watcher is about to notice
                return answer, IndexState.PARTIAL if left_out else state
        except DamagedIndex:
            self._is_damaged = True  # a refresh reads too little of the index to find all damage
        except DatabaseError as error:
            if str(error) != self._search_problem:
                self._search_problem = str(error)
                logger.warning("%s", error)
        raise Unavailable

    def has_pages_of(self, host: str) -> bool:
        with suppress(DatabaseError):
            return self._searcher is None or self._searcher.has_pages_of(host)
        return True

    def _watch(self) -> None:
        while True:
            try:
                self._copies.drop_outdated()  # they may hold what has been forgotten since
                self._refresh_if_due()
            except Exception:  # or the server would go on, and never show another crawl
                logger.exception("can't follow the crawls")
                time.sleep(_RETRY)
            self._has_refreshed.set()
            time.sleep(_POLL)

    def _refresh_if_due(self) -> None:
        stamps, began = _stamps(self._paths), time.monotonic()
        is_index_as_left = not self._is_damaged and self._index_stamp() == self._index_seen
        if is_index_as_left and began < self._retry_at:
            if stamps == self._files_seen:
                return
            if began < self._rested_at and any(map(is_held, self._changed(stamps))):
                return
        if stamps.keys() - (self._files_seen or {}).keys():
            self.state = IndexState.BUILDING
        self._files_seen, self._retry_at = stamps, inf
        try:
            problems = self._refresh()
            has_pages = len(problems) < len(stamps)
            self._log_what_is_left_out()
        except DatabaseError as error:
            problems, has_pages, self._retry_at = [str(error)], bool(self._index_stamp()), time.monotonic() + _RETRY
        # A first build says nothing of what the next refresh will cost.
        work = 0 if self.state is IndexState.BUILDING else time.monotonic() - began
        self._rested_at = time.monotonic() + max(_LEAST_REST, _REST_PER_WORK * work)
        self._index_seen, self._is_damaged = self._index_stamp(), False
        if has_pages and not self._index_seen:  # it was deleted during the refresh
            self._files_seen = None
            return
        self._log(problems)
        self.state = IndexState.UNAVAILABLE if not has_pages else IndexState.PARTIAL if problems else IndexState.READY

    def _changed(self, stamps: dict[Path, tuple[Stamp, Stamp]]) -> list[Path]:
        return [file for file, stamp in stamps.items() if stamp != (self._files_seen or {}).get(file)]

    def _refresh(self) -> list[str]:
        """Bring the index up to date, and return what is wrong with the files that are left out."""
        try:
            files = databases_in(self._paths) if len(self._paths) == 1 else self._paths
            if not any(map(stamp_of, files)):
                return [f"{file} does not exist" for file in files]
            self._searcher = Searcher(self._paths, self._copies, self._shows_private, self.synonyms)
        except (DatabaseError, OSError) as error:
            return [str(error)]
        if self.state is IndexState.UNAVAILABLE or not self._index_stamp():
            self.state = IndexState.BUILDING
        if not self._is_damaged:
            with suppress(DamagedIndex):
                return refresh_in_child(self._paths, rebuild=False)
        logger.warning("the search index %s is damaged; making it anew", self._searcher.index_path)
        self.state = IndexState.BUILDING
        return refresh_in_child(self._paths, rebuild=True)

    def _index_stamp(self) -> Stamp:
        return stamp_of(self._searcher.index_path) if self._searcher else None

    def _log_what_is_left_out(self) -> None:
        if self._searcher and (barred := self._searcher.barred()) != self._barred:
            self._barred = barred
            logger.info("leaving out the pages that refuse search: %d", barred)
        for host in self._searcher.hidden_hosts() if self._searcher else ():
            if host not in self._hidden_hosts:
                self._hidden_hosts.add(host)
                logger.warning("leaving out %s, which was crawled with a password or header; --private shows it", host)

    def _log(self, problems: list[str]) -> None:
        for problem in problems:
            if problem not in self._problems:
                logger.warning("%s", problem)
        if self._problems and not problems:
            logger.info("every database is being searched again")
        self._problems = problems


def _stamps(paths: Sequence[Path]) -> dict[Path, tuple[Stamp, Stamp]]:
    stamps = {}
    for path in paths:
        with suppress(DatabaseError, OSError):  # a refresh tells the cause
            for file in databases_in([path]):
                stamps[file] = stamps_of(file)
    return stamps
