"""Admission: asks `admit` about a row, and queues, skips or blocks it."""

from collections import defaultdict

from sitecrawler.codes import Kind, Reason, Removal, State, Wait
from sitecrawler.families import Families
from sitecrawler.frontier.admit import Candidate, Decision, Rules, admit, removal_of
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.pages import Pages
from sitecrawler.params import Params
from sitecrawler.policy.forgotten import Forgotten
from sitecrawler.policy.scope import is_in_folders
from sitecrawler.store.rows import Row
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Site, Sites
from sitecrawler.urls import host_of


class Admission:
    """Gathers what is known of a row for `admit`, and carries out the decision."""

    def __init__(
        self,
        run: RunLog,
        params: Params,
        forgotten: Forgotten,
        sites: Sites,
        robots: RobotsFiles,
        pages: Pages,
        families: Families,
        queue: Queue,
    ) -> None:
        self._run, self._forgotten, self._sites, self._robots = run, forgotten, sites, robots
        self._pages, self._families, self._queue = pages, families, queue
        self._run_rules = Rules.of(params.stored_arguments)
        self._site_rules = {host: Rules.of(site.rules) for host, site in params.sites.items()}
        self._home_folders = {host: site.folders for host, site in params.sites.items() if "/" not in site.folders}
        self.seeds: dict[str, set[str]] = defaultdict(set)  # by host: this run's, and what they redirect to
        #: The seeds' hosts on which this run has found pages to fetch outside the seeds' folders.
        self.left_folders: set[str] = set()
        self.earlier_folders: dict[int, tuple[str, ...]] = {}  # by site: those of earlier runs' seeds, which stay

    def add_seed(self, url: str) -> None:
        self.seeds[host_of(url)].add(url)

    def apply(self, row: Row) -> None:
        """Judge a row by this run's rules. That may be done again whenever something about it has changed."""
        site = self._sites.crawled.get(row.site)
        if row.kind in (Kind.PAGE, Kind.FEED) and site is None:
            return  # it is judged when its own site is next crawled
        rules = self._site_rules[site.seed_host] if site else self._run_rules
        is_allowed = self._choose_an_allowed_spelling(row)
        candidate = self._candidate(row, is_allowed is not False, self._families.objection(row))
        decision = admit(candidate, rules)
        if (
            decision.reason == Reason.NOFOLLOW
            and row.kind == Kind.PAGE
            and "external" in rules.check
            and not row.is_stored
        ):
            self.change_kind(row, Kind.EXTERNAL)  # it is checked like an outside link, and not read
            candidate = self._candidate(row, is_allowed is not False, None)
            decision = admit(candidate, rules)

        if removal := removal_of(candidate, decision, rules, self.earlier_folders.get(row.site, ())):
            self._pages.withdraw(row, removal)
        if decision.state != State.QUEUED:
            self._refuse(row, decision)
        elif row.state == State.SKIPPED or (is_allowed and row.reason == Reason.ROBOTS_TXT):
            row.state, row.reason = State.OK if row.is_stored else State.QUEUED, None
            self._queue.now(row)
            if site and row.kind == Kind.PAGE and not candidate.is_seed:
                self._note_folder(row, site)

    def rule_out(self, row: Row) -> None:
        self._pages.withdraw(row, Removal.EXCLUDED)
        self._refuse(row, Decision(State.SKIPPED, Reason.EXCLUDED))

    def _choose_an_allowed_spelling(self, row: Row) -> bool | None:
        """Switch to the row's other spelling if robots.txt allows only that. Return what it says of the result."""
        is_allowed = self._robots.allow(row.fetch_url)
        if is_allowed is False and row.other_spelling and self._robots.allow(row.other_spelling):
            row.fetch_url, row.other_spelling = row.other_spelling, None
            return True
        return is_allowed

    def _candidate(self, row: Row, robots_allow: bool, objection: Reason | None) -> Candidate:
        return Candidate(
            row.url,
            row.fetch_url,
            kind=row.kind,
            depth=row.depth,
            is_seed=row.depth == 0 and row.url in self.seeds[host_of(row.url)],
            followed=row.followed,
            objection=objection,
            robots_allow=robots_allow,
            forgotten_as=self._forgotten.target_for(row.url),
        )

    def _refuse(self, row: Row, decision: Decision) -> None:
        if (decision.state, decision.reason) == (row.state, row.reason):
            return
        row.state, row.reason = decision.state, decision.reason
        self._run.count(f"reason/{decision.reason}")
        if decision.state == State.BLOCKED:
            row.failures = 1
            self._queue.later(row, Wait.WHILE_ABSENT)
        else:
            row.leave_queue()

    def _note_folder(self, row: Row, site: Site) -> None:
        if (folders := self._home_folders.get(site.seed_host)) and not is_in_folders(row.url, folders):
            self.left_folders.add(site.seed_host)

    def is_beyond_its_path(self, row: Row) -> bool:
        site = self._sites.crawled.get(row.site)
        folders = self._site_rules[site.seed_host].folders if site else ()
        return bool(folders) and not is_in_folders(row.url, folders)

    def sample(self, row: Row) -> None:
        """Judge a row as if its families said nothing against it."""
        self._families.take_as_sample(row)
        self.apply(row)

    def change_kind(self, row: Row, kind: Kind) -> None:
        """Give a row another kind, so that the next `apply` judges it like a new row."""
        row.kind, row.state, row.reason = kind, State.SKIPPED, None
        if kind == Kind.PAGE:
            row.fetched_run = None
            self._run.new_urls += 1
