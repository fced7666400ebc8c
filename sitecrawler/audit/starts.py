"""Where a crawl starts: its seeds, and the sitemaps that robots.txt names."""

import json
from collections.abc import Iterator

from sitecrawler.audit.findings import Check, Finding
from sitecrawler.audit.stops import Stops, failure
from sitecrawler.params.recipes import Recipe
from sitecrawler.policy.robots import Robots
from sitecrawler.queries.overview import crawled_hosts
from sitecrawler.store.database import Database
from sitecrawler.store.runs import stored_normalizer
from sitecrawler.urls import WEB_SCHEMES, host_of, resolve


def broken_seeds(db: Database) -> Iterator[Finding]:
    stops = Stops(db)
    for url, site_failure in _seeds(db).items():
        chain = stops.chain(url)
        if cause := failure(chain):
            yield Finding(Check.BROKEN_SEED, url, cause, max(step.run for step in chain))
        elif site_failure:  # a host that does not even answer for robots.txt leaves its seed queued
            for run in db.column("SELECT state_run FROM resources WHERE url = ? AND state = 'queued'", url):
                yield Finding(Check.BROKEN_SEED, url, site_failure, run)


def _seeds(db: Database) -> dict[str, str | None]:
    """Return the seeds of each site's last crawl, with why that failed. A former seed is no longer a fault."""
    address = stored_normalizer(db).address
    unrecorded = "depth = 0 AND found_on IS NULL AND kind = 'page' AND site NOT IN (SELECT site FROM seedings)"
    has_unrecorded = db.value("SELECT 1 FROM sites WHERE crawled_run AND id NOT IN (SELECT site FROM seedings)")
    seeds = dict.fromkeys(db.column(f"SELECT url FROM resources WHERE {unrecorded}") if has_unrecorded else ())
    for recipe, site_failure in db.execute(
        "SELECT recipe, failure FROM seedings JOIN sites ON id = site WHERE NOT is_dropped AND host = seed_host"
    ):
        seeds |= {address(seed).url: site_failure for seed in Recipe(**json.loads(recipe)).seeds}
    return seeds


def broken_sitemaps(db: Database) -> Iterator[Finding]:
    """Check the sitemaps that robots.txt names. Any other is among an index's entries, or is only our guess."""
    stops, address = Stops(db), stored_normalizer(db).address
    ours = set(crawled_hosts(db))
    for origin, body in db.execute("SELECT origin, body FROM robots_files").fetchall():
        named = (resolve(name, origin) for name in (Robots(body, "*").sitemaps if host_of(origin) in ours else ()))
        for url in dict.fromkeys(address(one).url for one in named if one and one.startswith(WEB_SCHEMES)):
            chain, robots = stops.chain(url), f"{origin}/robots.txt"
            if cause := failure(chain):
                yield Finding(Check.BROKEN_SITEMAP, url, cause, max(step.run for step in chain), robots, subject=url)
            sql = "SELECT state_run FROM resources WHERE url = ? AND content_type = 'text/html' AND status = 200"
            for run in db.column(sql, stops.destination(url)):
                yield Finding(Check.BROKEN_SITEMAP, url, "it answers with an HTML page", run, robots, subject=url)
