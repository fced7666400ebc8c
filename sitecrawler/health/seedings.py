"""How each site was last crawled, for `refetch`, and how that went, for `health`."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sitecrawler.health.watch import Watch
from sitecrawler.params import Params
from sitecrawler.params.recipes import Recipe
from sitecrawler.policy.scope import is_www_twin
from sitecrawler.store import privacy
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Site, Sites
from sitecrawler.urls import WEB_SCHEMES

_OF_HOST = "site = (SELECT id FROM sites WHERE host = ?)"


@dataclass
class Seedings:
    """Writes the table `seedings`, and each site's trouble."""

    db: Database
    run: RunLog
    params: Params
    sites: Sites
    header_names: Mapping[str, Iterable[str]]  # by origin, of those that hold secrets
    is_refetch: bool

    def record(self, site: Site) -> None:
        """Keep how this run crawls a site, unless it only repeats a part of an earlier one.

        A visit by URL leaves a site on the seeds file that lists it.
        """
        names = {name for scheme in WEB_SCHEMES for name in self.header_names.get(scheme + site.host, ())}
        privacy.note_crawl(self.db, site.id, self.run.id, privacy.holds_a_secret(names))
        if self.is_refetch:
            return
        ours = self.params.sites[site.seed_host]
        recipe = Recipe(self.params.lasting_arguments, ours.own, list(ours.seeds), sorted(names))
        self.db.execute(
            "INSERT INTO seedings (site, seed_host, seeds_file, is_dropped, recipe, run) VALUES (?1, ?2, ?3, 0, ?4, ?5)"
            " ON CONFLICT (site) DO UPDATE SET seed_host = ?2, recipe = ?4, run = ?5, is_dropped = 0,"
            " seeds_file = CASE WHEN is_dropped THEN ?3 ELSE coalesce(?3, seeds_file) END",
            (site.id, site.seed_host, self._seeds_file, json.dumps(recipe._asdict()), self.run.id),
        )

    @property
    def _seeds_file(self) -> str | None:
        return str(self.params.seeds.resolve()) if self.params.seeds else None

    def drop_unlisted(self) -> list[int]:
        """Mark the sites whose rows have left this run's seeds file. Return those that no other seed leads to."""
        unlisted = []
        sql = "SELECT site, seed_host FROM seedings WHERE seeds_file = ?"
        for site, seed_host in self.db.execute(sql, (self._seeds_file,)).fetchall():
            if seed_host not in self.params.sites:
                self.db.execute("UPDATE seedings SET is_dropped = 1 WHERE site = ?", (site,))
                unlisted += [site] if self.params.seed_host_of(seed_host) is None else []
        return unlisted

    def begin(self, asked_hosts: Iterable[str]) -> None:
        """Mark each site as unwell until the run has ended well for it, so that runs which keep dying show."""
        sql = f"UPDATE seedings SET unwell_since = coalesce(unwell_since, ?) WHERE {_OF_HOST}"
        self.db.executemany(sql, ((self.run.started_at, host) for host in asked_hosts))

    def clear(self, hosts: Iterable[str]) -> None:
        """End the failure of hosts whose seeds are all forgotten, since no visit ever would."""
        self.db.executemany(f"UPDATE seedings SET unwell_since = NULL, failure = NULL WHERE {_OF_HOST}", zip(hosts))

    def save_troubles(self, watches: Mapping[str, Watch]) -> None:
        troubles = ((watch.trouble, host) for host, watch in watches.items() if watch.trouble)
        self.db.executemany("UPDATE sites SET trouble = ? WHERE host = ?", troubles)

    def end(self, seed_failures: Mapping[str, str | None]) -> None:
        """Save how the run went for each site: why its seeds failed, or None, and any trouble after that."""
        failures = dict(seed_failures)
        for host, trouble in self.db.execute(
            "SELECT host, trouble FROM sites WHERE crawled_run = ? AND trouble IS NOT NULL", (self.run.id,)
        ).fetchall():
            seed_host = self.sites.by_host[host].seed_host
            if host == seed_host or is_www_twin(host, seed_host):
                failures[seed_host] = failures.get(seed_host) or trouble
        for host, failure in failures.items():
            if failure:
                sql = f"UPDATE seedings SET unwell_since = coalesce(unwell_since, ?), failure = ? WHERE {_OF_HOST}"
                self.db.execute(sql, (self.run.started_at, failure, host))
            else:
                sql = f"UPDATE seedings SET worked_at = ?, unwell_since = NULL, failure = NULL WHERE {_OF_HOST}"
                self.db.execute(sql, (self.db.now, host))

    def no_longer_seeded(self) -> list[str]:
        """List the hosts that have stored pages, but no part in this run."""
        if self.is_refetch:
            return []
        crawled = self.db.execute("SELECT id, host FROM sites WHERE crawled_run IS NOT NULL ORDER BY host").fetchall()
        return [host for id, host in crawled if id not in self.sites.crawled and self._has_pages(id, host)]

    def _has_pages(self, site: int, host: str) -> bool:
        sql = "SELECT 1 FROM resources WHERE url >= ?1 AND url < ?1 || '@' AND +site = ?2 AND is_stored"
        return any(self.db.value(sql, scheme + host, site) for scheme in WEB_SCHEMES)
