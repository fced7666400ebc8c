"""What is shown of a matching page. It is read from the crawl's database, so it is never older than that."""

import json
from dataclasses import dataclass
from typing import Any

from sitecrawler.pages.sections import StoredSection, section_lines, section_url, stored_sections, without_contents
from sitecrawler.queries.pages import address_to_show
from sitecrawler.search.ranking import Match
from sitecrawler.search.snippets import SNIPPET, Finder
from sitecrawler.store.database import Database
from sitecrawler.store.runs import stored_normalizer
from sitecrawler.urls.secrets import without_session


@dataclass(frozen=True)
class Hit:
    url: str
    fetch_url: str
    section_url: str
    title: str | None
    snippet: str | None
    score: float


@dataclass(frozen=True)
class SearchResults:
    terms: tuple[str, ...]
    total: int  # the pages that hold every word and phrase
    results: tuple[Hit, ...]
    related: tuple[Hit, ...]
    corrected: str | None = None  # the query as it was mended or completed. What only that finds is related


def hit_for(db: Database, match: Match, finder: Finder, shows_private: bool, use: str) -> Hit | None:
    """None if it has left `pages`, or turned private, since it was indexed."""
    for page in db.records(
        "SELECT url, fetch_url, title, description, coalesce(main_text, text) AS text, sections, max_snippet,"
        " unquotable FROM stored_pages WHERE id = ? AND coalesce(expires_at > 0 + strftime('%s', 'now'), 1)"
        " AND (? OR (SELECT private_run IS NULL FROM sites WHERE sites.id = site))"
        " AND NOT instr(coalesce(barred, ''), ?)",
        *(match.page, shows_private, use),
    ):
        sections = stored_sections(page["sections"])
        snippet, line = _snippet(page, sections, match.section, finder)
        address = address_to_show(stored_normalizer(db), page["url"], page["fetch_url"])
        section = section_url(address, sections, -1 if line is None else line)
        return Hit(without_session(page["url"]), address, section, page["title"], snippet, match.score)
    return None


def _snippet(
    page: dict[str, Any], sections: list[StoredSection], best: int | None, finder: Finder
) -> tuple[str | None, int | None]:
    if (text := page["text"]) is None:  # noarchive
        return None, None
    for piece in json.loads(page["unquotable"] or "[]"):
        text = text.replace(piece, "…" + "\n" * piece.count("\n"))
    text = without_contents(text, sections)
    length = SNIPPET if page["max_snippet"] is None else min(page["max_snippet"], SNIPPET)
    lines = section_lines(sections, best) if best is not None and best <= len(sections) else slice(0, None)
    text = "\n".join(text.split("\n")[lines]) or text
    passage = finder.passage(text or page["description"] or "", length or SNIPPET)
    line = None if passage.line is None and best is None else lines.start + (passage.line or 0)
    return (passage.text or None) if length else None, line
