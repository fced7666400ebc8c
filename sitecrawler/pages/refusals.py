"""The uses that each stored page refuses.

In `contents`, `refusals` has each use with its source, `refuses` lists the uses, and `barred` those heeded.
"""

import json

from sitecrawler.policy.uses import Refusal, uses_of
from sitecrawler.store.database import Database


def stored_refusals(db: Database, id: int | None) -> frozenset[Refusal]:
    return frozenset(map(Refusal._make, json.loads(db.value("SELECT refusals FROM contents WHERE id = ?", id) or "[]")))


def is_of_robots(refusal: Refusal) -> bool:
    return refusal.source.startswith("robots.txt")


def save(db: Database, id: int, refusals: frozenset[Refusal], is_heeded: bool, revision: int) -> bool:
    """Store a page's refusals, and return whether they have changed."""
    uses = ",".join(uses_of(refusals)) or None
    sql = (
        "UPDATE contents SET (refusals, refuses, barred, revision) = (?1, ?2, ?3, ?4)"
        " WHERE id = ?5 AND (refusals, barred) IS NOT (?1, ?3)"
    )
    values = json.dumps(sorted(refusals)) if refusals else None, uses, uses if is_heeded else None, revision, id
    return db.execute(sql, values).rowcount > 0


def count_barred(db: Database, use: str) -> int:
    return int(db.value("SELECT count(*) FROM contents WHERE instr(barred, ?)", use))
