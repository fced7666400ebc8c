"""What has become of the pages of an earlier crawl."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sitecrawler.audit.coverage import site_origins
from sitecrawler.audit.findings import Check, Finding
from sitecrawler.audit.stops import describe_failure
from sitecrawler.codes import CHECK_KINDS, MAX_REDIRECTS, Kind, Reason, State
from sitecrawler.policy.source import site_name, with_origin
from sitecrawler.store.database import Database
from sitecrawler.store.runs import stored_normalizer
from sitecrawler.urls import Normalizer, host_of


class OldPage(NamedTuple):
    fetch_url: str
    noindex: bool


class Fate(NamedTuple):
    """Where an address leads."""

    loss: str | None = None  # why that is no page
    noindex: bool = False
    moved_to: str | None = None


def newly_noindex(db: Database) -> Iterator[Finding]:
    """Find noindex pages that were indexable a visit earlier. Under directives=ignore no removal is logged."""
    for url, run in db.execute(
        "SELECT url, state_run FROM resources r WHERE noindex AND state = 'ok' AND state_run >= fetched_run AND ("
        " EXISTS (SELECT 1 FROM change_log WHERE run = state_run AND resource = r.id AND what = 'noindex')"
        " OR NOT truncated AND (SELECT added_run FROM contents WHERE id = r.id) < state_run AND ("
        "  SELECT status IN (200, 304) AND error IS NULL FROM fetch_log WHERE resource = r.id AND run < state_run"
        "  ORDER BY id DESC LIMIT 1))"
    ):
        yield Finding(Check.NEWLY_NOINDEX, url, "it was indexable before", run)


def pages_of(old: Database) -> list[OldPage]:
    rows = old.execute("SELECT fetch_url, noindex FROM resources JOIN contents USING (id) ORDER BY url")
    return list(map(OldPage._make, rows))


def under_audited_name(pages: list[OldPage], db: Database) -> list[OldPage]:
    """Give old pages the origin of their site in this crawl. If no site is in both, they get its first site's."""
    origins: dict[str, str] = {}
    for host, origin in site_origins(db).items():
        origins.setdefault(site_name(host), origin)
    pairs = [(origins.get(site_name(host_of(page.fetch_url))), page) for page in pages]
    if not any(origin for origin, _ in pairs):
        pairs = [(origin, page) for origin in list(origins.values())[:1] for page in pages]
    return [page._replace(fetch_url=with_origin(origin, page.fetch_url)) for origin, page in pairs if origin]


def fates_in(db: Database, addresses: Iterable[str], exactly: bool) -> dict[str, Fate]:
    """Return the fates that this crawl knows. With `exactly`, an answer for /a/ says nothing about /a."""
    normalizer = stored_normalizer(db)
    return {address: fate for address in addresses if (fate := _fate(db, normalizer, address, exactly))}


def _fate(db: Database, normalizer: Normalizer, address: str, exactly: bool) -> Fate | None:
    url = normalizer.address(address).url
    for hops in range(MAX_REDIRECTS + 1):
        sql = "SELECT fetch_url, kind, state, reason, status, noindex, redirect_to FROM resources WHERE url = ?"
        if (row := db.execute(sql, (url,)).fetchone()) is None:
            return None
        fetch_url, kind, state, reason, status, noindex, redirect_to = row
        if exactly and not hops and (fetch_url != address or kind in CHECK_KINDS):
            return None
        if state == State.REDIRECT:
            url = redirect_to
            continue
        moved_to = url if hops else None
        if state == State.OK or reason in (Reason.UNREADABLE, Reason.TOO_COMPLEX):
            return Fate(None, bool(noindex), moved_to)
        if hops and kind == Kind.EXTERNAL and state != State.GONE:  # another site may merely refuse crawlers
            return Fate(moved_to=moved_to)
        if state in (State.GONE, State.FAILED):
            return Fate(describe_failure(status, reason, moved_to))
        return None
    return Fate(Reason.REDIRECT_LOOP.meaning)


def compared(pages: Iterable[OldPage], fates: dict[str, Fate], normalizer: Normalizer, run: int) -> Iterator[Finding]:
    for page in pages:
        fate, url = fates.get(page.fetch_url, Fate()), normalizer.address(page.fetch_url).url
        if fate.loss:
            yield Finding(Check.LOST_PAGE, url, fate.loss, run)
        elif fate.noindex and not page.noindex and fate.moved_to:
            yield Finding(Check.NEWLY_NOINDEX, url, "it was indexable, and now leads to noindex", run, fate.moved_to)
        elif fate.noindex and not page.noindex:
            yield Finding(Check.NEWLY_NOINDEX, url, "it was indexable before", run)
