"""What a site's URL patterns have shown: which are traps, which carry session ids, which are slow."""

from collections import defaultdict
from hashlib import blake2b

from sitecrawler.items import Document
from sitecrawler.policy.urls import decoded_forms
from sitecrawler.store.context import Context
from sitecrawler.store.rows import Row
from sitecrawler.traps import families as traps
from sitecrawler.traps import heavy
from sitecrawler.traps.families import REPETITION_LIMIT, SESSION_EVIDENCE, Provenance
from sitecrawler.traps.novelty import Novelty

# The topics, and what their scores count.
BARREN = "barren"  # fetches in a row without new content
SESSION = "session"  # copies that differ only in this parameter, less four for each page that is no copy
SLOW = "slow"  # 1 if measured as slow

_CLOSES_AT = {BARREN: REPETITION_LIMIT, SESSION: SESSION_EVIDENCE, SLOW: 1}
_MOST_DOUBT = -100
_MAX_READ_LATELY = 5000


def sibling_key(url: str, name: str) -> int:
    digest = blake2b(f"{traps.without_param(url, name)} {name}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class Patterns:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._db = context.db
        self._scores: dict[tuple[int, str], dict[str, int]] = defaultdict(dict)
        self._closed: dict[tuple[int, str], set[str]] = defaultdict(set)
        self._speeds: dict[int, heavy.Speeds] = defaultdict(heavy.Speeds)
        self._novelty = Novelty()
        self._read_lately: set[int | None] = set()  # the rows whose text it has seen
        #: Sites whose queue must be judged again by something just learnt.
        self.learnt: set[int] = set()

    def load(self, site: int) -> None:
        for topic, pattern, score in self._db.execute(
            "SELECT topic, pattern, score FROM patterns WHERE site = ?", (site,)
        ):
            self._scores[site, topic][pattern] = score
            if score >= _CLOSES_AT[topic]:
                self._closed[site, topic].add(pattern)

    def is_trap(self, row: Row) -> bool:
        if row.depth == 0 or self._is_allowed(row.url):
            return False
        if row.lineage != Provenance.LISTED and traps.repeats_itself(row.url):
            return True
        closed = self._closed[row.site, BARREN]
        if row.lineage == Provenance.ECHO and traps.ECHOES in closed:
            return True
        if closed and traps.is_suspect(row.url, row.lineage) and not closed.isdisjoint(traps.families_of(row.url)):
            return True
        return self.original_of(row.site, row.url) not in (None, row.id)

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

    def is_heavy(self, row: Row) -> bool:
        slow = self._closed[row.site, SLOW]
        return heavy.looks_heavy(row.url) or (bool(slow) and heavy.speed_family(row.url) in slow)

    def note_speed(self, row: Row, seconds: float) -> None:
        family = heavy.speed_family(row.url)
        slow = self._speeds[row.site].is_slow_after(family, seconds)
        if slow is not None:
            self._score(row.site, SLOW, family, int(slow))

    def judge(self, row: Row, document: Document, text_digest: bytes) -> None:
        """Weigh what a page gave, before its links are taken."""
        if traps.stands_alone(row.url) and not any(self._scores[row.site, BARREN].values()):
            row.barren = 0
            return
        host = self._context.sites[row.site].host
        parent = self._context.rows.get(row.found_on) if row.found_on and row.lineage else None
        if parent and parent.id not in self._read_lately:
            self._novelty.is_new(host, parent.url, self._text_of(parent.id))
        if len(self._read_lately) > _MAX_READ_LATELY:
            self._read_lately.clear()
        self._read_lately |= {row.id, row.found_on}
        text = f"{document.title or ''}\n{document.text}"
        if self._novelty.is_new(host, row.url, text, document.images) or row.depth == 0:
            row.barren = 0
            if self._scores[row.site, BARREN]:
                for family in traps.families_of(row.url) + (traps.families_of(parent.url) if parent else []):
                    self._add(row.site, BARREN, family, None)
        elif parent:
            row.barren = Provenance.REPETITIVE if row.lineage <= Provenance.NOVEL else Provenance.TWICE_REPETITIVE
            if traps.grows_from(row.url, parent.url) and self._text_digest(parent.id) == text_digest:
                row.barren = Provenance.ECHO
                if row.lineage == Provenance.ECHO and traps.most_repeats(row.url) > 1:
                    self._add(row.site, BARREN, traps.ECHOES, REPETITION_LIMIT)  # one such page is proof
            if traps.is_suspect(row.url, row.lineage) and not self._is_allowed(row.url):
                for family in traps.families_charged(row.url, parent.url):
                    self._add(row.site, BARREN, family, 1)
        else:
            row.barren = Provenance.REPETITIVE

    def compare_with_siblings(self, row: Row) -> None:
        """After a page's first fetch is stored: is it a known page under another value of one parameter?"""
        if "?" not in row.url or row.digest is None or self._is_allowed(row.url):
            return
        parent_url = self._db.value("SELECT url FROM resources WHERE id = ?", row.found_on) or ""
        for name in traps.session_candidates(row.url):
            sibling = self._sibling(row.url, name)
            if sibling is None:
                self._register(row, name)
            elif sibling != row.id and (theirs := self._text_digest(sibling)):
                if theirs != self._text_digest(row.id) or self._links(sibling, name) != self._links(row.id, name):
                    self._add(row.site, SESSION, name, -4)
                elif traps.param_value(parent_url, name) not in (None, traps.param_value(row.url, name)):
                    self._add(row.site, SESSION, name, 1)  # each page hands out a new value

    def _is_allowed(self, url: str) -> bool:
        allowed = self._context.params.allow_trap
        return bool(allowed and any(map(allowed.search, decoded_forms(url))))

    def _session_names(self, site: int, url: str) -> list[str]:
        closed = self._closed[site, SESSION]
        if not closed or self._is_allowed(url):
            return []
        return [name for name in traps.param_names(url) if name in closed]

    def _sibling(self, url: str, name: str) -> int | None:
        plain = traps.without_param(url, name)
        found: int | None = self._db.value("SELECT id FROM resources WHERE url = ? AND state = 'ok'", plain)
        return found or self._db.value("SELECT resource FROM siblings WHERE key = ?", sibling_key(url, name))

    def _register(self, row: Row, name: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO siblings VALUES (?, ?)", (sibling_key(row.url, name), row.id))

    def _links(self, id: int, name: str) -> set[str]:
        targets = self._db.column("SELECT url FROM edges JOIN resources ON id = target WHERE source = ?", id)
        return {traps.without_param(target, name) for target in targets}

    def _text_of(self, id: int) -> str:
        sql = "SELECT coalesce(title, '') || char(10) || coalesce(text, '') FROM contents WHERE id = ?"
        return self._db.value(sql, id) or ""

    def _text_digest(self, id: int) -> object:
        return self._db.value("SELECT text_digest FROM contents WHERE id = ?", id)

    def _add(self, site: int, topic: str, pattern: str, points: int | None) -> None:
        """None starts the count again. A closed pattern stays closed."""
        if pattern not in self._closed[site, topic]:
            score = self._scores[site, topic].get(pattern, 0)
            self._score(site, topic, pattern, 0 if points is None else max(score + points, _MOST_DOUBT))

    def _score(self, site: int, topic: str, pattern: str, score: int) -> None:
        scores = self._scores[site, topic]
        if score == scores.get(pattern, 0):
            return
        scores[pattern] = score
        self._db.execute("INSERT OR REPLACE INTO patterns VALUES (?, ?, ?, ?)", (site, topic, pattern, score))
        if score >= _CLOSES_AT[topic]:
            self._closed[site, topic].add(pattern)
            self.learnt.add(site)
        else:
            self._closed[site, topic].discard(pattern)
