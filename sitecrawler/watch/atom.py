"""The changes as an Atom feed (RFC 4287)."""

import re
import uuid
from collections.abc import Iterator
from html import escape

from sitecrawler.queries.changes import Change, changes_in
from sitecrawler.queries.overview import crawled_hosts
from sitecrawler.queries.positions import run_in_progress
from sitecrawler.store.database import Database
from sitecrawler.units import DAY, counted, format_time
from sitecrawler.urls import readable
from sitecrawler.urls.secrets import without_session
from sitecrawler.watch.digest import Entry, digest, is_included
from sitecrawler.watch.words import Line, lines_of

_DAYS = 30
_MOST_ENTRIES = 100  # of one run. The rest, such as the pages of a first crawl, share one
_MOST_LINES, _MOST_LINKS = 200, 500  # of one entry
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_TAGS = {"-": "del", "+": "ins"}


def atom(db: Database, include: re.Pattern[str] | None, folds: bool) -> Iterator[str]:
    """Yield the feed's parts. Each run is folded by itself, so that an entry never changes once it is written."""
    runs = db.records(
        "SELECT id, started_at FROM run_log WHERE id IS NOT ? AND id IN (SELECT run FROM change_log WHERE at >= ?)"
        " ORDER BY id DESC",
        *(run_in_progress(db), db.now - _DAYS * DAY),
    )
    updated = db.value("SELECT max(at) FROM change_log") or db.value("SELECT min(started_at) FROM run_log") or 0
    hosts = crawled_hosts(db)
    name = ", ".join(hosts[:3]) + (f" and {len(hosts) - 3:,} more" if hosts[3:] else "")
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<feed xmlns="http://www.w3.org/2005/Atom">\n'
    yield f"<title>{_text(f'Changes on {name}')}</title><id>{_id(db, include and include.pattern)}</id>"
    yield f"<updated>{format_time(updated)}</updated><author><name>sitecrawler</name></author>\n"
    for run in runs:
        found = [one for one in changes_in(db, [run["id"]], True) if is_included(one, include)]
        entries = digest(db, found, folds).entries
        entries.sort(key=lambda entry: entry.change.change == "added")
        shown = sorted(entries[:_MOST_ENTRIES], key=lambda entry: entry.change.at, reverse=True)
        for entry in shown:
            yield _entry(_id(db, *run.values(), entry.change.url), entry.change, _title(entry), _content(entry))
        if rest := [one for entry in entries[_MOST_ENTRIES:] for one in (entry.change, *entry.same)]:
            oldest = min((*rest, shown[-1].change), key=lambda one: one.at)
            yield _entry(_id(db, *run.values()), oldest, counted(len(rest), "more page"), _list(rest))
    yield "</feed>\n"


def _id(db: Database, *parts: object) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, repr((db.meta("id"), *parts))).urn


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))


def _entry(id: str, change: Change, title: str, content: str) -> str:
    return (
        f'<entry><id>{id}</id><title>{_text(title)}</title><link href="{_text(without_session(change.url))}"/>'
        f'<updated>{change.at}</updated><content type="html">{_text(content)}</content></entry>\n'
    )


def _title(entry: Entry) -> str:
    change = entry.change
    others = f" and {counted(len(entry.same), 'more page')}" if entry.same else ""
    return f"{change.change.capitalize()}: {change.title or readable(without_session(change.url))}{others}"


def _content(entry: Entry) -> str:
    lines = list(lines_of(entry.change))
    more = f"<p>{counted(len(lines) - _MOST_LINES, 'more line')}</p>" if lines[_MOST_LINES:] else ""
    return "".join(map(_line, lines[:_MOST_LINES])) + more + _list([entry.change, *entry.same])


def _line(line: Line) -> str:
    if line.sign == "@":
        name = line.pieces[0][0].strip("@ ")
        return f"<h4>{name.capitalize() if name.isalpha() else 'Text'}</h4>"
    tag = _TAGS.get(line.sign)
    text = "".join(f"<{tag}>{escape(text)}</{tag}>" if is_changed else escape(text) for text, is_changed in line.pieces)
    return f"<p>{line.sign.replace('-', '−')} {text}</p>"


def _list(changes: list[Change]) -> str:
    items = []
    for change in changes[:_MOST_LINKS]:
        url = without_session(change.url)
        how = f"to {readable(without_session(change.moved_to))}" if change.moved_to else change.what
        said = escape(change.change + (f" ({how})" if how else ""))
        items.append(f'<li><a href="{escape(url)}">{escape(change.title or readable(url))}</a>: {said}</li>')
    items += [f"<li>and {len(changes) - _MOST_LINKS:,} more</li>"] if changes[_MOST_LINKS:] else []
    return f"<ul>{''.join(items)}</ul>"
