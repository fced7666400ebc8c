"""Keeps the scores of each site's URL patterns, and shows traps/ the rows that it must compare."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cachetools import LRUCache

from sitecrawler.codes import Provenance
from sitecrawler.extract.values import Document, Page
from sitecrawler.families import heavy, sessions
from sitecrawler.families import shapes as families
from sitecrawler.families.novelty import Entry, Novelty, may_be_past
from sitecrawler.families.scores import Scores, Topic
from sitecrawler.frontier.contents import Contents
from sitecrawler.frontier.hosts import Hosts
from sitecrawler.frontier.rows import Row, Rows
from sitecrawler.params import Params
from sitecrawler.store.database import Database
from sitecrawler.urls import Normalizer, decoded_forms, host_of

_LINKS_LOOKED_AT = 50
_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|mp[34]|mov|pdf|docx?|xlsx?|pptx?|zip)$", re.IGNORECASE)


class Patterns:
    def __init__(
        self, db: Database, rows: Rows, contents: Contents, normalizer: Normalizer, params: Params, hosts: Hosts
    ) -> None:
        self._db, self._rows, self._contents = db, rows, contents
        self._normalizer, self._params, self._hosts = normalizer, params, hosts
        self._scores: dict[int, Scores] = defaultdict(Scores)
        self._speeds: dict[int, heavy.Speeds] = defaultdict(heavy.Speeds)
        self._novelty = Novelty()
        self._read_lately: LRUCache[int, bool] = LRUCache(5000)  # the rows whose text _novelty has seen
        self._last_novel: int | None = None
        self._sites_with_news: set[int] = set()
        self.samples: set[int] = set()  # skipped rows that this run tries all the same
        for site, topic, pattern, score in db.execute("SELECT site, topic, pattern, score FROM patterns WHERE score"):
            self._scores[site].set(Topic(topic), pattern, score)

    def take_sites_with_news(self) -> set[int]:
        """Those whose queue must be judged again by a pattern that has just closed or opened."""
        sites, self._sites_with_news = self._sites_with_news, set()
        return sites

    def is_trap(self, row: Row) -> bool:
        if row.depth == 0 or self.is_allowed(row.url):
            return False
        closed = self._scores[row.site].closed[Topic.REPETITIVE]
        is_another_session = self.original_of(row.site, row.url) not in (None, row.id)
        return is_another_session or families.is_trap(row.url, row.provenance, closed)

    def has_traps(self, site: int) -> bool:
        return bool(self._scores[site].closed[Topic.REPETITIVE])

    def judge(self, row: Row, document: Document, text_digest: bytes) -> None:
        """Weigh what a page gave, before its links are taken."""
        scores = self._scores[row.site].of[Topic.REPETITIVE]
        row.link_provenance = 0
        if families.stands_alone(row.url) and not any(scores.values()) and document.page.canonical in (None, row.url):
            return
        parent = self._rows.get(row.found_on) if row.found_on and row.provenance else None
        if self._is_novel(row, parent, document) or row.depth == 0:
            if scores:
                self._clear(row, parent)
        elif parent:
            is_copy = self._contents.text_digest(parent.id) == text_digest
            row.link_provenance, points = families.after_repetition(row.url, row.provenance, parent.url, is_copy)
            if not self.is_allowed(row.url):
                for family, count in points.items():
                    self._add(row.site, Topic.REPETITIVE, family, count)
        else:
            row.link_provenance = Provenance.REPETITIVE

    def was_novel(self, row: Row) -> bool:
        """Whether the page that is being stored showed new words or media. False if it was not judged."""
        return row.id == self._last_novel

    def _clear(self, novel: Row, parent: Row | None) -> None:
        """Its families, and those that led to it, start their counts again. A closed one opens only on its own word."""
        is_on_trial = novel.id in self.samples
        for family in families.families_of(novel.url):
            if is_on_trial:
                self._set(novel.site, Topic.REPETITIVE, family, 0)
            else:
                self._add(novel.site, Topic.REPETITIVE, family, None)
        for family in families.families_of(parent.url) if parent else ():
            self._add(novel.site, Topic.REPETITIVE, family, None)

    def _is_novel(self, row: Row, parent: Row | None, document: Document) -> bool:
        host = host_of(row.url)
        if parent and not self._read_lately.get(parent.id):
            self._novelty.is_new(host, parent.url, _words_of(self._contents.get(parent.id)))
            self._read_lately[parent.id] = True
        self._read_lately[row.id] = True
        page, media = document.page, [*document.images, *_files_and_other_sites(document, host)]
        if not may_be_past(row.url, self._db.now):  # a calendar offers a file for any month
            media = [address for address in media if may_be_past(address, self._db.now)]
        if self._novelty.is_new(host, row.url, _words_of(page), media):
            self._last_novel = row.id
            return True
        if families.is_filtered(row.url, (link.target for link in document.links)):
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
        """Those that had new content, or that a sitemap lists."""
        sql = (
            "SELECT url FROM resources WHERE url = ? AND NOT link_provenance AND NOT is_listing"
            " AND (digest IS NOT NULL OR provenance = ?)"
        )
        for link in links[:_LINKS_LOOKED_AT]:
            yield from self._db.column(sql, self._normalizer.address(link).url, Provenance.LISTED)

    def original_of(self, site: int, url: str) -> int | None:
        """The row that this URL only repeats under another session id."""
        for name in self._session_names(site, url):
            if (original := self._sibling(url, name)) is not None:
                return original
        return None

    def claim_session(self, row: Row) -> None:
        """Make a row the one that stands for its page under every session id."""
        for name in self._session_names(row.site, row.url):
            self._register(row, name)

    def compare_with_siblings(self, row: Row) -> None:
        """After a page's first fetch is stored: is it a known page under another value of one parameter?"""
        if "?" not in row.url or self.is_allowed(row.url):
            return
        parent_url = self._db.value("SELECT url FROM resources WHERE id = ?", row.found_on) or ""
        for name in sessions.session_candidates(row.url):
            sibling = self._sibling(row.url, name)
            if sibling is None:
                self._register(row, name)
            elif sibling != row.id and (theirs := self._contents.text_digest(sibling)):
                is_copy = theirs == self._contents.text_digest(row.id)
                is_copy = is_copy and not (self.was_novel(row) and sessions.is_a_serial(row.url, name))
                is_copy = is_copy and self._links(sibling, name) == self._links(row.id, name)
                self._add(row.site, Topic.SESSION, name, sessions.session_points(row.url, name, parent_url, is_copy))

    def _session_names(self, site: int, url: str) -> list[str]:
        closed = self._scores[site].closed[Topic.SESSION] if site in self._scores else None
        if not closed or self.is_allowed(url):
            return []
        return [name for name in families.param_names(url) if name in closed]

    def _sibling(self, url: str, name: str) -> int | None:
        plain = sessions.without_param(url, name)
        found: int | None = self._db.value("SELECT id FROM resources WHERE url = ? AND state = 'ok'", plain)
        return found or self._db.value("SELECT resource FROM siblings WHERE key = ?", sessions.sibling_key(url, name))

    def _register(self, row: Row, name: str) -> None:
        sql = "INSERT OR IGNORE INTO siblings (key, resource) VALUES (?, ?)"
        self._db.execute(sql, (sessions.sibling_key(row.url, name), row.id))

    def _links(self, id: int, name: str) -> set[str]:
        targets = self._db.column("SELECT url FROM edges JOIN resources ON id = target WHERE source = ?", id)
        return {sessions.without_param(target, name) for target in targets}

    def is_heavy(self, row: Row) -> bool:
        slow = self._scores[row.site].closed[Topic.SLOW]
        return heavy.looks_heavy(row.url) or (bool(slow) and heavy.speed_family(row.url) in slow)

    def note_speed(self, row: Row, seconds: float) -> None:
        family = heavy.speed_family(row.url)
        is_slow = self._speeds[row.site].is_slow_after(family, seconds)
        if is_slow is not None:
            self._set(row.site, Topic.SLOW, family, int(is_slow))

    def is_allowed(self, url: str) -> bool:
        site = self._hosts.by_host.get(host_of(url))
        allowed = self._params.of_site(site.seed_host if site else None).allow_trap
        return bool(allowed and any(map(allowed.search, decoded_forms(url))))

    def _add(self, site: int, topic: Topic, pattern: str, points: int | None) -> None:
        self._set(site, topic, pattern, self._scores[site].after(topic, pattern, points))

    def _set(self, site: int, topic: Topic, pattern: str, score: int) -> None:
        scores = self._scores[site]
        was_closed = pattern in scores.closed[topic]
        if scores.set(topic, pattern, score):
            sql = "INSERT OR REPLACE INTO patterns (site, topic, pattern, score) VALUES (?, ?, ?, ?)"
            self._db.execute(sql, (site, topic, pattern, score))
            if was_closed != (pattern in scores.closed[topic]):
                self._sites_with_news.add(site)


def _words_of(page: Page) -> str:
    return f"{page.title or ''}\n{page.text or ''}"


def _files_and_other_sites(document: Document, host: str) -> list[str]:
    """A page may have little to show but these. A share button names the page in its query, which is left out."""
    places = (link.partition("?")[0] for link in document.main_links)
    return [place for place in places if host_of(place) != host or _FILE.search(place)]
