"""Rows in bulk, streamed."""

from collections.abc import Iterator
from typing import Any

from sitecrawler.exceptions import BadArgument
from sitecrawler.extract.values import NOINDEX_FOR_GOOGLEBOT
from sitecrawler.queries.pages import address_to_show
from sitecrawler.store.database import Database
from sitecrawler.store.runs import stored_normalizer
from sitecrawler.urls import host_of

_LOC_LIMIT = 2048  # characters, by the sitemap protocol
VIEWS = ("pages", "urls", "links", "fetches", "hosts", "runs", "changes", "checks")


def view_rows(db: Database, view: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    if view not in VIEWS:
        raise BadArgument(f"unknown view {view!r}: expected one of {', '.join(VIEWS)}")
    cursor = db.execute(f"SELECT * FROM {view}")
    return [column[0] for column in cursor.description], cursor


def sitemap_entries(db: Database, host: str | None) -> Iterator[tuple[str, str | None]]:
    """Yield the indexable pages that are their own canonical. A date is given only for a change that we saw."""
    normalizer = stored_normalizer(db)
    for url, fetch_url, modified in db.execute(
        "SELECT url, fetch_url, CASE WHEN text_run > added_run THEN strftime('%Y-%m-%dT%H:%M:%SZ', changed_at,"
        " 'unixepoch') END FROM contents JOIN resources USING (id) WHERE coalesce(canonical, url) = url"
        " AND NOT says_not_found AND coalesce(expires_at > ?, 1) AND NOT noindex"
        " AND id NOT IN (SELECT id FROM markups WHERE instr(flaws, ?))",
        (db.now, f'["{NOINDEX_FOR_GOOGLEBOT}"'),
    ):
        if host in (None, host_of(url)) and len(address := address_to_show(normalizer, url, fetch_url)) < _LOC_LIMIT:
            yield address, modified
