"""Where a crawl stands."""

from collections import Counter
from typing import Any

from sitecrawler.codes import Outcome
from sitecrawler.families.explanations import skipped_families
from sitecrawler.store.database import Database
from sitecrawler.units import format_time

# We guess that address. Object stores answer 403 for what they lack.
_NO_SITEMAP = (
    "coalesce(status, 0) IN (403, 404, 410) AND EXISTS (SELECT 1 FROM resources r JOIN sites s ON s.id = r.site"
    " WHERE r.id = resource AND kind = 'sitemap' AND good_at IS NULL AND url LIKE '%//' || host || '/sitemap.xml')"
)


def last_run(db: Database) -> dict[str, Any] | None:
    found = db.records("SELECT * FROM runs ORDER BY id DESC LIMIT 1")
    if found and found[0]["finished_at"] is None:
        found[0]["outcome"] = "running" if db.is_being_crawled else str(Outcome.CRASHED)
    return found[0] if found else None


def status(db: Database, now: float) -> dict[str, Any]:
    states: Counter[str] = Counter()
    queued: Counter[int] = Counter()
    due: Counter[int] = Counter()
    next_due = []
    for site, state, count, ready, first in db.execute(
        "SELECT site, state, count(*), sum(ready_at <= ?), min(CASE WHEN depth THEN due_at END) FROM resources"
        " WHERE kind IN ('page', 'sitemap', 'feed') GROUP BY site, state",
        (now,),
    ):
        states[state] += count
        if state == "queued":
            queued[site] += count
        elif ready is not None:
            due[site] += ready
            next_due += [first] if first is not None else []
    load = _load(db)
    hosts = [
        _host(site, queued[site["id"]], due[site["id"]], load["mean_seconds"] or 0, now)
        for site in db.records("SELECT * FROM sites WHERE crawled_run IS NOT NULL ORDER BY host")
    ]
    return {
        "database": str(db.path.absolute()),
        "last_run": last_run(db),
        "pages": db.value("SELECT count(*) FROM contents"),
        "states": dict(states.most_common()),
        "queued": queued.total(),
        "due": due.total(),
        "next_due_at": format_time(min(next_due)) if next_due else None,
        "seconds_left": max((host["seconds_left"] for host in hosts), default=0),
        **load,
        "hosts": hosts,
        "families": skipped_families(db),
        "subdomains": db.column("SELECT host FROM sites WHERE role = 'subdomain' AND crawled_run IS NULL ORDER BY 1"),
    }


def _load(db: Database) -> dict[str, Any]:
    """Measure the load that the last run put on its sites."""
    count, span, not_modified, errors, seconds = db.execute(
        "SELECT count(*), max(at) - min(at), avg(status IS 304),"
        f" avg(coalesce(status, 599) >= 400 AND NOT ({_NO_SITEMAP})), avg(seconds)"
        " FROM fetch_log WHERE id >= (SELECT first_fetch FROM run_log ORDER BY id DESC LIMIT 1)"
    ).fetchone()
    return {
        "requests_per_second": (count - 1) / span if span else None,
        "mean_seconds": seconds,
        "not_modified_share": not_modified,
        "error_share": errors,
    }


def _host(site: dict[str, Any], queued: int, due: int, answer_seconds: float, now: float) -> dict[str, Any]:
    pause = max((site["not_before"] or 0) - now, 0)
    return {
        "host": site["host"],
        "queued": queued,
        "due": due,
        "gap_seconds": site["gap"],
        "gap_reason": site["gap_reason"],
        "not_before": format_time(site["not_before"]) if pause else None,
        "pause_reason": site["pause_reason"] if pause else None,
        "trouble": site["trouble"],
        "seconds_left": round(pause + (queued + due) * max(site["gap"], answer_seconds), 1),
    }
