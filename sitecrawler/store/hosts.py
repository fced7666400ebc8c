"""Hosts: which ones this run crawls, and the pauses that outlive a run."""

from collections.abc import Callable

from sitecrawler.policy.pace import HostPace
from sitecrawler.policy.scope import MAX_RESEEDED_SUBDOMAINS, is_subdomain
from sitecrawler.policy.urls import name_of
from sitecrawler.store.context import Context, Site

_MAX_CACHED = 20_000


class Hosts:
    def __init__(self, context: Context, on_join: Callable[[Site], None]) -> None:
        self._context = context
        self._db = context.db
        self._on_join = on_join
        self._ids: dict[str, int] = {}
        self._seed_hosts: dict[str, str] = {}  # by name, less "www."
        self._reseeded = 0
        self.subdomains: set[str] = set()  # met in this run

    def join(self, host: str, seed_host: str | None = None) -> None:
        """Make a seed's host, or the www twin that it moved to, a site of this run."""
        self._seed_hosts[name_of(host).removeprefix("www.")] = host
        self._db.execute("INSERT OR IGNORE INTO sites (host, role) VALUES (?, 'seed')", (host,))
        self._db.execute("UPDATE sites SET role = 'seed' WHERE host = ?", (host,))
        self.subdomains.discard(host)
        id = self._db.value("SELECT id FROM sites WHERE host = ?", host)
        self._crawl(Site(id, host, seed_host or host))

    def reseed_known(self) -> None:
        if self._context.params.subdomains == "reseed":
            for host in self._db.column("SELECT host FROM sites ORDER BY id"):
                if self._parent_of(host):
                    self.id_of(host)

    def id_of(self, host: str) -> int:
        """Records a host at first sight, and takes up a subdomain if they are reseeded."""
        if (known := self._ids.get(host)) is not None:
            return known
        if len(self._ids) > _MAX_CACHED:
            self._ids.clear()
        self._db.execute("INSERT OR IGNORE INTO sites (host, role) VALUES (?, 'external')", (host,))
        id: int = self._db.value("SELECT id FROM sites WHERE host = ?", host)
        self._ids[host] = id
        if id not in self._context.sites and (parent := self._parent_of(host)):
            self._db.execute("UPDATE sites SET role = 'subdomain' WHERE id = ? AND role = 'external'", (id,))
            self.subdomains.add(host)
            if self._context.params.subdomains == "reseed":
                self._reseed(Site(id, host, parent))
        return id

    def _reseed(self, site: Site) -> None:
        if self._reseeded < MAX_RESEEDED_SUBDOMAINS:
            self._reseeded += 1
            self._crawl(site)
        else:
            self._context.tally["subdomains_over_limit"] += 1

    def _parent_of(self, host: str) -> str | None:
        labels = name_of(host).split(".")
        for start in range(len(labels)):
            seed_host = self._seed_hosts.get(".".join(labels[start:]))
            if seed_host and is_subdomain(host, seed_host):
                return seed_host
        return None

    def _crawl(self, site: Site) -> None:
        if site.id not in self._context.sites:
            self._context.sites[site.id] = site
            self._db.execute(
                "UPDATE sites SET crawled_run = ?, trouble = NULL WHERE id = ?", (self._context.run, site.id)
            )
            self._on_join(site)

    def name(self, id: int) -> str:
        return str(self._db.value("SELECT host FROM sites WHERE id = ?", id))

    def restore_gate(self, host: str, gate: HostPace, after_crash: bool) -> None:
        saved = self._db.execute(
            "SELECT not_before, pause_reason, backoff, last_start FROM sites WHERE host = ?", (host,)
        ).fetchone()
        if saved:
            gate.pause(saved[0] or 0.0, saved[1])
            gate.backoff, gate.last_start = saved[2:]
        # A run that was killed may have asked at the last moment.
        gate.last_start = self._context.started_at if after_crash else min(gate.last_start, self._context.now)

    def save_gate(self, host: str, gate: HostPace) -> None:
        paused = gate.not_before > self._context.now
        self._db.execute(
            "UPDATE sites SET not_before = ?, pause_reason = ?, backoff = ?, last_start = ?, gap = ?,"
            " gap_reason = ? WHERE id = ?",
            (
                *((gate.not_before, gate.pause_reason) if paused else (None, None)),
                *(gate.backoff, gate.last_start, gate.gap, gate.why_waiting(gate.not_before), self.id_of(host)),
            ),
        )

    def note_trouble(self, host: str, trouble: str) -> None:
        self._db.execute("UPDATE sites SET trouble = ? WHERE host = ?", (trouble, host))
