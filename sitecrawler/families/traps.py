"""Keeps the scores of each site's URL patterns: endless families, session ids and slow pages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cachetools import LRUCache

from sitecrawler.codes import Provenance, State
from sitecrawler.extract.values import Document, Page
from sitecrawler.families import heavy, sessions, shapes
from sitecrawler.families.novelty import Entry, Novelty, may_be_past
from sitecrawler.families.scores import Scores, Topic
from sitecrawler.pages.contents import Contents
from sitecrawler.pages.copies import text_digest
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.sites import Sites
from sitecrawler.urls import Normalizer, host_of

_LINKS_LOOKED_AT = 50
_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|mp[34]|mov|pdf|docx?|xlsx?|pptx?|zip)$", re.IGNORECASE)


class Weighing(NamedTuple):
    """What a page's first good answer has shown."""

    is_novel: bool = False  # it has words or media that the site had not shown
    has_news: bool = False  # it has closed or opened a pattern


class Traps:
    """The methods that count evidence return whether that has closed or opened a pattern."""

    def __init__(self, db: Database, rows: Rows, sites: Sites, contents: Contents, normalizer: Normalizer) -> None:
        self._db, self._rows, self._sites, self._contents, self._normalizer = db, rows, sites, contents, normalizer
        self._scores: dict[int, Scores] = defaultdict(Scores)
        self._speeds: dict[int, heavy.Speeds] = defaultdict(heavy.Speeds)
        self._novelty = Novelty()
        self._read_lately: LRUCache[int, bool] = LRUCache(5000)  # the rows whose text _novelty has seen
        for site, topic, pattern, score in db.execute("SELECT site, topic, pattern, score FROM patterns WHERE score"):
            self._scores[site].set(Topic(topic), pattern, score)

    def is_trap(self, row: Row) -> bool:
        if row.depth == 0 or self._sites.allows_trap(row.site, row.url):
            return False
        closed = self._scores[row.site].closed[Topic.REPETITIVE]
        is_another_session = self.original_of(row.site, row.url) not in (None, row.id)
        return is_another_session or shapes.is_trap(row.url, row.provenance, closed)

    def has_traps(self, site: int) -> bool:
        return bool(self._scores[site].closed[Topic.REPETITIVE])

    def weigh(self, row: Row, document: Document, page: Page, is_sample: bool) -> Weighing:
        """Score a page's families by whether it adds anything, and set the provenance that its links inherit."""
        scores = self._scores[row.site].of[Topic.REPETITIVE]
        row.link_provenance = 0
        if shapes.stands_alone(row.url) and not any(scores.values()) and document.page.canonical in (None, row.url):
            return Weighing()
        parent = self._rows.get(row.found_on) if row.found_on and row.provenance else None
        is_novel = self._is_novel(row, parent, document)
        if is_novel or self._is_of_use(row, parent, document) or row.depth == 0:
            return Weighing(is_novel, has_news=bool(scores) and self._reset_scores(row, parent, is_sample))
        if parent is None:
            row.link_provenance = Provenance.REPETITIVE
            return Weighing()
        is_copy = self._contents.text_digest(parent.id) == text_digest(row.url, page)
        row.link_provenance, points = shapes.after_repetition(row.url, row.provenance, parent.url, is_copy)
        has_news = False
        if not self._sites.allows_trap(row.site, row.url):
            for family, count in points.items():
                has_news |= self._add(row.site, Topic.REPETITIVE, family, count)
        return Weighing(has_news=has_news)

    def _reset_scores(self, page: Row, parent: Row | None, is_sample: bool) -> bool:
        """Reset the scores of this page's and its parent's families, because the page has new content.

        A closed family opens only if the page is one of its own samples.
        """
        own = shapes.families_of(page.url)
        has_news = False
        for family in own + (shapes.families_of(parent.url) if parent else []):
            is_closed = family in self._scores[page.site].closed[Topic.REPETITIVE]
            if not is_closed or (is_sample and family in own):
                has_news |= self._set(page.site, Topic.REPETITIVE, family, 0)
        return has_news

    def _is_novel(self, row: Row, parent: Row | None, document: Document) -> bool:
        """Whether a page shows words or media that its site has not shown."""
        host = host_of(row.url)
        if parent and not self._read_lately.get(parent.id):
            self._novelty.is_new(host, parent.url, _words_of(self._contents.get(parent.id)))
            self._read_lately[parent.id] = True
        self._read_lately[row.id] = True
        media = [*document.images, *_files_and_other_sites(document, host)]
        if not may_be_past(row.url, self._db.now):  # a calendar offers a file for any month
            media = [address for address in media if may_be_past(address, self._db.now)]
        return self._novelty.is_new(host, row.url, _words_of(document.page), media)

    def _is_of_use(self, row: Row, parent: Row | None, document: Document) -> bool:
        """Whether a page that shows nothing new leads to real pages, or is an entry of its own."""
        host, page = host_of(row.url), document.page
        if shapes.is_filtered(row.url, (link.target for link in document.links)):
            return False
        if self._novelty.leads_to_others(host, row.url, self._novel_pages_among(document.main_links)):
            return True
        if parent is None or document.is_listing:
            return False
        before = self._contents.get(parent.id).main_text or ""
        return self._novelty.is_another_entry(
            host, Entry(row.url, page.main_text or "", page.published_at), Entry(parent.url, before), self._db.now
        )

    def _novel_pages_among(self, links: Sequence[str]) -> Iterator[str]:
        """Yield the linked pages that had new content, or that a sitemap lists."""
        for link in links[:_LINKS_LOOKED_AT]:
            row = self._rows.find(self._normalizer.address(link).url)
            is_real = row and (row.is_stored or row.provenance == Provenance.LISTED)
            if row and is_real and not row.link_provenance and not row.is_listing:
                yield row.url

    def original_of(self, site: int, url: str) -> int | None:
        """Return the row that this URL only repeats under another session id, if there is one."""
        for name in self._session_names(site, url):
            if (original := self._sibling(url, name)) is not None:
                return original
        return None

    def claim_session(self, row: Row) -> None:
        """Make a row the one that stands for its page under every session id."""
        for name in self._session_names(row.site, row.url):
            self._register(row, name)

    def compare_with_siblings(self, row: Row, is_novel: bool) -> bool:
        """Score each parameter of a newly stored page by whether another value of it gave the same page."""
        if "?" not in row.url or self._sites.allows_trap(row.site, row.url):
            return False
        parent_url = self._rows.get(row.found_on).url if row.found_on else ""
        has_news = False
        for name in sessions.session_candidates(row.url):
            sibling = self._sibling(row.url, name)
            if sibling is None:
                self._register(row, name)
            elif sibling != row.id and (theirs := self._contents.text_digest(sibling)):
                is_copy = theirs == self._contents.text_digest(row.id)
                is_copy = is_copy and not (is_novel and sessions.is_a_serial(row.url, name))
                is_copy = is_copy and self._links(sibling, name) == self._links(row.id, name)
                points = sessions.session_points(row.url, name, parent_url, is_copy)
                has_news |= self._add(row.site, Topic.SESSION, name, points)
        return has_news

    def _session_names(self, site: int, url: str) -> list[str]:
        closed = self._scores[site].closed[Topic.SESSION] if site in self._scores else None
        if not closed or self._sites.allows_trap(site, url):
            return []
        return [name for name in shapes.param_names(url) if name in closed]

    def _sibling(self, url: str, name: str) -> int | None:
        """Find a known URL that differs from this one only in that parameter."""
        plain = self._rows.find(sessions.without_param(url, name))
        if plain and plain.state == State.OK:
            return plain.id
        id: int | None = self._db.value("SELECT resource FROM siblings WHERE key = ?", sessions.sibling_key(url, name))
        return id

    def _register(self, row: Row, name: str) -> None:
        sql = "INSERT OR IGNORE INTO siblings (key, resource) VALUES (?, ?)"
        self._db.execute(sql, (sessions.sibling_key(row.url, name), row.id))

    def _links(self, id: int, name: str) -> set[str]:
        targets = self._rows.query("SELECT url FROM edges JOIN resources ON id = target WHERE source = ?", id)
        return {sessions.without_param(target, name) for (target,) in targets}

    def is_heavy(self, row: Row) -> bool:
        slow = self._scores[row.site].closed[Topic.SLOW]
        return heavy.looks_heavy(row.url) or (bool(slow) and heavy.speed_family(row.url) in slow)

    def note_speed(self, row: Row, seconds: float) -> bool:
        family = heavy.speed_family(row.url)
        is_slow = self._speeds[row.site].is_slow_after(family, seconds)
        return is_slow is not None and self._set(row.site, Topic.SLOW, family, int(is_slow))

    def _add(self, site: int, topic: Topic, pattern: str, points: int) -> bool:
        return self._set(site, topic, pattern, self._scores[site].after(topic, pattern, points))

    def _set(self, site: int, topic: Topic, pattern: str, score: int) -> bool:
        scores = self._scores[site]
        was_closed = pattern in scores.closed[topic]
        if scores.set(topic, pattern, score):
            sql = "INSERT OR REPLACE INTO patterns (site, topic, pattern, score) VALUES (?, ?, ?, ?)"
            self._db.execute(sql, (site, topic, pattern, score))
        return was_closed != (pattern in scores.closed[topic])


def _words_of(page: Page) -> str:
    return f"{page.title or ''}\n{page.text or ''}"


def _files_and_other_sites(document: Document, host: str) -> list[str]:
    """List the files and other sites that the content links to, less the queries in which share buttons name it."""
    places = (link.partition("?")[0] for link in document.main_links)
    return [place for place in places if host_of(place) != host or _FILE.search(place)]
