"""The table `symptoms`: each page's last answer, if it was doubted or could be a notice."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sitecrawler.health.symptoms import Symptom
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.units import DAY, counted

#: An outage on part of a site is believed once it has lasted so long.
PATIENCE = 7 * DAY
_ODD_GAP = 25 * DAY  # between two sightings. A clock may be wrong, so it counts as only half of the patience
_ENOUGH = 3  # pages that are alike. No rule asks for more
_ASKED_AGAIN, _MOST_NOTICES = 2, 5  # of the new pages that show one notice, and of such notices on a site
_HELD = "FROM symptoms s JOIN resources r USING (id) WHERE r.reason = 'doubted' AND description IS NOT NULL"


class Doubt(NamedTuple):
    """What is known of one page's symptom."""

    key: bytes
    since: float
    is_outage: bool


@dataclass
class Doubts:
    """Remembers symptoms from run to run, and counts the pages that share one."""

    db: Database
    rows: Rows

    def of(self, id: int) -> Doubt | None:
        found = self.db.execute("SELECT key, since, is_outage FROM symptoms WHERE id = ?", (id,)).fetchone()
        return Doubt(*found) if found else None

    def save(self, row: Row, symptom: Symptom, was: bytes | None = None) -> None:
        """Keep a page's symptom. `was` tells what a held page's copy says, since copies of one page count once."""
        self.db.execute(
            "INSERT INTO symptoms (id, site, key, was, description, since, seen_at, links)"
            " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7)"
            " ON CONFLICT (id) DO UPDATE SET key = ?3, was = ?4, description = ?5, is_outage = is_outage AND key = ?3,"
            " links = ?7, seen_at = ?6, since = CASE WHEN key != ?3 THEN ?6 WHEN ?6 < seen_at THEN since + ?6 - seen_at"
            f" WHEN ?6 - seen_at > {_ODD_GAP} THEN since + ?6 - seen_at - {PATIENCE} / 2 ELSE since END",
            (row.id, row.site, symptom.key, was, symptom.description if was else None, self.db.now, symptom.links),
        )

    def hold(self, row: Row, symptom: Symptom, was: bytes) -> None:
        """Keep the symptom of a held answer. If enough pages share it, it is an outage on each of them."""
        self.save(row, symptom, was)
        alike = "FROM symptoms WHERE site = ?1 AND key = ?2"
        sql = f"SELECT count(*) FROM (SELECT DISTINCT coalesce(was, id) {alike} LIMIT {_ENOUGH})"
        if symptom.is_outage(self.db.value(sql, row.site, symptom.key)):
            sql = "UPDATE symptoms SET is_outage = 1 WHERE site = ? AND key = ? AND is_outage = 0"
            self.db.execute(sql, (row.site, symptom.key))

    def believe(self, row: Row) -> None:
        self.db.execute("UPDATE symptoms SET description = NULL WHERE id = ?", (row.id,))

    def clear(self, row: Row) -> None:
        self.db.execute("DELETE FROM symptoms WHERE id = ?", (row.id,))

    def is_held_elsewhere(self, row: Row, symptom: Symptom) -> bool:
        """Whether another page's answer is being doubted for this symptom."""
        sql = "SELECT 1 FROM symptoms WHERE site = ? AND key = ? AND description IS NOT NULL AND id != ?"
        return bool(self.db.value(sql, row.site, symptom.key, row.id))

    def stored_with(self, row: Row, key: bytes) -> Iterator[Row]:
        """Find the pages whose stored answer has been this one for less than a week."""
        sql = "SELECT id FROM symptoms WHERE site = ? AND key = ? AND description IS NULL AND since > ?"
        return self.rows.select(sql, row.site, key, self.db.now - PATIENCE)

    def awaiting_trial(self, site: int) -> Iterator[Row]:
        """Find the held pages that an earlier run left unjudged."""
        return self.rows.select(f"SELECT id {_HELD} AND s.site = ? AND NOT is_outage AND ready_at IS NOT NULL", site)

    def samples(self, site: int) -> Iterator[Row]:
        """Choose a few of the pages that have lately shown one notice. If it has gone from those, the rest follow."""
        recent = "site = ?1 AND was IS NULL AND since > ?2"
        for key, links in self.db.execute(
            f"SELECT key, links FROM symptoms WHERE {recent} GROUP BY key, links HAVING count(*) >= {_ENOUGH}"
            f" ORDER BY max(since) DESC LIMIT {_MOST_NOTICES}",
            (site, self.db.now - PATIENCE),
        ).fetchall():
            yield from self.rows.select(
                f"SELECT id FROM resources WHERE id IN (SELECT id FROM symptoms WHERE {recent} AND key = ?3"
                f" AND links = ?4) AND ready_at IS NOT NULL AND depth > 0 ORDER BY fetched_at LIMIT {_ASKED_AGAIN}",
                *(site, self.db.now - PATIENCE, key, links),
            )


class Doubted(NamedTuple):
    """The pages of a site that give one answer, which is not believed yet."""

    pages: int
    description: str
    since: float

    def __str__(self) -> str:
        return f"{counted(self.pages, 'page')} with {self.description}"


def doubted_on(db: Database, site: int) -> list[Doubted]:
    """List what is being doubted on a site, the commonest first."""
    sql = f"SELECT count(*), max(description), min(since) {_HELD} AND s.site = ? GROUP BY key"
    return sorted((Doubted(*found) for found in db.execute(sql, (site,))), reverse=True)


def doubt_about(db: Database, id: int) -> Doubted | None:
    """Say what a page has answered that is not believed, and how many pages have."""
    found = db.execute(f"SELECT s.site, key, description, since {_HELD} AND id = ?", (id,)).fetchone()
    if found is None:
        return None
    site, key, description, since = found
    return Doubted(db.value(f"SELECT count(*) {_HELD} AND s.site = ? AND key = ?", site, key), description, since)
