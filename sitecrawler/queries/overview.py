"""A whole crawl at a glance, mostly for the report."""

from typing import Any, NamedTuple

from sitecrawler.queries.status import last_run
from sitecrawler.store.database import Database
from sitecrawler.urls import origin_of


class PageRow(NamedTuple):
    url: str
    state: str  # the URL's own, or noindex
    fetch_url: str | None = None  # only where it is spelt differently
    title: str | None = None
    status: int | None = None
    reason: str | None = None
    redirect_to: str | None = None
    depth: int | None = None
    seconds: float | None = None


def page_rows(db: Database) -> list[PageRow]:
    """List the pages that were fetched or are meant to be. A 304 means that one is as it was, so it counts as 200."""
    rows = db.execute(
        "SELECT url, CASE WHEN state = 'ok' AND noindex THEN 'noindex' ELSE state END, nullif(fetch_url, url), title,"
        " CASE WHEN state = 'ok' AND status = 304 THEN 200 ELSE status END, reason, redirect_to, depth, seconds"
        " FROM resources LEFT JOIN contents USING (id) WHERE kind = 'page' AND state != 'skipped' ORDER BY id"
    )
    return list(map(PageRow._make, rows))


def skipped_pages(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM resources WHERE kind = 'page' AND state = 'skipped'"))


def crawled_hosts(db: Database) -> list[str]:
    return db.column("SELECT host FROM sites WHERE crawled_run IS NOT NULL ORDER BY host")


def only_origin(pages: list[PageRow]) -> str | None:
    """Return the scheme and host of all that gave a page, if they share one."""
    urls = [page.url for page in pages if page.state in ("ok", "noindex")]
    return origin_of(min(urls)) if urls and origin_of(min(urls)) == origin_of(max(urls)) else None


def run_record(db: Database, id: int) -> dict[str, Any] | None:
    latest = last_run(db)  # which knows whether it is still running
    if latest and latest["id"] == id:
        return latest
    return next(iter(db.records("SELECT * FROM runs WHERE id = ?", id)), None)


def has_history(db: Database, run: int) -> bool:
    """Whether an earlier run stored a page, so that this one had something to compare with."""
    return bool(
        db.value("SELECT 1 FROM change_log WHERE run < ? LIMIT 1", run)
        or db.value("SELECT 1 FROM contents WHERE added_run < ? LIMIT 1", run)
    )


def follows_unfinished_crawl(db: Database, run: int) -> bool:
    sql = "SELECT outcome != 'finished' FROM run_log WHERE id < ? AND cause IS NOT 'forget' ORDER BY id DESC LIMIT 1"
    return bool(db.value(sql, run))


def recent_runs(db: Database) -> list[tuple[int, str, str | None, int]]:
    sql = "SELECT id, started_at, outcome, fetched FROM runs WHERE cause IS NOT 'forget' ORDER BY id DESC LIMIT 10"
    return db.execute(sql).fetchall()
