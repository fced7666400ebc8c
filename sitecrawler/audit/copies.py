"""Pages that repeat one another, and their canonicals."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sitecrawler.audit.findings import UNDER_ANOTHER_CANONICAL, Check, Finding
from sitecrawler.audit.near_duplicates import boilerplate_of, near_copies, own_part, shingles, suspects
from sitecrawler.policy.scope import is_loopback
from sitecrawler.store.database import Database
from sitecrawler.urls import host_of, name_of

_SAMPLE = 300
_TEXT = "SELECT CAST(coalesce(main_text, text) AS BLOB) FROM stored_pages WHERE id = ?"


class _Page(NamedTuple):
    id: int
    url: str
    canonical: str | None
    digest: bytes
    previous_digest: bytes | None
    added_run: int
    text_run: int
    canonical_run: int

    @property
    def stands_for(self) -> str:
        return self.canonical or self.url


def duplicates(db: Database) -> Iterator[Finding]:
    """Text files are compared only with one another, since generators publish a page's source beside it."""
    sites: dict[tuple[int, bool], list[_Page]] = defaultdict(list)
    for site, is_source, *values in db.execute(
        "SELECT site, content_type IN ('text/plain', 'text/markdown'),"
        " id, url, canonical, text_digest, previous_text_digest, added_run, text_run, canonical_run"
        " FROM contents JOIN resources USING (id) WHERE text != '' ORDER BY id"
    ):
        sites[site, bool(is_source)].append(_Page(*values))
    for pages in sites.values():
        originals: dict[bytes, _Page] = {}
        for page in pages:
            original = originals.setdefault(page.digest, page)
            if _are_rivals(db, page, original):
                yield _exact_copy(page, original)
        yield from _near_copies(db, {page.id: page for page in originals.values()})


def _are_rivals(db: Database, page: _Page, original: _Page) -> bool:
    """Whether two copies compete: they share no canonical, and hreflang does not pair them as for en-US and en-GB."""
    if page.stands_for == original.stands_for:
        return False
    alternates = db.value("SELECT alternates FROM markups WHERE id = ?", page.id)
    return not alternates or {original.url, original.stands_for}.isdisjoint(json.loads(alternates))


def _exact_copy(page: _Page, original: _Page) -> Finding:
    runs = [page.added_run, original.added_run, page.canonical_run, original.canonical_run]
    if page.previous_digest != original.previous_digest:  # or they have merely changed together
        runs += [page.text_run, original.text_run]
    if page.canonical and original.canonical:
        return Finding(Check.CANONICAL, page.url, UNDER_ANOTHER_CANONICAL, max(runs), original.url)
    return Finding(Check.DUPLICATE, page.url, "the same title and text", max(runs), original.url)


def _near_copies(db: Database, pages: dict[int, _Page]) -> Iterator[Finding]:
    boilerplate = boilerplate_of([db.value(_TEXT, id) for id in list(pages)[:: len(pages) // _SAMPLE + 1]])

    def text_of(id: int) -> bytes:
        return own_part(db.value(_TEXT, id), boilerplate)

    ids = suspects((id, text_of(id)) for id in pages)
    for id, other, similarity in near_copies(ids, lambda id: shingles(text_of(id))):
        page, original = pages[id], pages[other]
        if _are_rivals(db, page, original):
            run = max(page.added_run, original.added_run)  # old texts aren't kept, so an edit can't date it
            yield Finding(Check.NEAR_DUPLICATE, page.url, f"{similarity:.0%} the same text", run, original.url)


def canonical_conflicts(db: Database) -> Iterator[Finding]:
    for url, canonical, named_run, state, noindex, onward, run in db.execute(
        "SELECT r.url, c.canonical, c.canonical_run, t.state, t.noindex,"
        " nullif(tc.canonical, t.url), max(c.canonical_run, t.state_run, coalesce(tc.canonical_run, 0))"
        " FROM contents c CROSS JOIN resources r ON r.id = c.id LEFT JOIN resources t ON t.url = c.canonical"
        " LEFT JOIN contents tc ON tc.id = t.id WHERE c.canonical LIKE 'http%' AND c.canonical != r.url"
    ):
        if is_loopback(name_of(host := host_of(canonical))) and not is_loopback(name_of(host_of(url))):
            detail = "its canonical is on the author's computer"
            yield Finding(Check.CANONICAL, url, detail, named_run, canonical, subject=host)
        elif state not in (None, "ok", "queued", "skipped") or noindex or onward:
            fault = "names another canonical" if onward else f"is {describe(state, noindex)}"
            yield Finding(Check.CANONICAL, url, f"its canonical {fault}", run, canonical)


def describe(state: str, noindex: bool) -> str:
    names = {"ok": "noindex" if noindex else "fine", "redirect": "a redirect", "blocked": "blocked by robots.txt"}
    return names.get(state, "failing" if state == "failed" else state)
