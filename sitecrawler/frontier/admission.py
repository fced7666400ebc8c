"""Asks policy.admission about a row, and queues, skips or blocks it."""

from scrapy.statscollectors import StatsCollector

from sitecrawler.frontier.contents import Contents
from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.patterns import Patterns
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.frontier.rows import Row
from sitecrawler.params import Params
from sitecrawler.policy.admission import Candidate, Rules, admit
from sitecrawler.policy.changes import Removal
from sitecrawler.policy.codes import Kind, Reason, State
from sitecrawler.policy.states import Wait


class Admission:
    def __init__(
        self,
        params: Params,
        hosts: Hosts,
        robots: RobotsFiles,
        patterns: Patterns,
        queue: Queue,
        contents: Contents,
        stats: StatsCollector,
    ) -> None:
        self._rules = Rules.of(params.stored_arguments)
        self._hosts, self._robots, self._patterns = hosts, robots, patterns
        self._queue, self._contents, self._stats = queue, contents, stats

    def apply(self, row: Row) -> None:
        if row.kind in (Kind.PAGE, Kind.FEED) and row.site not in self._hosts.sites:
            return  # it is judged when its own site is next crawled
        allowed = self._robots.allow(row.fetch_url)
        if allowed is False and row.other_spelling and self._robots.allow(row.other_spelling):
            row.fetch_url, row.other_spelling, allowed = row.other_spelling, None, True
        candidate = Candidate(
            row.url,
            row.fetch_url,
            kind=row.kind,
            depth=row.depth,
            followed=row.followed,
            is_trap=row.kind == Kind.PAGE and row.fetched_run is None and self._patterns.is_trap(row),
            robots_allow=allowed is not False,
        )
        state, reason, _ = admit(candidate, self._rules)
        if state == State.QUEUED:
            if row.state == State.SKIPPED or (allowed and row.reason == Reason.ROBOTS_TXT):
                row.state, row.reason = State.QUEUED if row.digest is None else State.OK, None
                self._queue.now(row)
        elif (state, reason) != (row.state, row.reason):
            row.state, row.reason = state, reason
            self._stats.inc_value(f"sitecrawler/reason/{reason}")
            if state == State.BLOCKED:
                row.failures = 1
                self._contents.remove(row, Removal.ROBOTS_TXT)
                self._queue.later(row, Wait.WHILE_ABSENT)
            else:
                self._queue.never(row)

    def change_kind(self, row: Row, kind: Kind) -> None:
        """It is judged like a new row when `apply` is next called."""
        row.kind, row.state, row.reason = kind, State.SKIPPED, None
        if kind == Kind.PAGE:
            row.fetched_run = None
