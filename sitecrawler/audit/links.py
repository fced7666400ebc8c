"""Links, assets and redirects."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from sitecrawler.audit.findings import Check, Finding
from sitecrawler.audit.stops import Stop, Stops, failure
from sitecrawler.codes import Reason
from sitecrawler.policy.scope import is_loopback
from sitecrawler.store.database import Database
from sitecrawler.urls import host_of, name_of, readable, resolve

_FEWEST_IN_A_FOLDER = 3
_TEMPORARY = (302, 303, 307)  # the address that is linked stays the right one


class _Reference(NamedTuple):
    source: str
    target: int
    run: int
    anchor: str | None
    in_main: int | None
    is_link: bool

    def finding(self, check: Check, detail: str, run: int, target: str) -> Finding:
        in_furniture = None if self.in_main is None else not self.in_main
        return Finding(check, self.source, detail, run, target, self.anchor, in_furniture=in_furniture)


def _references(db: Database, targets: Iterable[int]) -> Iterator[_Reference]:
    """Yield the links and assets that name these targets. A redirect is neither."""
    if ids := ",".join(map(str, targets)):
        for table, columns in (("edges", "anchor, in_main, 1"), ("attachments", "NULL, NULL, 0")):
            rows = db.execute(
                f"SELECT url, target, e.first_run, {columns} FROM {table} e CROSS JOIN resources ON id = source"
                f" WHERE +target IN ({ids}) AND state != 'redirect' AND redirect_to IS NULL"
            )
            yield from map(_Reference._make, rows)


def bad_links(db: Database) -> Iterator[Finding]:
    stops, local = Stops(db), _on_localhost(db)
    chains = {stop.id: stops.chain(url) for url, stop in stops.by_url.items()}
    failures = {id: cause for id, chain in chains.items() if (cause := failure(chain))}
    moved = {id for id, chain in chains.items() if id not in failures and _has_moved(chain[0])}
    folders = _missing_folders(db, [chains[id][0] for id in failures if len(chains[id]) == 1])
    references = list(_references(db, {*failures, *moved, *local}))
    loaded = {(one.source, one.target) for one in references if not one.is_link}
    for one in references:
        if one.target in local and not is_loopback(name_of(host_of(one.source))):
            url = local[one.target]
            if name_of(host_of(url)) not in (one.anchor or ""):  # or it is meant, as in a tutorial
                check = Check.MALFORMED_LINK if one.is_link else Check.BROKEN_ASSET
                yield one.finding(check, "an address on the author's computer", one.run, url)
        elif one.target in failures:
            if one.is_link and (one.source, one.target) in loaded:  # as a feed is, in the head and in the footer
                continue
            chain = chains[one.target]
            broken = Check.BROKEN_LINK if one.is_link else Check.BROKEN_ASSET
            check = Check.REFUSED_LINK if chain[-1].is_refusal else broken
            run = max(one.run, *(step.run for step in chain))
            yield one.finding(check, failures[one.target], run, chain[0].url)._replace(subject=folders.get(one.target))
        elif one.target in moved and one.is_link:
            first, last = chains[one.target][0], chains[one.target][-1]
            detail = f"it redirects to {readable(last.redirect_to or '')}"
            yield one.finding(Check.LINK_TO_REDIRECT, detail, max(one.run, first.run), first.url)


def _missing_folders(db: Database, dead: list[Stop]) -> dict[int, str]:
    """Map the site's dead addresses to the topmost folder around each in which several are dead and none works."""

    @cache
    def is_missing(folder: str) -> bool:
        sql = "SELECT 1 FROM resources WHERE (url = ?1 OR url BETWEEN ?1 || '/' AND ?1 || '0') AND state = 'ok'"
        return not db.value(sql, folder)

    folders = {}
    for stop in dead:
        parts = stop.url.partition("?")[0].split("/")
        around = ("/".join(parts[:length]) for length in range(4, len(parts)))  # the host is none
        if stop.is_ours and stop.state == "gone" and (folder := next(filter(is_missing, around), None)):
            folders[stop.id] = folder + "/"
    counts = Counter(folders.values())
    return {id: folder for id, folder in folders.items() if counts[folder] >= _FEWEST_IN_A_FOLDER}


def _has_moved(stop: Stop) -> bool:
    return stop.is_ours and stop.status not in _TEMPORARY


def _on_localhost(db: Database) -> dict[int, str]:
    sites = db.execute("SELECT id, host FROM sites WHERE crawled_run IS NULL")
    ids = ",".join(str(id) for id, host in sites if is_loopback(name_of(host)))
    return dict(db.execute(f"SELECT id, url FROM resources WHERE site IN ({ids})")) if ids else {}


def _flaw(href: str) -> str | None:
    """Say what is wrong with a link, or return None for a sound one of another kind, such as ftp: or irc:."""
    url = resolve(href)
    if url is None:
        return "not a valid URL"
    scheme = url.partition(":")[0]
    if re.match(r"https?://https?(?:/|$)", url):
        return "the scheme is written twice"
    if scheme == "file" or len(scheme) == 1:
        return "a file on the author's computer"
    if ("." in scheme or scheme == "localhost") and not url.startswith(f"{scheme}://"):  # unlike com.example.app://
        return "http:// or https:// is missing"
    meant = get_close_matches(scheme, ("https", "http", "mailto"), 1, 0.72)
    return f"a mistyped scheme, probably for {meant[0]}" if meant else None


def malformed_links(db: Database) -> Iterator[Finding]:
    suspects = db.execute(
        "SELECT id, url FROM resources"
        " WHERE kind = 'malformed' OR site IN (SELECT id FROM sites WHERE host IN ('http', 'https'))"
    )
    bad = {id: (href, flaw) for id, href in suspects if (flaw := _flaw(href))}
    for one in _references(db, bad):
        if one.is_link:
            href, flaw = bad[one.target]
            yield one.finding(Check.MALFORMED_LINK, flaw, one.run, href)


def redirects(db: Database) -> Iterator[Finding]:
    """Find the pages' loops and chains. A loop behind an outside link or an asset is reported where it is named."""
    stops = Stops(db)
    ours = [stop for stop in stops.by_url.values() if not stop.is_check]
    later_hops = {stop.redirect_to for stop in ours if stop.state == "redirect"}
    for stop in ours:
        if stop.url in later_hops and stop.reason != Reason.REDIRECT_LOOP:
            continue
        hops = [step for step in stops.chain(stop.url) if step.redirect_to and not step.is_check]
        run = max((hop.run for hop in hops), default=0)
        if stop.reason == Reason.REDIRECT_LOOP:
            yield Finding(Check.REDIRECT_LOOP, stop.url, Reason.REDIRECT_LOOP.meaning, run, stop.redirect_to)
        elif len(hops) > 1 and hops[-1].reason != Reason.REDIRECT_LOOP:
            detail = f"{len(hops)} redirects, by way of " + ", ".join(readable(hop.url) for hop in hops[1:])
            yield Finding(Check.REDIRECT_CHAIN, stop.url, detail, run, hops[-1].redirect_to)
