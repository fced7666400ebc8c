"""Making a job of a row that is due."""

from dataclasses import dataclass

from sitecrawler.codes import MAX_REDIRECTS, Kind
from sitecrawler.families.heavy import HEAVY_DELAY_FACTOR
from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.patterns import Patterns
from sitecrawler.frontier.redirects import Redirects
from sitecrawler.frontier.rows import Row, Rows
from sitecrawler.items import Job
from sitecrawler.pages.changes import UNJUDGED
from sitecrawler.params import Params
from sitecrawler.urls import host_of


@dataclass
class Jobs:
    params: Params
    rows: Rows
    hosts: Hosts
    patterns: Patterns
    redirects: Redirects

    def job_for(self, row: Row) -> Job:
        self.rows.set_aside(row)
        site = self.hosts.sites.get(row.site)
        chain = self.redirects.chains.get(row.id)
        is_seed = bool(chain and chain.seeds)
        is_heavy = row.kind == Kind.PAGE and not is_seed and self.patterns.is_heavy(row)
        was_slow_once = row.slow_run is not None and row.slow_run == row.fetched_run  # a 304 can't tell a fluke
        wants_body = was_slow_once or row.digest == UNJUDGED
        named_by = site.seed_host if site else self._naming_host(row)
        return Job(
            row.id,
            row.url,
            row.fetch_url,
            host=site.host if site else host_of(row.url),
            kind=Kind(row.kind),
            depth=row.depth,
            was_private=bool(row.noindex or row.noarchive),
            is_seed=is_seed,
            min_gap=HEAVY_DELAY_FACTOR * self.params.of_site(named_by).delay if is_heavy else 0.0,
            named_by=named_by,
            etag=None if wants_body else row.etag,
            last_modified=None if wants_body else row.last_modified,
            chain=chain,
        )

    def _naming_host(self, row: Row) -> str:
        """The site whose page named this URL on another host."""
        other = row.site
        for _ in range(MAX_REDIRECTS + 1):
            if row.site == other and row.found_on:
                row = self.rows.get(row.found_on)
        site = self.hosts.sites.get(row.site)
        return site.seed_host if site else host_of(row.url)
