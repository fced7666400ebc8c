"""Links and redirects."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from sitecrawler.audit.findings import Check, Finding
from sitecrawler.policy.codes import Reason
from sitecrawler.policy.urls import readable, resolve
from sitecrawler.store.database import Database

_REFUSALS = (401, 403, 429, 999)


class _Stop(NamedTuple):
    """A URL that did not simply give a page."""

    id: int
    url: str
    state: str
    reason: str | None
    status: int | None
    redirect_to: str | None
    run: int


def _stops(db: Database) -> dict[str, _Stop]:
    rows = db.execute(
        "SELECT id, url, state, reason, status, redirect_to, state_run FROM resources"
        " WHERE state IN ('redirect', 'gone', 'failed') AND coalesce(reason, '') NOT IN ('unreadable', 'too_complex')"
    )
    return {stop.url: stop for stop in map(_Stop._make, rows)}


def _chain(start: _Stop, stops: dict[str, _Stop]) -> list[_Stop]:
    chain = [start]
    while chain[-1].state == "redirect" and (step := stops.get(chain[-1].redirect_to or "")) and step not in chain:
        chain.append(step)
    return chain


def bad_links(db: Database) -> Iterator[Finding]:
    stops, bad = _stops(db), {}
    for stop in stops.values():
        chain = _chain(stop, stops)
        if (end := chain[-1]).state != "redirect":
            is_plain = end.reason in (None, Reason.HTTP_ERROR)
            cause = f"HTTP {end.status}" if is_plain else Reason(end.reason or "").meaning
            detail = cause if end is stop else f"{cause} after a redirect to {readable(end.url)}"
            bad[stop.id] = stop.url, detail, max(step.run for step in chain), end.status in _REFUSALS
    ids = ",".join(map(str, bad))
    for check, table, anchor in ((Check.BROKEN_LINK, "edges", "anchor"), (Check.BROKEN_ASSET, "attachments", "NULL")):
        for source, target, text, linked_run in db.execute(
            f"SELECT url, target, {anchor}, e.first_run FROM {table} e CROSS JOIN resources ON id = source"
            f" WHERE +target IN ({ids}) AND state != 'redirect' AND redirect_to IS NULL"
        ):
            url, detail, run, is_refused = bad[target]
            yield Finding(Check.REFUSED_LINK if is_refused else check, source, detail, max(run, linked_run), url, text)


def _flaw(href: str) -> str | None:
    """None for a sound link of another kind, such as ftp: or irc:."""
    url = resolve(href)
    if url is None:
        return "not a valid URL"
    scheme = url.partition(":")[0]
    if re.match(r"https?://https?(?:/|$)", url):
        return "the scheme is written twice"
    if scheme == "file" or len(scheme) == 1:
        return "a file on the author's computer"
    if "." in scheme or scheme == "localhost":
        return "http:// or https:// is missing"
    meant = get_close_matches(scheme, ("https", "http", "mailto"), 1, 0.72)
    return f"a mistyped scheme, probably for {meant[0]}" if meant else None


def malformed_links(db: Database) -> Iterator[Finding]:
    suspects = db.execute(
        "SELECT id, url FROM resources"
        " WHERE kind = 'malformed' OR site IN (SELECT id FROM sites WHERE host IN ('http', 'https'))"
    )
    bad = {id: (href, flaw) for id, href in suspects if (flaw := _flaw(href))}
    for source, target, anchor, run in db.execute(
        "SELECT url, target, anchor, e.first_run FROM edges e CROSS JOIN resources ON id = source"
        f" WHERE +target IN ({','.join(map(str, bad))})"
    ):
        yield Finding(Check.MALFORMED_LINK, source, bad[target][1], run, bad[target][0], anchor)


def redirects(db: Database) -> Iterator[Finding]:
    stops = _stops(db)
    later_hops = {stop.redirect_to for stop in stops.values() if stop.state == "redirect"}
    for stop in stops.values():
        if stop.url in later_hops and stop.reason != Reason.REDIRECT_LOOP:
            continue
        hops = [step for step in _chain(stop, stops) if step.redirect_to]
        run = max((hop.run for hop in hops), default=0)
        if stop.reason == Reason.REDIRECT_LOOP:
            yield Finding(Check.REDIRECT_LOOP, stop.url, Reason.REDIRECT_LOOP.meaning, run, stop.redirect_to)
        elif len(hops) > 1 and hops[-1].reason != Reason.REDIRECT_LOOP:
            detail = f"{len(hops)} redirects, by way of " + ", ".join(readable(hop.url) for hop in hops[1:])
            yield Finding(Check.REDIRECT_CHAIN, stop.url, detail, run, hops[-1].redirect_to)
