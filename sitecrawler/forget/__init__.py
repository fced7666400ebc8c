"""Takedowns: erasing what is stored from a host, a URL or a prefix, and keeping it out."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from sitecrawler.exceptions import BadArgument, DatabaseError
from sitecrawler.forget.copies import copies_of
from sitecrawler.forget.targets import parse_target
from sitecrawler.params.recipes import Recipe
from sitecrawler.policy.forgotten import Target
from sitecrawler.policy.scope import is_subdomain
from sitecrawler.queries.overview import crawled_hosts
from sitecrawler.search import wipe_removed_pages
from sitecrawler.store import erasure, forgotten, ledger
from sitecrawler.store.database import Database, open_for_writing
from sitecrawler.store.readers import open_as_stored, open_for_reading
from sitecrawler.urls import name_of, split


class Extent(NamedTuple):
    """What one target covers."""

    target: Target
    ids: list[int]
    pages: int
    versions: int
    links: int
    copy_of: Target | None = None  # if it was not named, but holds the same page as that


class Takedown(NamedTuple):
    extents: list[Extent]
    related_hosts: dict[str, int]  # that are probably the same owner's, with the pages that they keep
    other_addresses: list[str]  # that may hold the same pages, and stay stored
    warc_folders: list[str]


def plan(path: Path, texts: Sequence[str]) -> Takedown:
    with open_for_reading(path) as db:
        return _plan(db, texts)


def forget(path: Path, texts: Sequence[str]) -> Takedown:
    """Erase these targets in one transaction. After a kill, a second call finishes wiping the file and its index."""
    with _changing(path) as db:
        with db.transaction():
            takedown = _plan(db, texts)
            erasure.forget(db, (_entry(db, extent) for extent in takedown.extents))
            ledger.save(db)
        is_wiped = db.shrink()
    with open_for_reading(path) as db:
        wipe_removed_pages(db)
    if not is_wiped:
        raise DatabaseError(f"the pages are removed, but a reader of {path} keeps their bytes there; run this again")
    return takedown


def _entry(db: Database, extent: Extent) -> forgotten.Entry:
    return forgotten.Entry(*extent.target, db.now, str(extent.copy_of) if extent.copy_of else None)


def undo(path: Path, texts: Sequence[str]) -> dict[Target, str | None]:
    """Let the next crawl fetch these again. Return each with a wider target that still keeps it out, if any."""
    with _changing(path) as db, db.transaction():
        targets, known = [parse_target(db, text) for text in texts], forgotten.targets(db)
        for target in targets:
            if target not in known:
                raise BadArgument(f"{target} is not among the forgotten targets; --list shows them")
            forgotten.remove(db, target)
        for host in {target.host for target in known.keys() - forgotten.targets(db).keys()}:
            db.execute("UPDATE sites SET rules = '{}' WHERE host = ? AND rules IS NOT NULL", (host,))
        db.set_meta("check_rules", None)  # with the line above, it has the rows judged again
        ledger.save(db)
        left = forgotten.load(db)
        return {target: left.target_for(f"http://{target.host}{target.rest}") for target in targets}


@contextmanager
def _changing(path: Path) -> Iterator[Database]:
    with open_as_stored(path):  # which refuses a missing file, where a writer would make one
        pass
    with closing(open_for_writing(path)) as db:
        with db.transaction():
            ledger.catch_up(db)
        yield db


def _plan(db: Database, texts: Sequence[str]) -> Takedown:
    known = forgotten.targets(db)
    extents = [_extent(db, target) for target in dict.fromkeys(parse_target(db, text) for text in texts)]
    for target, ids, *_ in extents:
        if target.is_prefix and not ids and target not in known:
            raise BadArgument(f"{target} matches no known URL, so nothing was forgotten")
    recipes = (Recipe(**json.loads(recipe)) for recipe in db.column("SELECT recipe FROM seedings"))
    folders = {recipe.run["warc"] for recipe in recipes if "warc" in recipe.run}
    related = _related_hosts(db, [extent.target for extent in extents])
    extents += _copies(db, extents)
    return Takedown(extents, related, _other_addresses(db, extents), sorted(folders))


def _copies(db: Database, extents: list[Extent]) -> list[Extent]:
    named, found = {id for extent in extents for id in extent.ids}, {}
    for extent in (extent for extent in extents if not extent.target.is_whole_host):
        for id, url in copies_of(db, extent.ids, with_originals=not extent.target.is_prefix):
            _, host, path, query = split(url)
            if id not in named:
                found[Target(host, (path or "/") + query)] = extent.target
    return [_extent(db, copy)._replace(copy_of=original) for copy, original in found.items()]


def _other_addresses(db: Database, extents: list[Extent]) -> list[str]:
    """List the pages that have an erased page's text or name it as canonical, and where a single URL redirects to."""
    ids = [id for extent in extents for id in extent.ids]
    single = [id for extent in extents if extent.target.rest and not extent.target.is_prefix for id in extent.ids]
    return db.column(
        "WITH named (id) AS (SELECT value FROM json_each(?)), single (id) AS (SELECT value FROM json_each(?))"
        " SELECT url FROM contents JOIN resources USING (id) WHERE id NOT IN named AND ("
        "  preference IS NOT NULL AND text_digest IN (SELECT text_digest FROM contents WHERE id IN named)"
        "  OR original IN (SELECT url FROM resources WHERE id IN named)"
        "  OR url IN (SELECT redirect_to FROM resources WHERE id IN single)"
        ") ORDER BY url",
        json.dumps(ids),
        json.dumps(single),
    )


def _extent(db: Database, target: Target) -> Extent:
    ids = list(forgotten.rows_of(db, target))

    def count(rows: str) -> int:
        return sum(db.value(f"SELECT count(*) FROM {rows} = ?", id) for id in ids)

    return Extent(
        target, ids, count("contents WHERE id"), count("versions WHERE resource"), count("edges WHERE source")
    )


def _related_hosts(db: Database, targets: list[Target]) -> dict[str, int]:
    """Count the pages that each target would cover on its www twin, a subdomain or another port."""
    related: dict[str, int] = {}
    hosts = crawled_hosts(db)
    for target in targets:
        for host in hosts:
            is_twin = name_of(host).removeprefix("www.") == name_of(target.host).removeprefix("www.")
            has_other_port = ":" in target.host and host.rpartition(":")[2] != target.host.rpartition(":")[2]
            there = target._replace(host=host)
            is_related = (is_twin or is_subdomain(host, target.host)) and not has_other_port
            if is_related and there not in targets and (pages := _extent(db, there).pages):
                related[str(there)] = pages
    return related
