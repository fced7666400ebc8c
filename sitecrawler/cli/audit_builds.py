"""How much of a build folder its audit has reached."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from sitecrawler.handler.folder import Folder
from sitecrawler.store.database import Database
from sitecrawler.urls import origin_of

_MOST_OUTSIDE_LINKS = 5000  # that are looked for in the folder


class Reach(NamedTuple):
    unreached: int = 0  # HTML files that nothing leads to
    built_for: str | None = None  # another host, under which the build names its own files


def reach(db: Database) -> Reach:
    """Compare the crawl with its folder, if it had one and that is still there."""
    source = db.value("SELECT json_extract(recipe, '$.run.source') FROM seedings")
    ours = "site IN (SELECT id FROM sites WHERE crawled_run IS NOT NULL)"
    known = db.column(
        f"SELECT fetch_url FROM resources WHERE {ours} AND kind != 'malformed' ORDER BY kind != 'page', depth, id"
    )
    if not (known and source and (root := Path(source)).is_dir()):
        return Reach()
    folder = Folder(root, known[0])
    files = folder.html_files()
    unreached = files - {folder.answer(url).file for url in known}
    reached = len(files) - len(unreached)
    if len(unreached) < reached:
        return Reach(len(unreached))
    named: dict[str, set[str]] = defaultdict(set)
    outside = (
        f"SELECT fetch_url FROM resources WHERE NOT {ours} AND fetch_url LIKE 'http%' AND kind != 'malformed' LIMIT ?"
    )
    for url in db.column(outside, _MOST_OUTSIDE_LINKS):
        if (file := Folder(root, url).answer(url).file) in unreached:  # the build may lie under a path there
            named[origin_of(url)].add(file)
    origin = max(named, key=lambda one: len(named[one]), default=None)
    return Reach(len(unreached), origin if origin and len(named[origin]) >= reached else None)
