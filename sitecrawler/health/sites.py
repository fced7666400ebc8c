"""Each seeded site's health."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sitecrawler.health.doubts import Doubted, doubted_on
from sitecrawler.health.standing import Facts, HealthState, judge
from sitecrawler.policy.forgotten import Forgotten
from sitecrawler.store import forgotten
from sitecrawler.store.database import Database
from sitecrawler.units import format_time


@dataclass(frozen=True)
class SiteHealth:
    host: str | None  # None for a file that can't be read
    state: HealthState
    cause: str | None
    since: str | None
    pages: int
    last_success: str | None
    database: str


def health(db: Database, now: float, max_age: float) -> list[SiteHealth]:
    """Judge each site. A www twin or a reseeded subdomain counts with its seed's host."""
    members: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for site in db.records(
        "SELECT s.id, host, seed_host, role, trouble, not_before, pause_reason, worked_at, unwell_since, failure,"
        " recipe, l.started_at AS run_started_at, l.alive_at AS crawled_at, p.* FROM sites s"
        " LEFT JOIN seedings d ON d.site = s.id LEFT JOIN run_log l ON l.id = coalesce(d.run, crawled_run) LEFT JOIN ("
        "  SELECT site, count(*) AS pages, max(good_at) AS good_at, sum(state = 'failed') AS failed,"
        "  min(CASE state WHEN 'failed' THEN fetched_at END) AS failed_at,"
        "  max(CASE state WHEN 'failed' THEN coalesce(nullif(reason, 'http_error'), 'HTTP ' || status) END) AS error"
        "  FROM resources WHERE is_stored GROUP BY site"
        " ) p ON p.site = s.id WHERE crawled_run IS NOT NULL AND NOT coalesce(is_dropped, 0)"
    ):
        members[site["seed_host"] or site["host"]].append(site)
    kept_out = forgotten.load(db)
    running_since = db.is_being_crawled and db.value("SELECT started_at FROM run_log ORDER BY id DESC LIMIT 1")
    return [
        _site(db, seed, members[host], running_since, now, max_age)
        for host in sorted(members)
        for seed in members[host]
        if seed["host"] == host and seed["role"] == "seed" and not _is_forgotten(seed, members[host], kept_out)
    ]


def _is_forgotten(seed: dict[str, Any], members: list[dict[str, Any]], kept_out: Forgotten) -> bool:
    """Whether `forget` has covered the site, by its host or by the prefix of its folder."""
    if kept_out.has_whole_host(seed["host"]):
        return True
    if not seed["recipe"] or any(member["pages"] for member in members):
        return False
    return all(map(kept_out.target_for, json.loads(seed["recipe"])["seeds"]))


def _site(
    db: Database, seed: dict[str, Any], members: list[dict[str, Any]], running_since: float, now: float, max_age: float
) -> SiteHealth:
    def values(name: str) -> list[Any]:
        return [member[name] for member in members if member[name] is not None]

    paused = max(members, key=lambda member: member["not_before"] or 0)
    doubted = [one for member in members for one in doubted_on(db, member["id"])]
    facts = Facts(
        failure=seed["failure"] if seed["seed_host"] else seed["trouble"],  # format 1 has only that
        unwell_since=None if seed["unwell_since"] == running_since else seed["unwell_since"],
        paused_until=paused["not_before"],
        pause_reason=paused["pause_reason"],
        pages=sum(values("pages")),
        failed_pages=sum(values("failed")),
        usual_error=max(values("error"), default=None),
        doubted_pages=sum(one.pages for one in doubted),
        doubt=_in_short(doubted),
        crawled_at=None if seed["run_started_at"] == running_since else seed["crawled_at"],
    )
    state, cause = judge(facts, now, max_age)
    since = facts.unwell_since or min(values("failed_at") + [one.since for one in doubted], default=None)
    since = since or facts.crawled_at
    success = max(values("good_at"), default=seed["worked_at"])
    return SiteHealth(
        seed["host"],
        state,
        cause,
        since=format_time(since) if since and state == HealthState.FAILING else None,
        pages=facts.pages,
        last_success=success and format_time(success),
        database=str(db.path),
    )


def _in_short(doubted: list[Doubted]) -> str | None:
    if not doubted:
        return None
    others = sum(one.pages for one in doubted) - max(doubted).pages
    return f"{max(doubted)}" + f", and {others:,} more" * bool(others)
