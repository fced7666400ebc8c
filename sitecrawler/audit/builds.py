"""How much of a build folder its audit has reached."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from sitecrawler.audit.stops import OURS
from sitecrawler.static_host.folder import Folder
from sitecrawler.store.database import Database
from sitecrawler.units import counted
from sitecrawler.urls import WEB_SCHEMES, origin_of

_FEWEST_NAMED = 2  # one link may share a file's name by chance
_MOST_OUTSIDE_LINKS = 5000  # that are looked for in the folder


class Reach(NamedTuple):
    unreached: int = 0  # HTML files that nothing leads to
    built_for: str | None = None  # another host, under which the build names its own files

    @property
    def failure(self) -> str | None:
        return self.built_for and f"This build was made for {self.built_for}. Audit it under that address."

    @property
    def gap(self) -> str | None:
        files = counted(self.unreached, "HTML file")
        return f"{files} of the folder not checked: no link or sitemap leads there." if self.unreached else None


def reach(db: Database) -> Reach:
    """Compare the crawl with its folder, if it had one and that is still there."""
    source = db.value("SELECT json_extract(recipe, '$.run.source') FROM seedings")
    if not (source and (root := Path(source)).is_dir()):
        return Reach()
    known = db.column(
        f"SELECT fetch_url FROM resources WHERE {OURS} AND kind != 'malformed' ORDER BY kind != 'page', depth, id"
    )
    if not known:
        return Reach()
    folder = Folder(root, known[0])
    files = folder.html_files()
    unreached = files - {folder.answer(url).file for url in known}
    reached = len(files) - len(unreached)
    named = _named_elsewhere(db, folder, unreached) if len(unreached) >= reached else {}
    canonical = db.value("SELECT canonical FROM contents JOIN resources USING (id) WHERE fetch_url = ?", known[0])
    claimed = origin_of(canonical) if (canonical or "").startswith(WEB_SCHEMES) else None
    for origin, there in named.items():
        if len(there) >= max(reached, 1 if origin == claimed else _FEWEST_NAMED):
            return Reach(len(unreached), origin)
    return Reach(len(unreached), claimed if claimed and _has_its_styles_at(db, claimed) else None)


def _named_elsewhere(db: Database, folder: Folder, files: set[str]) -> dict[str, set[str]]:
    """Return, for each other origin, which of these files the links to it would name."""
    named: dict[str, set[str]] = defaultdict(set)
    sql = f"SELECT fetch_url FROM resources WHERE NOT {OURS} AND fetch_url LIKE 'http%' AND kind != 'malformed' LIMIT ?"
    for url in db.column(sql, _MOST_OUTSIDE_LINKS):
        folder.place(url)  # the build may lie under a path there
        if (file := folder.answer(url).file) in files:
            named[origin_of(url)].add(file)
    return named


def _has_its_styles_at(db: Database, origin: str) -> bool:
    """Whether the site has no stylesheet but loads one from there. An old manual with its canonical there has some."""
    styles = db.execute(
        f"SELECT url, {OURS} FROM resources WHERE id IN (SELECT target FROM attachments) AND url LIKE 'http%.css%'"
    ).fetchall()
    return not any(is_ours for _, is_ours in styles) and any(origin_of(url) == origin for url, _ in styles)
