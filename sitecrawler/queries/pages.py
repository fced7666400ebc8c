"""The view `pages`, as values."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

from sitecrawler.store.database import Database
from sitecrawler.urls import Normalizer
from sitecrawler.urls.secrets import without_session


@dataclass(frozen=True)
class Page:
    url: str
    fetch_url: str
    title: str | None
    description: str | None
    lang: str | None
    canonical: str | None
    text: str | None
    fetched_at: str | None
    changed_at: str | None
    main_text: str | None
    role: str
    copy_of: str | None
    published_at: str | None
    fields: Mapping[str, Any] | None
    markdown: str | None
    refuses: str | None


def pages(db: Database) -> Iterator[Page]:
    names = [field.name for field in fields(Page)]
    for row in db.execute(f"SELECT {', '.join(names)} FROM pages"):
        values = dict(zip(names, row, strict=True))
        values["fields"] = values["fields"] and json.loads(values["fields"])
        yield Page(**values)


def address_to_show(normalizer: Normalizer, url: str, fetch_url: str) -> str:
    """Return the spelling that worked, unless that would hand a visitor the crawler's session or tracking id."""
    return without_session(url if normalizer.has_noise(fetch_url) else fetch_url)
