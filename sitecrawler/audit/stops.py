"""The URLs that did not simply give a page, and where their redirects end."""

from typing import NamedTuple

from sitecrawler.codes import CHECK_KINDS, Reason, State
from sitecrawler.store.database import Database
from sitecrawler.urls import readable

#: The condition that a resource is on a crawled site.
OURS = "site IN (SELECT id FROM sites WHERE crawled_run IS NOT NULL)"
_REFUSALS = (401, 403, 429, 999)
_OUTSIDE_REFUSALS = (400, 405, 406, 418, 451, 503)  # which large sites give to robots, and not to browsers


class Stop(NamedTuple):
    id: int
    url: str
    state: str
    reason: str | None
    status: int | None
    redirect_to: str | None
    run: int
    kind: str
    is_ours: bool

    @property
    def is_check(self) -> bool:
        return self.kind in CHECK_KINDS

    @property
    def is_refusal(self) -> bool:
        """Whether it turns crawlers away, and so may well work in a browser."""
        is_turned_away = self.status in _OUTSIDE_REFUSALS or self.reason == Reason.ROBOTS_UNAVAILABLE
        return self.status in _REFUSALS or (is_turned_away and not self.is_ours)


class Stops:
    def __init__(self, db: Database) -> None:
        rows = db.execute(
            f"SELECT id, url, state, reason, status, redirect_to, state_run, kind, {OURS} FROM resources"
            " WHERE state IN ('redirect', 'gone', 'failed')"
            " AND coalesce(reason, '') NOT IN ('unreadable', 'too_complex')"
        )
        self.by_url = {stop.url: stop for stop in map(Stop._make, rows)}

    def chain(self, url: str) -> list[Stop]:
        """Return the stops from this URL along its redirects, or none if it is no stop itself."""
        chain: list[Stop] = []
        step = self.by_url.get(url)
        while step and step not in chain:
            chain.append(step)
            step = self.by_url.get(step.redirect_to or "") if step.state == State.REDIRECT else None
        return chain

    def destination(self, url: str) -> str:
        chain = self.chain(url)
        return (chain[-1].redirect_to or chain[-1].url) if chain else url


def failure(chain: list[Stop]) -> str | None:
    """Say why a chain ends in an error, if it does."""
    if not chain or (end := chain[-1]).state == State.REDIRECT:
        return None
    return describe_failure(end.status, end.reason, end.url if len(chain) > 1 else None)


def describe_failure(status: int | None, reason: str | None, redirected_to: str | None) -> str:
    cause = Reason(reason).meaning if reason and reason != Reason.HTTP_ERROR else f"HTTP {status}"
    return f"{cause} after a redirect to {readable(redirected_to)}" if redirected_to else cause
