"""What one page's markup expects of another's: an anchor for a fragment, and an hreflang in return."""

import json
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from sitecrawler.audit.findings import NO_ANCHOR, Check, Finding
from sitecrawler.audit.stops import Stops, failure
from sitecrawler.codes import REDIRECT_STATUSES
from sitecrawler.extract.fragments import leads_to_one_of, unpack
from sitecrawler.store.database import Database
from sitecrawler.store.runs import stored_normalizer
from sitecrawler.urls import Normalizer

_PAGES_IN_MEMORY = 5000


class _Anchors(NamedTuple):
    url: str  # as it is linked
    present: frozenset[int]
    first_run: int
    lost: bytes
    lost_run: int

    def missing_since(self, name: str) -> int:
        return self.lost_run if self.lost and leads_to_one_of(name, unpack(self.lost)) else self.first_run


def dead_fragments(db: Database) -> Iterator[Finding]:
    """Find links to missing anchors on other pages. One within its own page is among that page's flaws."""
    anchors_of = lru_cache(_PAGES_IN_MEMORY)(partial(_anchors, db, Stops(db)))
    for source, url, fragments in db.execute(
        "SELECT id, url, fragments FROM markups CROSS JOIN resources USING (id)"
        " WHERE fragments IS NOT NULL AND state = 'ok'"
    ):
        for target, names in json.loads(zlib.decompress(fragments)).items():
            if not (anchors := anchors_of(int(target))):
                continue
            dead = [name for name in names if not leads_to_one_of(name, anchors.present)]
            sql = "SELECT NOT in_main FROM edges WHERE source = ? AND target = ?"
            in_furniture = db.value(sql, source, int(target)) if dead else None
            for name in dead if in_furniture is not None else ():
                run, address = max(names[name], anchors.missing_since(name)), f"{anchors.url}#{name}"
                yield Finding(Check.BROKEN_FRAGMENT, url, NO_ANCHOR, run, address, in_furniture=bool(in_furniture))


def _anchors(db: Database, stops: Stops, id: int) -> _Anchors | None:
    """Return a page's anchors, if we know them all and a link's fragment survives the redirects on the way."""
    url = db.value("SELECT url FROM resources WHERE id = ?", id)
    chain = stops.chain(url)
    for hop in chain:
        if hop.status not in REDIRECT_STATUSES or db.value("SELECT flaws FROM markups WHERE id = ?", hop.id):
            return None
    found = db.execute(
        "SELECT anchors, m.first_run, lost_anchors, anchors_run FROM resources JOIN markups m USING (id)"
        " WHERE url = ? AND state = 'ok' AND anchors IS NOT NULL",
        (stops.destination(url),),
    ).fetchone()
    if found is None:
        return None
    anchors, first_run, lost, lost_run = found
    run = max([first_run, *(hop.run for hop in chain)])
    return _Anchors(url, unpack(anchors), run, lost or b"", max(run, lost_run))


class _Alternate(NamedTuple):
    noindex: bool
    state_run: int
    names: frozenset[str] | None  # where its own alternates lead, if we know them all
    names_run: int


def hreflang(db: Database) -> Iterator[Finding]:
    """Check the alternates of indexable pages that are their own canonical, since search engines heed no others."""
    stops = Stops(db)
    page_at = lru_cache(_PAGES_IN_MEMORY)(partial(_page_at, db, stops))
    alternate_at = lru_cache(_PAGES_IN_MEMORY)(partial(_alternate, db, page_at))
    listed_by = lru_cache(_PAGES_IN_MEMORY)(partial(_alternates_in_sitemaps, db, stored_normalizer(db), page_at))
    for url, alternates in db.execute(
        "SELECT url, alternates FROM markups CROSS JOIN resources USING (id) CROSS JOIN contents USING (id)"
        " WHERE alternates != '{}' AND state = 'ok' AND NOT noindex AND coalesce(canonical, url) = url"
    ):
        for target, run in json.loads(alternates).items():
            chain, destination = stops.chain(target), stops.destination(target)
            if (cause := failure(chain)) and not chain[-1].is_refusal:
                detail, since = f"its alternate is broken: {cause}", chain[-1].run
            elif destination == url or not (other := alternate_at(destination)):
                continue
            elif other.noindex:
                detail, since = "its alternate is noindex", other.state_run
            elif other.names is not None and url not in other.names | listed_by(destination):
                detail, since = "its alternate does not name it in return", other.names_run
            else:
                continue
            yield Finding(Check.HREFLANG, url, detail, max(run, since), target)


def _alternate(db: Database, page_at: Callable[[str], str], url: str) -> _Alternate | None:
    for noindex, state_run, alternates, run in db.execute(
        "SELECT noindex, state_run, alternates, max(m.first_run, alternates_run)"
        " FROM resources JOIN markups m USING (id) WHERE url = ? AND state = 'ok'",
        (url,),
    ):
        names = frozenset(map(page_at, json.loads(alternates))) if alternates else None
        return _Alternate(noindex, state_run, names, run)
    return None


def _alternates_in_sitemaps(db: Database, normalizer: Normalizer, page_at: Callable[[str], str], url: str) -> set[str]:
    lists = db.column("SELECT alternates FROM resources JOIN entries ON target = id WHERE url = ?", url)
    return {page_at(normalizer.address(href).url) for hrefs in lists if hrefs for href in hrefs.split("\n")}


def _page_at(db: Database, stops: Stops, url: str) -> str:
    """Return the page at the end of a URL's redirects. A copy, such as /en/index.html, stands for its canonical."""
    url = stops.destination(url)
    return db.value("SELECT canonical FROM resources JOIN contents USING (id) WHERE url = ?", url) or url
