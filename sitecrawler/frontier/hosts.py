"""Hosts: which ones this run crawls, and the pauses that outlive a run."""

from typing import NamedTuple

from cachetools import LRUCache

from sitecrawler.policy.pace import HostPace
from sitecrawler.policy.scope import MAX_RESEEDED_SUBDOMAINS, is_subdomain
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.urls import name_of


class Site(NamedTuple):
    """A host that this run crawls."""

    id: int
    host: str
    seed_host: str  # itself, or the seed that it is a subdomain or the www twin of


class Hosts:
    def __init__(self, db: Database, run: RunLog, reseeds: bool) -> None:
        self._db, self._run = db, run
        self._reseeds = reseeds
        self._ids: LRUCache[str, int] = LRUCache(20_000)
        self._seed_hosts: dict[str, str] = {}  # by name, less "www."
        self._reseeded = 0
        self._joined: list[Site] = []
        self.sites: dict[int, Site] = {}
        self.by_host: dict[str, Site] = {}
        self.subdomains: set[str] = set()  # met in this run
        self.has_too_many_subdomains = False

    def join(self, host: str, seed_host: str | None = None) -> None:
        """Make a seed's host, or the www twin that it moved to, a site of this run."""
        if host in self.by_host and seed_host is None:
            return
        self._seed_hosts[name_of(host).removeprefix("www.")] = seed_host or host
        self._db.execute("INSERT OR IGNORE INTO sites (host, role) VALUES (?, 'seed')", (host,))
        self._db.execute("UPDATE sites SET role = 'seed' WHERE host = ?", (host,))
        self.subdomains.discard(host)
        id = self._db.value("SELECT id FROM sites WHERE host = ?", host)
        self._crawl(Site(id, host, seed_host or host))

    def take_joined(self) -> list[Site]:
        """The sites that have joined the run since the last call."""
        joined, self._joined = self._joined, []
        return joined

    def reseed_known(self) -> None:
        if self._reseeds:
            for host in self._db.column("SELECT host FROM sites ORDER BY id"):
                if self._parent_of(host):
                    self.id_of(host)

    def id_of(self, host: str) -> int:
        """Records a host at first sight, and crawls a subdomain if they are reseeded."""
        if (known := self._ids.get(host)) is not None:
            return known
        self._db.execute("INSERT OR IGNORE INTO sites (host, role) VALUES (?, 'external')", (host,))
        id: int = self._db.value("SELECT id FROM sites WHERE host = ?", host)
        self._ids[host] = id
        if id not in self.sites and (parent := self._parent_of(host)):
            self._db.execute("UPDATE sites SET role = 'subdomain' WHERE id = ? AND role = 'external'", (id,))
            self.subdomains.add(host)
            if self._reseeds:
                self._reseed(Site(id, host, parent))
        return id

    def _reseed(self, site: Site) -> None:
        if self._reseeded < MAX_RESEEDED_SUBDOMAINS:
            self._reseeded += 1
            self._crawl(site)
        else:
            self.has_too_many_subdomains = True

    def _parent_of(self, host: str) -> str | None:
        labels = name_of(host).split(".")
        for start in range(len(labels)):
            seed_host = self._seed_hosts.get(".".join(labels[start:]))
            if seed_host and is_subdomain(host, seed_host):
                return seed_host
        return None

    def _crawl(self, site: Site) -> None:
        if site.id not in self.sites:
            self.sites[site.id] = site
            self.by_host[site.host] = site
            self._joined.append(site)
            self._db.execute("UPDATE sites SET crawled_run = ?, trouble = NULL WHERE id = ?", (self._run.id, site.id))

    def name(self, id: int) -> str:
        return str(self._db.value("SELECT host FROM sites WHERE id = ?", id))

    def restore_pace(self, host: str, pace: HostPace, after_crash: bool) -> None:
        saved = self._db.execute(
            "SELECT not_before, pause_reason, backoff, last_start FROM sites WHERE host = ?", (host,)
        ).fetchone()
        if saved:
            pace.pause(saved[0] or 0.0, saved[1])
            pace.backoff, pace.last_start = saved[2:]
        # A run that was killed may have asked at the last moment.
        pace.last_start = self._run.started_at if after_crash else min(pace.last_start, self._db.now)

    def save_pace(self, host: str, pace: HostPace) -> None:
        is_paused = pace.not_before > self._db.now
        self._db.execute(
            "UPDATE sites SET not_before = :not_before, pause_reason = :pause_reason, backoff = :backoff,"
            " last_start = :last_start, gap = :gap, gap_reason = :gap_reason WHERE id = :id",
            {
                "not_before": pace.not_before if is_paused else None,
                "pause_reason": pace.pause_reason if is_paused else None,
                "backoff": pace.backoff,
                "last_start": pace.last_start,
                "gap": pace.gap,
                "gap_reason": pace.why_waiting(pace.not_before),
                "id": self.id_of(host),
            },
        )

    def save_trouble(self, host: str, trouble: str) -> None:
        self._db.execute("UPDATE sites SET trouble = ? WHERE host = ?", (trouble, host))
