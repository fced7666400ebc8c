"""The frontier: every known URL as a row, with its state and its place in the queue. It knows nothing of Scrapy.

A run adds its seeds, and then takes jobs from `next_job` and gives each one's visit to `record`.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from sitecrawler import clock
from sitecrawler.codes import Outcome, Priority
from sitecrawler.extract.values import Entry
from sitecrawler.families import Families
from sitecrawler.frontier.admission import Admission
from sitecrawler.frontier.discovery import Discovery, Mention
from sitecrawler.frontier.dispatcher import Backlog, Dispatcher
from sitecrawler.frontier.jobs import Jobs
from sitecrawler.frontier.names import RealNames
from sitecrawler.frontier.paces import Paces
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.record import Recorder
from sitecrawler.frontier.redirects import Redirects
from sitecrawler.frontier.review import Review
from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.frontier.seeding import Seeding
from sitecrawler.frontier.sitemaps import Sitemaps
from sitecrawler.health import Health
from sitecrawler.health.doubts import Doubts, doubted_on
from sitecrawler.health.seedings import Seedings
from sitecrawler.health.seeds import SeedFates
from sitecrawler.items import ExportedItem
from sitecrawler.pages import Pages
from sitecrawler.pages.reading import Reading
from sitecrawler.params import Params
from sitecrawler.params.mode import Mode
from sitecrawler.policy.pace import HostPace, ServerPace
from sitecrawler.policy.robots import Robots, RobotsFile
from sitecrawler.revisits import Revisits
from sitecrawler.store import forgotten, ledger, privacy
from sitecrawler.store.database import Database, explained
from sitecrawler.store.rows import Rows
from sitecrawler.store.runs import RunLog, Stats, choose_normalizer
from sitecrawler.store.sites import Sites
from sitecrawler.urls import Address, resolve
from sitecrawler.visits import Job, Visit

T = TypeVar("T")


class Orders(NamedTuple):
    """All that a run has been told."""

    params: Params
    reading: Reading
    mode: Mode = Mode()
    header_names: Mapping[str, Iterable[str]] = {}  # by origin, of those that hold secrets
    slots: Mapping[str, Mapping[str, Any]] = {}  # Scrapy's DOWNLOAD_SLOTS

    @property
    def has_secret(self) -> bool:
        return any(map(privacy.holds_a_secret, self.header_names.values()))


class Summary(NamedTuple):
    """What a run has left out."""

    sites: list[int]  # those that it crawled
    left_folders: list[str]  # the seeds' hosts on which it went beyond the seeds' folders
    no_longer_seeded: list[str]
    subdomains: list[str]
    has_too_many_subdomains: bool
    doubted: list[str]
    crowded_hosts: list[str]


class Frontier:
    """One run's work on a database. Making one begins the run. Call the methods that write inside `commit`."""

    def __init__(
        self,
        db: Database,
        orders: Orders,
        stats: Stats,
        alert: Callable[[str], None],
        now: Callable[[], float] = clock.now,
    ) -> None:
        self._db, self._orders, self._now = db, orders, now
        with db.transaction(now()):
            if orders.has_secret:
                privacy.close_to_others(db)
            ledger.catch_up(db)
            self.normalizer = choose_normalizer(db, orders.params)
            self.run = RunLog(db, orders.params, stats)
            self.forgotten = forgotten.load(db)
            self._assemble(alert)
        with explained(db.path):
            ledger.save(db)

    def _assemble(self, alert: Callable[[str], None]) -> None:
        """Make the parts: first the store's, then the subjects, and then the frontier's own, which drive those."""
        db, run, normalizer, params, mode = self._db, self.run, self.normalizer, self._orders.params, self._orders.mode
        self._rows = rows = Rows(db, run)
        self._sites = sites = Sites(db, run, params)

        self._pages = pages = Pages(db, run, rows)
        families = Families(db, rows, sites, pages.contents, normalizer)
        revisits = Revisits(db, run, rows, sites, params, families)
        seeds = SeedFates((seed.url for seed in params.all_seeds), alert)
        self._health = health = Health(rows, pages, Doubts(db, rows), seeds, params.sitewide == "believe", alert)
        self._seedings = seedings = Seedings(db, run, params, sites, self._orders.header_names, bool(mode.refetch))

        self._robots = robots = RobotsFiles(db, run, params)
        self._paces = paces = Paces(db, run, params, sites, robots, self._orders.slots, mode.after_crash)
        jobs = Jobs(params, rows, sites, families)
        self._dispatcher = dispatcher = Dispatcher(run, rows, sites, params, paces, health, jobs, self._now)
        self._queue = queue = Queue(db, run, families, revisits, dispatcher)
        self._admission = admission = Admission(run, params, self.forgotten, sites, robots, pages, families, queue)
        self._review = review = Review(
            db, run, rows, sites, params, self._orders.reading, robots, pages, families, seedings, queue, admission
        )
        self._names = names = RealNames(db, rows, sites, normalizer, queue, review)
        self._discovery = discovery = Discovery(
            db, run, rows, sites, params, normalizer, robots, families, queue, admission, review, names
        )
        self._sitemaps = sitemaps = Sitemaps(db, run, rows, sites, params, robots, revisits, queue, discovery)
        redirects = Redirects(run, rows, sites, pages, jobs, queue, admission, review, discovery)
        self._recorder = Recorder(
            run,
            rows,
            pages,
            families,
            revisits,
            health,
            queue,
            review,
            discovery,
            redirects,
            sitemaps,
            mode.is_continuing,
        )
        self._seeding = Seeding(
            run, rows, sites, params, self.forgotten, seedings, seeds, queue, admission, review, discovery, redirects
        )

    def commit(self, work: Callable[[], T]) -> T:
        """Do some work as one transaction, and save the rows that it has changed."""
        with self._db.transaction(self._now()):
            result = work()
            self._rows.save()
            self._pages.contents.save_revision()
            self.run.mark_alive()
        return result

    def add_seeds(self) -> None:
        """Queue the run's first work: its seeds, or the URLs of a refetch."""
        self._pages.contents.remove_expired()
        self._seeding.begin(self._orders.mode)
        self._names.recall()
        for site in self._sites.crawled:
            if not self._orders.mode.is_continuing:  # once in a round of slices is enough
                self._queue.look_at(self._health.doubts.samples(site))
            for row in self._health.doubts.awaiting_trial(site):  # or short runs would never come to them again
                self._queue.now(row, Priority.FIRST)

    def add_url(self, url: str, depth: int) -> None:
        """Take in a URL that no page of ours names."""
        self._discovery.meet(self.normalizer.address(resolve(url) or url), Mention(None, depth))

    def next_job(self) -> Job | None:
        """Hand out a row whose host is ready. The job is out until it is recorded or released."""
        return self._dispatcher.next_job()

    def is_out(self, job: Job) -> bool:
        return self._dispatcher.is_out(job)

    def release(self, job: Job) -> None:
        """Take back a job that has no visit. Its row is still due."""
        if self.is_out(job):
            self._dispatcher.take_back(job, None)

    def add_entries(self, visit: Visit, entries: Iterable[tuple[Address, Entry]]) -> bool:
        """Take in some entries of a sitemap or feed, ahead of its own record. Return whether any is news."""
        assert visit.sitemap
        return self._sitemaps.take_entries(self._rows.get(visit.job.id), visit.sitemap.kind, entries)

    def record(self, visit: Visit) -> ExportedItem | None:
        """Store a job's visit. Return what to export, if it is a page's first final answer in this run."""
        if not self.is_out(visit.job):  # other code has passed its item on twice
            return None
        exported = self._recorder.record(visit)
        self._dispatcher.take_back(visit.job, visit)
        return exported

    def apply_robots(self, file: RobotsFile, rules: Robots) -> None:
        """Store a robots.txt that has just been read, and judge its origin's rows by it."""
        self._review.by_robots(file, rules)

    def last_robots(self, origin: str) -> RobotsFile | None:
        return self._robots.saved(origin)

    def pace_of(self, host: str) -> HostPace:
        return self._paces.get(host)

    def save_hosts(self) -> None:
        """Save each host's pace and trouble, which bind the next run."""
        self._paces.save()
        self._seedings.save_troubles(self._health.watches)

    @property
    def in_flight(self) -> int:
        return self._dispatcher.in_flight

    @property
    def deadline(self) -> float:
        """The time after which no job goes out."""
        return self._dispatcher.deadline

    def stop(self) -> None:
        self._dispatcher.deadline = 0.0

    def wake_at(self) -> float:
        """Return when `next_job` may next have a job, unless a visit brings one sooner."""
        return self._dispatcher.wake_at()

    def has_work(self) -> bool:
        """Whether any job is worth waiting for. Ask while none is out."""
        return self._dispatcher.has_work()

    def conclude(self) -> tuple[Outcome, str | None]:
        """Decide the outcome of a run that will ask for no more, and the cause if it has failed."""
        health, ending = self._health, self._dispatcher.ending
        health.fail_held_seeds()
        for site in self._sites.crawled.values():
            health.warn_of_doubts(site.id, site.host)
        health.seeds.give_up(health.watches, self.pace_of, self._db.now)
        if health.failure:
            return Outcome.FAILED, health.failure
        is_deferred = ending == Outcome.FINISHED and health.has_left_work_behind
        return Outcome.DEFERRED if is_deferred else ending or Outcome.BUDGET, None

    def end(self, outcome: Outcome, cause: str | None) -> None:
        """Settle what the run has left open, and write its outcome."""
        self._health.count_denials()
        self.save_hosts()
        self._seedings.end(self._health.seeds.by_host)
        self.run.end(outcome, cause)

    def server_at(self, address: str) -> ServerPace:
        return self._paces.server_at(address)

    def backlog(self) -> Backlog:
        return self._dispatcher.backlog()

    def summary(self) -> Summary:
        return Summary(
            list(self._sites.crawled),
            sorted(self._admission.left_folders),
            self._seedings.no_longer_seeded(),
            sorted(self._sites.subdomains),
            self._sites.has_too_many_subdomains,
            [f"{one} on {site.host}" for site in self._sites.crawled.values() for one in doubted_on(self._db, site.id)],
            self._dispatcher.crowded_hosts(),
        )
