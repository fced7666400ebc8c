"""What each page links to, and its feeds and assets."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from sitecrawler.store.database import Database
from sitecrawler.store.pruning import drop_links
from sitecrawler.store.rows import Row
from sitecrawler.store.runs import RunLog

Edge = tuple[str | None, int, int]  # the anchor text, nofollow and in_main


class References(NamedTuple):
    """The rows that one answer names."""

    edges: Mapping[int, Edge] = {}  # by target
    attachments: Set[int] = frozenset()  # feeds and assets
    fragment_targets: Mapping[str, int] = {}  # by spelling, our own pages that it links to with a #fragment


@dataclass
class Links:
    """Stores the references from one row to others."""

    db: Database
    run: RunLog

    def targets(self, page: Row) -> list[str]:
        return self.db.column("SELECT r.url FROM edges e JOIN resources r ON r.id = e.target WHERE source = ?", page.id)

    def main_targets(self, page: Row, ignored: Sequence[re.Pattern[str]]) -> dict[str, bool]:
        """Return the links of a page's main content, each with whether its last two visits both found it."""
        sql = (
            "SELECT r.url, e.first_run < ? FROM edges e JOIN resources r ON r.id = target WHERE source = ? AND in_main"
        )
        found = self.db.execute(sql, (page.fetched_run or 0, page.id))
        return {
            url: is_steady for url, is_steady in found if url != page.url and not any(p.search(url) for p in ignored)
        }

    def replace(self, page: Row, references: References) -> tuple[int, ...]:
        """Replace a page's links and attachments. Return the targets that it has dropped, gained or renamed."""
        self.set_attachments(page, references.attachments)
        return self.set_edges(page, references.edges)

    def set_edges(self, page: Row, edges: Mapping[int, Edge]) -> tuple[int, ...]:
        db, run = self.db, self.run.id
        dropped: set[int] = set()
        if page.fetched_at is not None:
            sql = "SELECT target, anchor, nofollow, in_main FROM edges WHERE source = ?"
            old = {row[0]: row[1:] for row in db.execute(sql, (page.id,))}
            dropped = old.keys() - edges.keys()
            db.executemany("DELETE FROM edges WHERE source = ? AND target = ?", [(page.id, id) for id in dropped])
            self.run.note_unlinked(dropped)
            edges = {id: edge for id, edge in edges.items() if old.get(id) != edge}
        db.executemany(
            "INSERT INTO edges (source, target, anchor, nofollow, in_main, first_run) VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
            " ON CONFLICT (source, target) DO UPDATE SET anchor = ?3, nofollow = ?4, in_main = ?5",
            [(page.id, id, *edge, run) for id, edge in edges.items()],
        )
        return (*dropped, *edges)

    def set_attachments(self, page: Row, ids: Set[int]) -> None:
        if ids or page.fetched_at is not None:
            old = set(self.db.column("SELECT target FROM attachments WHERE source = ?", page.id))
            self.db.executemany(
                "DELETE FROM attachments WHERE source = ? AND target = ?", [(page.id, id) for id in old - ids]
            )
            self.run.note_unlinked(old - ids)
            self.db.executemany(
                "INSERT INTO attachments (source, target, first_run) VALUES (?, ?, ?)",
                [(page.id, id, self.run.id) for id in ids - old],
            )

    def drop_all(self, page: Row) -> None:
        """Drop all that a page or a sitemap refers to."""
        drop_links(self.db, page.id, self.run.id)
