import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from sitecrawler.cli.options import database_argument, json_option
from sitecrawler.cli.output import say_facts, say_json
from sitecrawler.queries.why import Why
from sitecrawler.queries.why import why as explain
from sitecrawler.store.readers import open_for_reading
from sitecrawler.units import format_moment
from sitecrawler.urls import readable

_FLAGS = {
    "truncated": "it was cut at the size cap",
    "noindex": "it is noindex, so its content is not stored",
    "nofollow": "it is nofollow, so its links are not followed",
    "noarchive": "it is noarchive, so its text is not stored",
}
_READ_TYPES = "HTML, plain text, Markdown, CSV, PDF, .docx, .pptx, .xlsx, .xls and .ods are"


@click.command()
@database_argument
@click.argument("url")
@json_option
def why(path: Path, url: str, as_json: bool) -> None:
    """Why a URL was or wasn't fetched. Any spelling will do, or just a /path."""
    with open_for_reading(path) as db:
        found = explain(db, url)
    say_json(asdict(found)) if as_json else say_facts(_facts(found))


def _facts(found: Why) -> Iterator[tuple[str, str | None]]:
    yield "URL", readable(found.url)
    if found.fetch_url.removesuffix("/") != found.url:
        yield "Asked as", readable(found.fetch_url)
    if found.known:
        answer = f", HTTP {found.status}" if found.status else ""
        yield "State", f"{found.state}{answer}{', stored in pages' if found.in_pages else ''}"
    else:
        yield "State", "unknown: no fetched page, sitemap or feed names it"
    yield "Moved to", found.redirect_to and readable(found.redirect_to)
    yield "Reason", found.reason and f"{found.reason}: {found.explanation}"
    if found.type_not_read:
        yield "Type", f"{found.content_type or 'unnamed'}: this file's type is not read. {_READ_TYPES}"
    yield "Rule", found.rule
    yield "Robots", found.robots_line
    for position, (use, source) in enumerate(found.refuses.items()):
        yield "" if position else "Refuses", f"{use}, by {source}"
    yield "Note", "; ".join(text for flag, text in _FLAGS.items() if getattr(found, flag))
    for position, step in enumerate(found.path):
        yield ("", f"→ {readable(step)}") if position else ("From seed", readable(step))
    for position, fetch in enumerate(found.fetches):
        answer = fetch.error or f"HTTP {fetch.status}, {fetch.bytes:,} bytes"
        yield "" if position else "Fetches", f"run {fetch.run}, {fetch.at[:19]}Z: {answer}"
    if found.known:
        yield "Next due", format_moment(found.due_at, time.time()) if found.due_at else "never, as things stand"
