"""Whether a site needs its operator."""

from enum import StrEnum
from math import inf
from typing import NamedTuple

from sitecrawler.policy.pace import MAX_RETRY_AFTER
from sitecrawler.units import format_duration, format_time


class HealthState(StrEnum):
    FAILING = "failing"
    WAITING = "waiting"
    OK = "ok"


class Facts(NamedTuple):
    failure: str | None = None  # of the last run that came to a verdict
    unwell_since: float | None = None  # the start of the first run since it last worked
    paused_until: float | None = None
    pause_reason: str | None = None
    pages: int = 0
    failed_pages: int = 0  # stored pages whose last visit failed
    usual_error: str | None = None  # of those
    doubted_pages: int = 0  # whose last answer is not believed yet
    doubt: str | None = None  # the commonest of those answers
    crawled_at: float | None = None  # None while a crawl is at it


def judge(facts: Facts, now: float, max_age: float = inf) -> tuple[HealthState, str | None]:
    """Return a site's state, and the cause of it."""
    if facts.failure:
        return HealthState.FAILING, facts.failure
    if facts.crawled_at is not None and now - facts.crawled_at > max_age:
        return HealthState.FAILING, f"not crawled for {format_duration(now - facts.crawled_at)}"
    is_paused = bool(facts.paused_until and facts.paused_until > now)
    pause = f"paused until {format_time(facts.paused_until or 0)} by {facts.pause_reason}"
    if not facts.pages:
        state = HealthState.WAITING if facts.crawled_at is None else HealthState.FAILING
        return state, "no page is stored" + f": {pause}" * is_paused
    if 2 * facts.failed_pages > facts.pages:  # the home page may work, or come from a cache
        return HealthState.FAILING, f"{facts.failed_pages:,} of {facts.pages:,} pages fail, as with {facts.usual_error}"
    if facts.doubt:
        is_most = 2 * facts.doubted_pages > facts.pages
        return HealthState.FAILING if is_most else HealthState.WAITING, f"doubting {facts.doubt}"
    if is_paused:
        wait = pause
    elif facts.unwell_since is not None:
        wait = "the last run ended before it could tell"
    else:
        return HealthState.OK, None
    if facts.unwell_since is not None and now - facts.unwell_since > MAX_RETRY_AFTER:
        return HealthState.FAILING, f"no success for {format_duration(now - facts.unwell_since)}: {wait}"
    return HealthState.WAITING, wait
