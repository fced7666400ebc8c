"""Finds the other addresses under which a site shows a page's text, such as its print view."""

from collections.abc import Iterable, Iterator
from typing import Any

from sitecrawler.store.database import Database

_LEAST_TEXT = 100  # letters. Two people's pages may both say only "Under construction"
_SHARE = 0.8  # of a page's text that its copy holds. A copy may add as much again
_PAGE = "SELECT id, url, site, title, canonical, copy_of, coalesce(main_text, text, '') AS text FROM stored_pages"
_NEIGHBOURS = (
    "SELECT target FROM edges WHERE source = :id UNION SELECT id FROM contents WHERE original = :url UNION SELECT id"
    " FROM contents WHERE preference IS NOT NULL AND text_digest = (SELECT text_digest FROM contents WHERE id = :id)"
)


def copies_of(db: Database, ids: Iterable[int], with_originals: bool) -> Iterator[tuple[int, str]]:
    """Yield each copy's id and URL. A canonical alone is no proof, since many different pages may name one."""
    for id in ids:
        for page in db.records(f"{_PAGE} WHERE id = ?", id):
            near = ", ".join(str(id) for (id,) in db.execute(_NEIGHBOURS, page))
            for other in db.records(f"{_PAGE} WHERE id IN ({near}) AND site = ?", page["site"]):
                is_original = other["url"] == page["canonical"] or (
                    other["url"] == page["copy_of"] and not with_originals
                )
                if other["id"] != id and not is_original and _is_a_copy(other, page):
                    yield other["id"], other["url"]


def _is_a_copy(other: dict[str, Any], page: dict[str, Any]) -> bool:
    names_it = other["canonical"] == page["url"]
    if names_it and other["title"] == page["title"]:
        return True
    least = 1 if names_it else _LEAST_TEXT
    return (
        len(page["text"]) >= least and _holds(other["text"], page["text"]) and _holds(page["text"], other["text"], 0.5)
    )


def _holds(text: str, other: str, share: float = _SHARE) -> bool:
    lines = other.split("\n")
    return sum(len(line) for line in lines if line in text) >= share * sum(map(len, lines))
