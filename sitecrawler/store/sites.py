"""Every host that has been seen, and which of them this run crawls."""

from typing import NamedTuple

from cachetools import LRUCache

from sitecrawler.params import Params
from sitecrawler.policy.scope import MAX_RESEEDED_SUBDOMAINS, is_subdomain
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.urls import decoded_forms, name_of


class Site(NamedTuple):
    """A host that this run crawls."""

    id: int
    host: str
    seed_host: str  # itself, or the seed that it is a subdomain or the www twin of
    params: Params  # the run's, with the site's own in their place


class Sites:
    """Gives each host its id, and keeps the list of this run's sites."""

    def __init__(self, db: Database, run: RunLog, params: Params) -> None:
        self._db, self._run, self._params = db, run, params
        self._ids: LRUCache[str, int] = LRUCache(20_000)
        self._seed_hosts: dict[str, str] = {}  # by name, less "www."
        self._reseeded = 0
        self.crawled: dict[int, Site] = {}
        self.by_host: dict[str, Site] = {}
        self.subdomains: dict[str, str] = {}  # those met in this run, with their seeds' hosts
        self.has_too_many_subdomains = False

    def id_of(self, host: str) -> int:
        """Return a host's id, and record the host at first sight."""
        if (known := self._ids.get(host)) is not None:
            return known
        self._db.execute("INSERT OR IGNORE INTO sites (host, role) VALUES (?, 'external')", (host,))
        id: int = self._db.value("SELECT id FROM sites WHERE host = ?", host)
        self._ids[host] = id
        if id not in self.crawled and (parent := self._parent_of(host)):
            self._db.execute("UPDATE sites SET role = 'subdomain' WHERE id = ? AND role = 'external'", (id,))
            self.subdomains[host] = parent
        return id

    def host_of(self, id: int) -> str:
        return str(self._db.value("SELECT host FROM sites WHERE id = ?", id))

    def join(self, host: str, seed_host: str) -> Site | None:
        """Make a seed's host, or the www twin that it moved to, a site of this run. Return it, unless it was one."""
        id = self.id_of(host)
        self._db.execute("UPDATE sites SET role = 'seed' WHERE id = ?", (id,))
        self._seed_hosts[name_of(host).removeprefix("www.")] = seed_host
        self.subdomains.pop(host, None)
        return None if id in self.crawled else self._crawl(id, host, seed_host)

    def reseed(self, host: str) -> Site | None:
        """Make a host a site of this run if it is a subdomain that is to be crawled, and return it if so."""
        if self._params.subdomains != "reseed" or host not in self.subdomains or host in self.by_host:
            return None
        if self._reseeded == MAX_RESEEDED_SUBDOMAINS:
            self.has_too_many_subdomains = True
            return None
        self._reseeded += 1
        return self._crawl(self.id_of(host), host, self.subdomains[host])

    def known_subdomains(self) -> list[str]:
        """Return the subdomains of this run's seeds that any run has met."""
        return [host for host in self._db.column("SELECT host FROM sites ORDER BY id") if self._parent_of(host)]

    def allows_trap(self, id: int, url: str) -> bool:
        """Whether `allow_trap` exempts this URL of a host from what its families say."""
        site = self.crawled.get(id)
        allowed = (site.params if site else self._params).allow_trap
        return bool(allowed and any(map(allowed.search, decoded_forms(url))))

    def _parent_of(self, host: str) -> str | None:
        labels = name_of(host).split(".")
        for start in range(len(labels)):
            seed_host = self._seed_hosts.get(".".join(labels[start:]))
            if seed_host and is_subdomain(host, seed_host):
                return seed_host
        return None

    def _crawl(self, id: int, host: str, seed_host: str) -> Site:
        site = self.crawled[id] = self.by_host[host] = Site(id, host, seed_host, self._params.of_site(seed_host))
        self._db.execute("UPDATE sites SET crawled_run = ?, trouble = NULL WHERE id = ?", (self._run.id, id))
        return site
