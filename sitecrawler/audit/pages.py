"""What a page lacks or gets wrong by itself, and the titles and descriptions that it shares."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sitecrawler.audit.findings import NO_ANCHOR, Check, Finding
from sitecrawler.audit.stops import Stops
from sitecrawler.extract.soft_404 import is_named_for_the_error
from sitecrawler.extract.values import NOINDEX_FOR_GOOGLEBOT
from sitecrawler.families.paging import is_later_page
from sitecrawler.store.database import Database
from sitecrawler.urls import readable, split

_DETAILS = {
    Check.BROKEN_FRAGMENT: NO_ANCHOR,
    Check.MIXED_CONTENT: "an https page loads it over http",
    Check.SOFT_404: "it says that the page is not found, but answers with success",
    Check.MISSING_TITLE: "it has no title",
    Check.MISSING_DESCRIPTION: "it has no meta description",
    Check.MISSING_H1: "it has no h1",
    Check.MISSING_ALT: "an image has no alt attribute",
    Check.HREFLANG: "its hreflang has a code that Google rejects",
    Check.CANONICAL: "it names a second canonical",
    Check.STRUCTURED_DATA: "its JSON-LD does not parse",
}
# The others matter only on a page that search engines index.
_OF_ANY_PAGE = (Check.BROKEN_FRAGMENT, Check.MIXED_CONTENT, Check.MISSING_ALT, Check.CANONICAL)
_NEARLY_ALL = 0.9  # of a site's pages
_NUMBERED = re.compile(r"(.*?)(\d{1,9})(\.html?)")


@lru_cache(maxsize=1000)  # most pages of a site have the same
def _parsed(flaws: str) -> list[tuple[Check, str | None, str, bool | None, int]]:
    return [
        (Check(code), target, _DETAILS[code] + (f": {detail}" if detail else ""), in_furniture, run)
        for code, target, detail, in_furniture, run in json.loads(flaws)
        if code != NOINDEX_FOR_GOOGLEBOT  # which is a fault only in a sitemap
    ]


def flaws(db: Database) -> Iterator[Finding]:
    pages = db.execute(
        "SELECT site, url, flaws, c.id AND NOT noindex AND coalesce(canonical, url) = url, text_digest"
        " FROM markups CROSS JOIN resources USING (id) LEFT JOIN contents c USING (id)"
        " WHERE state = 'ok' AND kind = 'page' AND flaws IS NOT NULL"
    ).fetchall()
    everywhere = _on_nearly_every_page([(site, text) for site, _, text, is_indexable, _ in pages if is_indexable])
    error_pages = {}
    for site, url, text, is_indexable, digest in pages:
        for check, target, detail, in_furniture, run in _parsed(text):
            if check is Check.SOFT_404 and is_named_for_the_error(split(url)[2]):
                error_pages[url] = run
            elif check is Check.BROKEN_FRAGMENT:  # within the page
                yield Finding(check, url, detail, run, f"{url}{target}", None, target, in_furniture, digest)
            elif is_indexable or check in _OF_ANY_PAGE:
                is_everywhere = None if target else (site, check) in everywhere
                yield Finding(check, url, detail, run, target, in_furniture=is_everywhere)
    if error_pages:
        yield from _redirects_to(db, error_pages)


def _on_nearly_every_page(pages: list[tuple[int, str]]) -> set[tuple[int, Check]]:
    sizes, counts = Counter(site for site, _ in pages), Counter[tuple[int, Check]]()
    for (site, text), count in Counter(pages).items():
        counts.update({(site, flaw[0]): count for flaw in _parsed(text)})
    return {(site, check) for (site, check), count in counts.items() if count >= _NEARLY_ALL * sizes[site]}


def _redirects_to(db: Database, error_pages: dict[str, int]) -> Iterator[Finding]:
    stops = Stops(db)
    for url, stop in stops.by_url.items():
        if stop.is_ours and not stop.is_check and (page := stops.destination(url)) in error_pages:
            detail = f"it redirects to {readable(page)}, which answers with success"
            yield Finding(Check.SOFT_404, url, detail, max(stop.run, error_pages[page]), page)


class _Holder(NamedTuple):
    run: int
    url: str


def shared_metadata(db: Database) -> Iterator[Finding]:
    """Find shared titles and descriptions, except among copies, translations and the later pages of a list."""
    pages = db.execute("SELECT id, title, description FROM contents").fetchall()
    for at, check, column in ((1, Check.DUPLICATE_TITLE, "title"), (2, Check.DUPLICATE_DESCRIPTION, "description")):
        counts = Counter(page[at] for page in pages)
        ids = ",".join(str(page[0]) for page in pages if page[at] and counts[page[at]] > 1)
        groups: dict[tuple[int, str, str], dict[bytes, _Holder]] = defaultdict(dict)
        for site, lang, text, digest, url, run in db.execute(
            f"SELECT site, lang, {column}, text_digest, url, max(added_run, canonical_run, coalesce({column}_run, 0))"
            f" FROM contents CROSS JOIN resources USING (id) WHERE id IN ({ids})"
            " AND state = 'ok' AND NOT noindex AND content_type LIKE '%html%' AND coalesce(canonical, url) = url"
            " AND NOT says_not_found ORDER BY id"
        ):
            if not is_later_page(url):
                groups[site, (lang or "").lower(), text].setdefault(digest, _Holder(run, url))
        for (_, _, text), group in groups.items():
            urls = {one.url for one in group.values()}
            holders = [one for one in group.values() if urls.isdisjoint(_unnumbered(one.url))]
            if len(holders) > 1:
                first, second, *_ = sorted(holders)
                for one in holders:
                    other = second if one is first else first
                    run = max(one.run, other.run)
                    yield Finding(check, one.url, f"the same {column}, “{text}”", run, other.url, subject=text)


def _unnumbered(url: str) -> Iterator[str]:
    """Yield the lists that a URL could continue. Pelican follows /a.html with /a2.html, and / with /index2.html."""
    if numbered := _NUMBERED.fullmatch(url):
        stem, digits, suffix = numbered.groups()
        for length in range(len(digits)):  # the list's own name may end in digits
            first = stem + digits[:length] + suffix
            yield from (first, first.removesuffix("/index" + suffix))
