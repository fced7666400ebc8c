"""What a change did beside the main text, which versions.py keeps: the old title, and the links that came and went."""

import json
from typing import Any

from sitecrawler.store.database import Database

MOST_LINKS = 200  # of those that came, and of those that went


def save(db: Database, resource: int, run: int, details: dict[str, Any]) -> None:
    """Add to a page's details for this run. Of two changes in one run, the first has the old values."""
    if details:
        record = json.dumps(details | load(db, resource, run), ensure_ascii=False)
        db.execute("INSERT OR REPLACE INTO details (resource, run, record) VALUES (?, ?, ?)", (resource, run, record))


def load(db: Database, resource: int, run: int) -> dict[str, Any]:
    record = db.value("SELECT record FROM details WHERE resource = ? AND run = ?", resource, run)
    return dict(json.loads(record)) if record else {}


def erase(db: Database, resource: int) -> None:
    db.execute("DELETE FROM details WHERE resource = ?", (resource,))
