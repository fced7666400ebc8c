"""Asks policy.admission about a row, and queues, skips or blocks it."""

from collections import defaultdict

from sitecrawler.codes import OUT_OF_SCOPE, Kind, Reason, Removal, State, Wait
from sitecrawler.frontier.admit import Candidate, Rules, admit
from sitecrawler.frontier.contents import Contents
from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.patterns import Patterns
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.frontier.rows import Row
from sitecrawler.frontier.yields import Yields
from sitecrawler.params import Params
from sitecrawler.policy.forgotten import Forgotten
from sitecrawler.policy.scope import is_in_folders
from sitecrawler.store.runs import Stats
from sitecrawler.urls import host_of


class Admission:
    def __init__(
        self,
        params: Params,
        forgotten: Forgotten,
        hosts: Hosts,
        robots: RobotsFiles,
        patterns: Patterns,
        yields: Yields,
        queue: Queue,
        contents: Contents,
        stats: Stats,
    ) -> None:
        self._forgotten = forgotten
        self._run_rules = Rules.of(params.stored_arguments)
        self._site_rules = {host: Rules.of(site.rules) for host, site in params.sites.items()}
        self._home_folders = {host: site.folders for host, site in params.sites.items() if "/" not in site.folders}
        #: The seeds' hosts on which this run has found pages to fetch outside the seeds' folders.
        self.left_folders: set[str] = set()
        self._removes = params.out_of_scope == "remove"
        self._hosts, self._robots, self._patterns, self._yields = hosts, robots, patterns, yields
        self.seeds: dict[str, set[str]] = defaultdict(set)  # by host: this run's, and what they redirect to
        self._queue, self._contents, self._stats = queue, contents, stats

    def add_seed(self, url: str) -> None:
        self.seeds[host_of(url)].add(url)

    def apply(self, row: Row) -> None:
        site = self._hosts.sites.get(row.site)
        if row.kind in (Kind.PAGE, Kind.FEED) and site is None:
            return  # it is judged when its own site is next crawled
        if row.reason == Reason.DOUBTED and not row.followed:
            return
        allowed = self._robots.allow(row.fetch_url)
        if allowed is False and row.other_spelling and self._robots.allow(row.other_spelling):
            row.fetch_url, row.other_spelling, allowed = row.other_spelling, None, True
        is_untried = row.fetched_run is None and row.id not in self._patterns.samples
        candidate = Candidate(
            row.url,
            row.fetch_url,
            kind=row.kind,
            depth=row.depth,
            is_seed=row.depth == 0 and row.url in self.seeds[host_of(row.url)],
            followed=row.followed,
            is_trap=is_untried and row.kind == Kind.PAGE and self._patterns.is_trap(row),
            is_fruitless=is_untried and row.kind in (Kind.PAGE, Kind.FEED) and self._yields.is_left(row),
            robots_allow=allowed is not False,
            forgotten_as=self._forgotten.target_for(row.url),
        )
        rules = self._site_rules[site.seed_host] if site else self._run_rules
        state, reason, _ = admit(candidate, rules)
        if reason == Reason.NOFOLLOW and row.kind == Kind.PAGE and "external" in rules.check and row.digest is None:
            self.change_kind(row, Kind.EXTERNAL)  # it is checked like an outside link, and not read
            state, reason, _ = admit(candidate._replace(kind=row.kind, is_trap=False, is_fruitless=False), rules)
        if state == State.QUEUED:
            if row.state == State.SKIPPED or (allowed and row.reason == Reason.ROBOTS_TXT):
                row.state, row.reason = State.QUEUED if row.digest is None else State.OK, None
                self._queue.now(row)
                if site and row.kind == Kind.PAGE and not candidate.is_seed:
                    self._note_folder(row, site.seed_host)
        elif (state, reason) != (row.state, row.reason):
            row.state, row.reason = state, reason
            self._stats.inc_value(f"sitecrawler/reason/{reason}")
            if state == State.BLOCKED:
                row.failures = 1
                self._contents.remove_with_links(row, Removal.ROBOTS_TXT)
                self._queue.later(row, Wait.WHILE_ABSENT)
            else:
                self._queue.never(row)
        if self._removes and reason in OUT_OF_SCOPE:
            self._contents.remove_with_links(row, Removal.EXCLUDED)

    def is_beyond_its_path(self, row: Row) -> bool:
        site = self._hosts.sites.get(row.site)
        folders = self._site_rules[site.seed_host].folders if site else ()
        return bool(folders) and not is_in_folders(row.url, folders)

    def _note_folder(self, row: Row, seed_host: str) -> None:
        if (folders := self._home_folders.get(seed_host)) and not is_in_folders(row.url, folders):
            self.left_folders.add(seed_host)

    def give_a_trial(self, row: Row, source: Row, is_featured: bool) -> bool:
        """For a row that has just been skipped as fruitless. True if it is to be asked for after all."""
        if not self._yields.earns_a_trial(row, source, is_featured):
            return False
        self._patterns.samples.add(row.id)
        self.apply(row)
        return True

    def change_kind(self, row: Row, kind: Kind) -> None:
        """It is judged like a new row when `apply` is next called."""
        row.kind, row.state, row.reason = kind, State.SKIPPED, None
        if kind == Kind.PAGE:
            row.fetched_run = None
