"""The queue, as the scheduler reads it."""

from collections.abc import Collection

from sitecrawler.items import Job
from sitecrawler.policy.codes import Kind, Priority
from sitecrawler.policy.scope import MAX_REDIRECTS
from sitecrawler.policy.urls import host_of
from sitecrawler.store.context import Context
from sitecrawler.store.patterns import Patterns
from sitecrawler.store.redirects import Redirects
from sitecrawler.store.rows import Row
from sitecrawler.store.schedule import Schedule
from sitecrawler.traps.heavy import HEAVY_DELAY_FACTOR

_FOREVER = 1e18


class Frontier:
    def __init__(self, context: Context, patterns: Patterns, redirects: Redirects, schedule: Schedule) -> None:
        self._context = context
        self._db = context.db
        self._patterns = patterns
        self._redirects = redirects
        self._schedule = schedule

    def due_ids(self, site: int, band: int, limit: int, closed_origins: Collection[str]) -> list[int]:
        return self._db.column(
            f"SELECT id FROM resources WHERE {self._due(site, band, closed_origins)} ORDER BY ready_at, id LIMIT ?",
            limit,
        )

    def count_due(self, site: int) -> int:
        return sum(
            self._db.value(f"SELECT count(*) FROM resources WHERE {self._due(site, band, ())}") for band in Priority
        )

    def _due(self, site: int, band: int, closed_origins: Collection[str]) -> str:
        context = self._context
        horizon = _FOREVER if band == Priority.RETRY else context.started_at
        conditions = [f"site = {site:d} AND band = {band:d} AND ready_at <= {horizon!r}"]
        if band in (Priority.RETRY, Priority.CHECK) and not context.params.check:
            conditions.append("kind NOT IN ('external', 'asset')" if band == Priority.RETRY else "0")
        if site not in context.sites:  # a guest host: we ask only for what one of our sites names there
            conditions.append("kind NOT IN ('page', 'feed')")
        conditions += [f"url NOT LIKE '{origin.partition(':')[0]}:%'" for origin in closed_origins]
        return " AND ".join(conditions)

    def row(self, id: int) -> Row:
        return self._context.rows.get(id)

    def due_row(self, id: int, band: int) -> Row | None:
        """None if the row has left this band since its id was read."""
        row = self._context.rows.get(id)
        return row if row.band == band and self._schedule.is_due(row) else None

    def sites_with_checks(self) -> list[int]:
        return self._db.column(
            "SELECT id FROM sites WHERE EXISTS (SELECT 1 FROM resources"
            " WHERE site = sites.id AND band IN (?, ?) AND ready_at <= ?)",
            *(Priority.CHECK, Priority.RETRY, self._context.started_at),
        )

    def page_that_worked(self, site: int) -> Row | None:
        id = self._db.value(
            "SELECT id FROM resources WHERE site = ? AND ready_at IS NOT NULL AND kind = 'page' AND state = 'ok'"
            " AND band != ? ORDER BY fetched_run = ? DESC, depth LIMIT 1",
            *(site, Priority.RETRY, self._context.run),
        )
        return self._context.rows.get(id) if id else None

    def job(self, row: Row) -> Job:
        self._context.rows.set_aside(row)
        site = self._context.sites.get(row.site)
        chain = self._redirects.chains.get(row.id)
        is_seed = bool(chain and chain.seeds)
        is_heavy = row.kind == Kind.PAGE and not is_seed and self._patterns.is_heavy(row)
        retime = row.slow_run is not None and row.slow_run == row.fetched_run  # a 304 can't tell a fluke
        return Job(
            row.id,
            row.url,
            row.fetch_url,
            site.host if site else host_of(row.url),
            Kind(row.kind),
            is_seed=is_seed,
            least_gap=HEAVY_DELAY_FACTOR * self._context.params.delay if is_heavy else 0.0,
            named_by=site.seed_host if site else self._naming_host(row),
            etag=None if retime else row.etag,
            last_modified=None if retime else row.last_modified,
            chain=chain,
        )

    def _naming_host(self, row: Row) -> str:
        """The site whose page named this URL on a guest host."""
        guest = row.site
        for _ in range(MAX_REDIRECTS + 1):
            if row.site == guest and row.found_on:
                row = self._context.rows.get(row.found_on)
        site = self._context.sites.get(row.site)
        return site.seed_host if site else host_of(row.url)
