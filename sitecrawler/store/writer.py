"""The store as one run uses it: its parts, put together over one connection."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sitecrawler.items import Chain
from sitecrawler.params import Params
from sitecrawler.policy.codes import State
from sitecrawler.policy.urls import host_of
from sitecrawler.store import runs
from sitecrawler.store.admission import Admission
from sitecrawler.store.answers import Answers
from sitecrawler.store.contents import Contents
from sitecrawler.store.context import Context, Site
from sitecrawler.store.database import open_for_writing
from sitecrawler.store.discovery import Discovery
from sitecrawler.store.frontier import Frontier
from sitecrawler.store.hosts import Hosts
from sitecrawler.store.listings import Listings
from sitecrawler.store.patterns import Patterns
from sitecrawler.store.redirects import Redirects
from sitecrawler.store.results import Results
from sitecrawler.store.rows import Rows
from sitecrawler.store.schedule import Schedule
from sitecrawler.traps.families import describe_trap


class Store:
    def __init__(self, path: Path, params: Params, is_continuing: bool = False) -> None:
        """A fleet's later slices continue: they leave alone the seeds that the first has fetched."""
        self._is_continuing = is_continuing
        self.spared_seeds: list[str] = []
        self.db = open_for_writing(path)
        try:
            with self.db.transaction():
                self._begin(params, time.time())
        except BaseException:
            self.db.close()
            raise

    def _begin(self, params: Params, now: float) -> None:
        db = self.db
        normalizer = runs.settle_identity(db, params)
        run, self.follows_crash = runs.begin(db, params, now)
        self.context = context = Context(db, params, normalizer, run, now, Rows(db, run), now)
        patterns = Patterns(context)
        self._schedule = schedule = Schedule(context, patterns)
        self.contents = contents = Contents(context)
        self.admission = admission = Admission(context, patterns, schedule, contents)
        self.hosts = hosts = Hosts(context, self._take_up)
        discovery = Discovery(context, hosts, admission, patterns, schedule)
        self.listings = listings = Listings(context, hosts, discovery, schedule)
        redirects = Redirects(context, hosts, discovery, schedule)
        answers = Answers(context, contents, discovery, listings, patterns, schedule)
        self.results = Results(context, admission, answers, contents, discovery, listings, redirects, schedule)
        self.frontier = Frontier(context, patterns, redirects, schedule)

        contents.remove_expired()
        self._reread = self._reading_has_changed(params)
        addresses = {seed.url: normalizer.address(seed.url) for seed in params.all_seeds}
        for host in dict.fromkeys(address.host for address in addresses.values()):
            hosts.join(host)
        hosts.reseed_known()
        admission.take_up_checks()
        #: When each site's least recently fetched seed was fetched.
        self.seed_ages: dict[int, float] = {}
        for seed, address in addresses.items():
            known = self._is_continuing and context.rows.find(address.url)
            if known and known.state == State.OK and known.depth == 0 and not schedule.is_due(known):
                self.seed_ages.setdefault(known.site, now)
                self.spared_seeds.append(seed)
                continue
            row = discovery.seed(address)
            redirects.chains[row.id] = Chain((*redirects.chains.get(row.id, Chain()).seeds, seed))
            self.seed_ages[row.site] = min(row.fetched_at or 0, self.seed_ages.get(row.site, now))
        self._settle()

    def _reading_has_changed(self, params: Params) -> bool:
        """Whether pages must be read again, because this run takes more from them than the last did."""
        reading = {
            "cap": [params.max_bytes, params.max_pdf_bytes],
            "agent": params.agent,
            "assets": "assets" in params.check,
            "render": params.render,
        }
        before = json.loads(self.db.meta("reading") or "null")
        self.db.set_meta("reading", json.dumps(reading))
        if before in (None, reading):
            return False
        self.db.execute("UPDATE resources SET etag = NULL, last_modified = NULL WHERE digest IS NOT NULL")
        return bool(reading["assets"] and not before["assets"]) or params.render not in ("off", before["render"])

    def _take_up(self, site: Site) -> None:
        self.admission.take_up(site)
        if self.context.params.refresh == "all" or self._reread:
            for row in self.context.rows.sweep(site.id, site.host, "ready_at IS NOT NULL"):
                if not self._schedule.is_due(row):
                    self._schedule.now(row)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.context.now = time.time()
        with self.db.transaction():
            yield
            self._settle()

    def _settle(self) -> None:
        self.admission.apply_lessons()
        self.listings.apply_doubts()
        self.db.set_meta("revision", self.contents.revision)
        runs.mark_alive(self.context)

    def pages_not_visited(self) -> int:
        sql = "SELECT count(*) FROM resources WHERE digest IS NOT NULL AND fetched_run != ?"
        return int(self.db.value(sql, self.context.run))

    def trap_patterns(self) -> list[str]:
        """The shapes of the URLs that are skipped as traps, commonest first."""
        urls = self.db.execute("SELECT url FROM resources WHERE reason = 'trap' LIMIT 10000")
        shapes = Counter(host_of(url) + describe_trap(url) for (url,) in urls)
        return [shape for shape, _ in shapes.most_common()]
