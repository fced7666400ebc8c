"""Making a job of a row that is due."""

from dataclasses import dataclass, field

from sitecrawler.codes import MAX_REDIRECTS, Kind
from sitecrawler.families import Families
from sitecrawler.families.heavy import HEAVY_DELAY_FACTOR
from sitecrawler.params import Params
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.sites import Sites
from sitecrawler.urls import host_of
from sitecrawler.visits import Chain, Job


@dataclass
class Jobs:
    """Says how each row is to be asked for."""

    params: Params
    rows: Rows
    sites: Sites
    families: Families
    #: The chains of redirects in progress, by the row that each is waiting for.
    chains: dict[int, Chain] = field(default_factory=dict)

    def job_for(self, row: Row, is_witness: bool) -> Job:
        site, chain = self.sites.crawled.get(row.site), self.chains.get(row.id, Chain())
        is_heavy = row.kind == Kind.PAGE and not chain.seeds and self.families.costs.is_heavy(row)
        was_slow_once = row.slow_run is not None and row.slow_run == row.fetched_run  # a 304 can't tell a fluke
        wants_body = was_slow_once or row.needs_rereading
        named_by = site.seed_host if site else self._naming_host(row)
        return Job(
            row.id,
            row.url,
            row.fetch_url,
            host=site.host if site else host_of(row.url),
            kind=Kind(row.kind),
            depth=row.depth,
            was_private=bool(row.noindex or row.noarchive),
            min_gap=HEAVY_DELAY_FACTOR * self.params.of_site(named_by).delay if is_heavy else 0.0,
            named_by=named_by,
            etag=None if wants_body else row.etag,
            last_modified=None if wants_body else row.last_modified,
            chain=chain,
            is_witness=is_witness,
        )

    def _naming_host(self, row: Row) -> str:
        """Find the site whose page named this URL on another host."""
        other = row.site
        for _ in range(MAX_REDIRECTS + 1):
            if row.site == other and row.found_on:
                row = self.rows.get(row.found_on)
        site = self.sites.crawled.get(row.site)
        return site.seed_host if site else host_of(row.url)
