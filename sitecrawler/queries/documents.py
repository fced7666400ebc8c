"""Content pages with their sections, for another search engine or for embedding."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from sitecrawler import clock
from sitecrawler.pages.changes import digest_of
from sitecrawler.pages.sections import StoredSection, section_url, stored_sections
from sitecrawler.queries.pages import address_to_show
from sitecrawler.queries.positions import position
from sitecrawler.store.cursor import Cursor
from sitecrawler.store.database import Database
from sitecrawler.store.runs import stored_normalizer

_IS_DOCUMENT = (
    "copy_of IS NULL AND NOT is_listing AND NOT says_not_found AND coalesce(expires_at > :now, 1)"
    " AND NOT instr(coalesce(barred, ''), :use)"
)
# A page that was last read by format 1 has only its whole text.
_DOCUMENTS = f"""
SELECT url, fetch_url, title, description, lang, coalesce(main_text, text), published_at,
    strftime('%Y-%m-%dT%H:%M:%SZ', changed_at, 'unixepoch'), strftime('%Y-%m-%dT%H:%M:%SZ', good_at, 'unixepoch'),
    fields, sections, max_snippet, unquotable, markdown
FROM stored_pages WHERE {_IS_DOCUMENT}
"""
# `related` are the pages whose role rests on a touched one, as it was or as it is. See the view stored_pages.
_SINCE = """
WITH recent AS (SELECT * FROM touches WHERE run > :run),
logged AS (SELECT resource, change FROM change_log WHERE run > :run),
touched (id) AS (SELECT resource FROM recent UNION SELECT resource FROM logged),
related (id) AS (
    SELECT id FROM contents WHERE preference IS NOT NULL AND text_digest IN (
        SELECT text_digest FROM recent UNION SELECT text_digest FROM contents WHERE id IN touched
    )
    UNION SELECT id FROM contents WHERE original IN (
        SELECT url FROM resources WHERE id IN touched OR id IN (SELECT original FROM recent)
        UNION SELECT original FROM contents WHERE id IN touched
    )
)
"""
_MAY_HAVE_LEFT = f"""
SELECT url FROM resources r WHERE id IN (
    SELECT resource FROM recent WHERE was_content
    UNION SELECT resource FROM logged WHERE change IN ('removed', 'moved')
    UNION SELECT id FROM related JOIN resources USING (id) WHERE NOT is_listing
    UNION SELECT id FROM contents WHERE expires_at <= :now
) AND NOT EXISTS (SELECT 1 FROM stored_pages WHERE id = r.id AND {_IS_DOCUMENT})
"""


@dataclass(frozen=True)
class Section:
    heading: str | None
    url: str
    text: str


@dataclass(frozen=True)
class Deletion:
    id: str
    url: str
    deleted: bool = True


@dataclass(frozen=True)
class Document:
    id: str
    url: str
    deleted: bool
    fetch_url: str
    title: str | None
    description: str | None
    lang: str | None
    main_text: str | None
    published_at: str | None
    changed_at: str | None
    fetched_at: str | None
    fields: dict[str, Any] | None
    sections: tuple[Section, ...]
    max_snippet: int | None
    unquotable: tuple[str, ...]
    markdown: str | None


def document_id(url: str) -> str:
    """Return an id that is the same in every file, and after a page has been away."""
    return sha256(url.encode()).hexdigest()[:32]


def json_fields(record: Document | Deletion) -> dict[str, Any]:
    if isinstance(record, Deletion):
        return dict(vars(record))
    return vars(record) | {"sections": [vars(section) for section in record.sections]}


def documents(db: Database, use: str) -> Iterator[Document]:
    return _read(db, _DOCUMENTS, {"now": db.now, "use": use})


def document_urls(db: Database, use: str) -> list[str]:
    sql = f"SELECT url FROM stored_pages WHERE {_IS_DOCUMENT} ORDER BY length(url), url"
    return [url for (url,) in db.execute(sql, {"now": db.now, "use": use})]


def documents_since(db: Database, since: str | int, use: str) -> Iterator[Document | Deletion]:
    """Yield all that may differ from any moment since then. Some of it may turn out to be the same."""
    run = position(db, since, "empty your index and export without --since. A --cursor never gets too old").run
    values = {"run": run, "now": clock.now(), "use": use}
    if run < db.meta("last_run_without_touches"):  # format 1 did not note every difference
        yield from _read(db, _DOCUMENTS, values)
    else:
        yield from _read(
            db, f"{_SINCE} {_DOCUMENTS} AND id IN (SELECT id FROM touched UNION SELECT id FROM related)", values
        )
    for (url,) in db.execute(_SINCE + _MAY_HAVE_LEFT, values):
        yield Deletion(document_id(url), url)


def documents_after(db: Database, cursor: Cursor, use: str) -> Iterator[Document | Deletion]:
    """Yield exactly what differs from that which the cursor's reader was given. The caller then moves the cursor."""
    for document in documents(db, use):
        lasting = json_fields(document) | {"fetched_at": None}  # a visit alone is no reason to send a page again
        if cursor.is_new(document.url, digest_of(json.dumps(lasting))):
            yield document
    for url in cursor.missing():
        yield Deletion(document_id(url), url)


def _read(db: Database, sql: str, values: dict[str, Any]) -> Iterator[Document]:
    normalizer = stored_normalizer(db)
    for *row, max_snippet, unquotable, markdown in db.execute(sql, values):
        url, fetch_url, title, description, lang, text, published_at, changed_at, fetched_at, fields, sections = row
        address = address_to_show(normalizer, url, fetch_url)
        yield Document(
            id=document_id(url),
            url=url,
            deleted=False,
            fetch_url=address,
            title=title,
            description=description,
            lang=lang,
            main_text=text,
            published_at=published_at,
            changed_at=changed_at,
            fetched_at=fetched_at,
            fields=json.loads(fields) if fields else None,
            sections=tuple(_sections(address, text, stored_sections(sections))) if text else (),
            max_snippet=0 if text is None else max_snippet,  # noarchive
            unquotable=tuple(json.loads(unquotable or "[]")),
            markdown=markdown,
        )


def _sections(address: str, text: str, stored: list[StoredSection]) -> Iterator[Section]:
    """Cut a text into sections. Each of its lines is in one of them, as the heading or in the text."""
    lines = text.split("\n")
    starts = [StoredSection(line=0, level=0, anchor=None), *stored]
    nearest = starts[0]
    for start, end in zip(starts, [*(one.line for one in stored), len(lines)], strict=True):
        nearest = start if start.anchor else nearest
        if own := lines[start.line : end]:
            heading = own.pop(0) if start.level else None
            yield Section(heading, section_url(address, [nearest], start.line), "\n".join(own))
