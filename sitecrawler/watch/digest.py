"""Folds a list of changes, so that one edit is one entry."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from sitecrawler.queries.changes import Change
from sitecrawler.store.database import Database
from sitecrawler.urls import host_of, readable
from sitecrawler.watch.words import diff_lines, marked

_WORD = re.compile(r"[^\W\d_\u2e80-\u9fff]{3,}|(?=([\u3041-\u9fff]{2}))")  # Japanese by pairs of letters
_OFFER = re.compile(
    r"[$€£¥￥] ?\d[\d,.]*\d|(?<![\d,])\d[\d,]* ?円|sold out|out of stock|売り?切れ|品切れ|在庫なし|完売", re.IGNORECASE
)
_OWN_WORDS = 3  # of one line, that no other page has. Fewer are a label, such as "updated by"
_MOST_SOURCES = 200  # pages that are read to explain one list


class Entry(NamedTuple):
    change: Change
    same: list[Change]  # the other pages that have had this very edit


class Digest(NamedTuple):
    entries: list[Entry]
    copies: int  # that were left out
    echoes: int  # lists and views that only repeat what is shown


def is_included(change: Change, include: re.Pattern[str] | None) -> bool:
    return include is None or bool(include.search(change.url) or include.search(readable(change.url)))


def digest(db: Database, changes: list[Change], folds: bool = True) -> Digest:
    """Fold these changes, which must have their diffs. Without `folds`, each is an entry of its own."""
    if not folds:
        return Digest([Entry(change, []) for change in changes], 0, 0)
    pages = {change.url: _Page(db, change.url) for change in changes}
    originals = [change for change in changes if not _is_a_copy(change, pages)]
    sources = {change.url: pages[change.url] for change in originals if not pages[change.url].may_echo(change)}
    is_first_crawl = not db.value(
        "SELECT 1 FROM change_log WHERE run < ?", max((one.run for one in changes), default=0)
    )
    shown = [
        change
        for change in originals
        if change.url in sources or is_first_crawl or not _is_an_echo(db, change, pages[change.url], sources)
    ]
    return Digest(_grouped(shown), len(changes) - len(originals), len(originals) - len(shown))


class _Page:
    """What is stored of a page now, read when it is asked for."""

    def __init__(self, db: Database, url: str) -> None:
        self._db, self.url = db, url

    @cached_property
    def copy_of(self) -> str | None:
        return self._db.value("SELECT copy_of FROM stored_pages WHERE url = ?", self.url) or None

    @cached_property
    def text(self) -> str:
        sql = "SELECT coalesce(title, '') || ' ' || coalesce(text, '') FROM stored_pages WHERE url = ?"
        return self._db.value(sql, self.url) or ""

    @cached_property
    def links(self) -> list[str]:
        sql = "SELECT t.url FROM resources r JOIN edges ON source = r.id JOIN resources t ON t.id = target"
        return self._db.column(f"{sql} WHERE r.url = ? ORDER BY in_main DESC", self.url)

    def may_echo(self, change: Change) -> bool:
        """Whether it is a listing, or a view of another page, such as its history or its rows in another order."""
        if change.role == "listing":
            return True
        place, _, query = self.url.partition("?")
        is_a_view = query and self._db.value("SELECT 1 FROM resources WHERE url = ?", place)
        added_nothing = self._db.value("SELECT link_provenance FROM resources WHERE url = ?", self.url)
        return change.role is not None and bool(added_nothing or (is_a_view and len(query.split("&")) > 1))


def _is_a_copy(change: Change, pages: dict[str, _Page]) -> bool:
    """Whether its original stands for it. An edit that only the copy has had is shown."""
    return change.role == "copy" and (change.change != "changed" or pages[change.url].copy_of in pages)


def _is_an_echo(db: Database, change: Change, page: _Page, sources: dict[str, _Page]) -> bool:
    """Whether the pages that are shown explain all that is new on this one."""
    edits = change.edits or {}
    came, went = edits.get("links_added", []), edits.get("links_removed", [])
    if not sources or edits.keys() & {"description", "canonical"} or _has_other_words(edits.get("title")):
        return False
    elsewhere = (url for url in came if host_of(url) != host_of(page.url) and url not in sources)
    if not all(any(url in source.links for source in sources.values()) for url in elsewhere):
        return False
    named = [url for url in (page.url.partition("?")[0], *went, *page.links) if url in sources]
    has_shifted = change.change == "changed" and came and went  # as a list's later pages do, after a new entry
    if not (named or has_shifted):
        return False
    if change.change != "changed":
        return change.role == "listing" or not _says_more(db, _new_lines(db, change), [*named, *page.links], set())
    lines = diff_lines(change)
    old = _words(" ".join(line for line in lines if not line.startswith("+")))
    new = [line for line in lines if line.startswith("+") and f"-{line[1:]}" not in lines]
    return not (_says_more(db, new, [*named, *came], old) or _offers_more(db, new, [*named, *came]))


def _has_other_words(title: list[str | None] | None) -> bool:
    return title is not None and _words(title[0] or "") != _words(title[1] or "")


def _new_lines(db: Database, change: Change) -> list[str]:
    return (db.value("SELECT main_text FROM stored_pages WHERE url = ?", change.url) or "").split("\n")


def _says_more(db: Database, lines: list[str], explaining: list[str], known: set[str]) -> bool:
    """Whether any line is mostly of words that those pages lack."""
    unexplained = [(words - known, len(words)) for words in map(_words, lines)]
    for url in list(dict.fromkeys(explaining))[:_MOST_SOURCES]:
        unexplained = [(left, all) for left, all in unexplained if len(left) >= _OWN_WORDS and 2 * len(left) > all]
        if not unexplained:
            break
        theirs = _words(_Page(db, url).text)
        unexplained = [(left - theirs, all) for left, all in unexplained]
    return any(len(left) >= _OWN_WORDS and 2 * len(left) > all for left, all in unexplained)


def _offers_more(db: Database, lines: list[str], explaining: list[str]) -> bool:
    """Whether any line has a price, or says that a thing is sold out, as none of those pages does."""
    unexplained = list(filter(None, map(_offers, lines)))
    for url in list(dict.fromkeys(explaining))[:_MOST_SOURCES]:
        if not unexplained:
            break
        theirs = _offers(_Page(db, url).text)
        unexplained = [offers for offers in unexplained if not offers <= theirs]
    return bool(unexplained)


def _offers(text: str) -> set[str]:
    return {re.sub(r"\D", "", offer) for offer in _OFFER.findall(text)}  # any way to say "sold out" is ""


def _words(text: str) -> set[str]:
    return {found[0] or found[1] for found in _WORD.finditer(text.lower())}


def _grouped(changes: Iterable[Change]) -> list[Entry]:
    entries: dict[object, Entry] = {}
    for change in changes:
        key = _edit_of(change) or (change.run, change.url)
        if key in entries and change.url != entries[key].change.url:
            entries[key].same.append(change)
        else:
            entries[key if key not in entries else (change.run, change.url)] = Entry(change, [])
    return list(entries.values())


def _edit_of(change: Change) -> object:
    """Return a key that is the same for pages on which the same lines, words of the title, and links have changed."""
    edits = change.edits or {}
    lines = tuple(line for line in diff_lines(change) if line[:1] in "+-")
    if change.change != "changed" or ("text" in (change.what or "") and not lines) or not (lines or edits):
        return None
    fields = [
        (name, *(tuple(text for text, is_changed in side if is_changed) for side in marked(*(v or "" for v in value))))
        if not name.startswith("links")
        else (name, *value)
        for name, value in sorted(edits.items())
    ]
    return lines, tuple(fields)
