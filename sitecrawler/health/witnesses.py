"""Chooses the stored pages that are asked for only to learn whether a site, or a part of it, works."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sitecrawler.codes import Priority
from sitecrawler.store.rows import Row, Rows
from sitecrawler.urls import origin_of

# A file may be served while the application is down, and a heavy page costs the site too much.
_SOUND = (
    "ready_at IS NOT NULL AND kind = 'page' AND state = 'ok' AND is_stored AND content_type LIKE '%html%'"
    f" AND priority NOT IN ({Priority.RETRY:d}, {Priority.HEAVY:d})"
)


@dataclass
class Witnesses:
    rows: Rows

    def beside(self, row: Row, each_way: int) -> Iterator[Row]:
        """Yield the pages whose addresses are nearest to this one's, since a section lies together."""
        origin = origin_of(row.url)
        for condition, order in (("url > ?1 AND url < ?2 || '@'", "ASC"), ("url < ?1 AND url >= ?2", "DESC")):
            sql = (
                f"SELECT id FROM resources WHERE {condition} AND +site = ?3 AND {_SOUND} ORDER BY url {order} LIMIT ?4"
            )
            yield from self.rows.select(sql, row.url, origin, row.site, each_way)

    def across(self, site: int, share: float, asked: Collection[int]) -> Row | None:
        """Return the page that lies so far through the site, of those that are not in doubt if there are any."""
        others = (
            f"FROM resources WHERE site = ? AND depth > 0 AND {_SOUND} AND id NOT IN ({', '.join(map(str, asked))})"
        )
        for pages in (f"{others} AND reason IS NOT 'doubted'", others):
            if count := self.rows.value(f"SELECT count(*) {pages}", site):
                sql = f"SELECT id {pages} ORDER BY id LIMIT 1 OFFSET ?"
                return next(self.rows.select(sql, site, int(count * share)))
        return None

    def top(self, site: int) -> Row | None:
        """Return the page that is nearest to a seed."""
        sql = f"SELECT id FROM resources WHERE site = ? AND {_SOUND} ORDER BY depth LIMIT 1"
        return next(self.rows.select(sql, site), None)
