"""The frontier: every known URL as a row, and the SQL that applies policy to rows."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from sitecrawler.codes import Priority, Provenance, State
from sitecrawler.frontier.admission import Admission
from sitecrawler.frontier.changes import ChangeLog
from sitecrawler.frontier.contents import Contents
from sitecrawler.frontier.discovery import Discovery, Mention
from sitecrawler.frontier.family_review import FamilyReview
from sitecrawler.frontier.hints import Hints
from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.jobs import Jobs
from sitecrawler.frontier.links import Links
from sitecrawler.frontier.markups import Markups
from sitecrawler.frontier.measurements import Measurements
from sitecrawler.frontier.outcomes import Outcomes
from sitecrawler.frontier.pages import Pages
from sitecrawler.frontier.patterns import Patterns
from sitecrawler.frontier.queue import Queue, Woken
from sitecrawler.frontier.rates import ChangeRates
from sitecrawler.frontier.redirects import Redirects
from sitecrawler.frontier.review import Review
from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.frontier.rows import Rows
from sitecrawler.frontier.seedings import Seedings
from sitecrawler.frontier.sitemaps import Sitemaps
from sitecrawler.frontier.sitewide import Sitewide
from sitecrawler.frontier.yields import Yields
from sitecrawler.pages.reading import Reading
from sitecrawler.params import Params
from sitecrawler.store import forgotten
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog, Stats
from sitecrawler.urls import Address, Normalizer

T = TypeVar("T")


class Frontier:
    """Puts the parts together. Each is given only those above it."""

    def __init__(
        self,
        db: Database,
        run: RunLog,
        params: Params,
        normalizer: Normalizer,
        reading: Reading,
        header_names: Mapping[str, Iterable[str]],
        stats: Stats,
    ) -> None:
        self._db, self._run = db, run
        self.rows = rows = Rows(db, run)
        self.hosts = hosts = Hosts(db, run, reseeds=params.subdomains == "reseed")
        self.seedings = seedings = Seedings(db, run, params, hosts, header_names)
        self.forgotten = forgotten.load(db)
        self.robots = robots = RobotsFiles(db, run, params)
        self.contents = contents = Contents(db, run, rows, ChangeLog(db, run, stats))
        self.patterns = patterns = Patterns(db, rows, contents, normalizer, params, hosts)
        self.yields = yields = Yields(db, patterns, checks_links=bool(params.check))
        rates = ChangeRates(db)
        self.queue = queue = Queue(db, run, params, hosts, patterns, yields, rates)
        self.admission = admission = Admission(
            params, self.forgotten, hosts, robots, patterns, yields, queue, contents, stats
        )
        self._family_review = FamilyReview(db, run, rows, hosts, patterns, yields, rates, queue, admission)
        self.review = review = Review(
            db, run, params, reading, rows, hosts, seedings, robots, queue, admission, contents
        )
        self._discovery = discovery = Discovery(db, run, rows, hosts, robots, patterns, queue, admission, normalizer)
        links = Links(db, run, hosts, discovery, Markups(db, run), obeys_nofollow=params.directives == "obey")
        self.sitemaps = sitemaps = Sitemaps(db, run, params, rows, hosts, robots, queue, discovery, normalizer)
        self._redirects = redirects = Redirects(db, run, rows, hosts, queue, admission, review, discovery, links)
        pages = Pages(run, contents, Measurements(db, run), links, patterns, Hints(db, run, rows, queue))
        self.sitewide = Sitewide(db, run, rows, queue, contents, believes=params.sitewide == "believe")
        self.outcomes = Outcomes(
            db,
            run,
            params,
            rows,
            hosts,
            queue,
            discovery,
            links,
            contents,
            pages,
            redirects,
            sitemaps,
            yields,
            rates,
            self.sitewide,
            stats,
        )
        self.jobs = Jobs(params, rows, hosts, patterns, redirects)

    def commit(self, work: Callable[[], T]) -> tuple[T, Woken]:
        """One transaction. Returns the work's result, and the queues that have gained rows."""
        with self._db.transaction():
            result = work()
            self.review.new_sites()
            self._family_review.apply()
            self.sitemaps.review_distrusted()
            self.contents.save_revision()
            self._run.mark_alive()
        return result, self.queue.take_woken()

    def add_seeds(self, seeds: Mapping[str, Address], is_continuing: bool) -> dict[str, float | None]:
        """Returns when each was last fetched, or None for one that is left alone. A forgotten one is left out.

        A fleet's later slices continue: they don't ask again for the seeds that the first has fetched.
        """
        self._join(seeds.values())
        self.review.checks()
        self._family_review.sample_again()
        fetched_at: dict[str, float | None] = {}
        for seed, address in seeds.items():
            if self.forgotten.target_for(address.url):
                continue
            row = self.rows.find(address.url) if is_continuing else None
            if row and row.state == State.OK and row.depth == 0 and not self.queue.is_due(row):
                fetched_at[seed] = None
                continue
            row = self._discovery.meet(address, Mention(None, 0, Provenance.LISTED))
            if row.state not in (State.OK, State.REDIRECT):
                row.fetch_url = address.fetch_url
            row.hops = 0
            self.queue.now(row, Priority.FIRST)
            self.rows.save(row)
            self._redirects.start_chain(row, seed)
            fetched_at[seed] = row.fetched_at or 0.0
        self.seedings.clear({one.host for one in seeds.values()} - {seeds[seed].host for seed in fetched_at})
        self.seedings.begin({seeds[seed].host for seed, at in fetched_at.items() if at is not None})
        return fetched_at

    def refetch(self, seeds: Iterable[Address], urls: Mapping[Address, str]) -> None:
        """Make these due, and nothing else. Each comes with the seed's host that it was crawled under."""
        self._run.mark_as_refetch()
        self.review.records_seedings = False
        self._join(seeds)
        self.queue.only = set()
        for address, seed_host in urls.items():
            if self.hosts.id_of(address.host) not in self.hosts.sites:
                self.hosts.join(address.host, seed_host)
            row = self.rows.find(address.url)
            if row is None or row.state == State.SKIPPED:  # it is asked for as if a sitemap listed it
                row = self._discovery.meet(address, Mention(None, row.depth if row else 1, Provenance.LISTED))
                self.patterns.samples.add(row.id)
                self.admission.apply(row)
            if row.state != State.SKIPPED:
                row.hops, row.etag, row.last_modified = 0, None, None  # a server's validator may miss the correction
                self.queue.now(row, Priority.FIRST)
                self.queue.only.add(row.id)
            self.rows.save(row)

    def _join(self, seeds: Iterable[Address]) -> None:
        self.contents.remove_expired()
        for address in seeds:
            self.hosts.join(address.host)
            for url in self._redirects.known_way(address.url):
                self.admission.add_seed(url)
        self.hosts.reseed_known()
        self.review.new_sites()

    def add_url(self, address: Address, depth: int) -> None:
        """One that no page of ours names."""
        self._discovery.meet(address, Mention(None, depth, Provenance.LISTED))
