"""Query parameters that only carry a session id, whatever they are called."""

from collections import defaultdict
from hashlib import blake2b

from sitecrawler.codes import State
from sitecrawler.families.views import param_names
from sitecrawler.pages.contents import Contents
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Row, Rows
from sitecrawler.store.sites import Sites

#: Copies of known pages that show a parameter to be a session id.
SESSION_EVIDENCE = 10
_AGAINST = -4  # a page that differs weighs more, since merging real pages loses them
_LOWEST = -100
_MOST_PARAMS = 8
_SHORTEST_TOKEN = 8


class Sessions:
    """Scores each site's parameters, and keeps one row for a page under all the values of a session id."""

    def __init__(self, db: Database, rows: Rows, sites: Sites, contents: Contents) -> None:
        self._db, self._rows, self._sites, self._contents = db, rows, sites, contents
        self._scores: dict[int, dict[str, int]] = defaultdict(dict)
        for site, name, score in db.execute("SELECT site, pattern, score FROM patterns WHERE topic = 'session'"):
            self._scores[site][name] = score

    def original_of(self, site: int, url: str) -> int | None:
        """Return the row that this URL only repeats under another session id, if there is one."""
        for name in self._session_names(site, url):
            if (original := self._sibling(url, name)) is not None:
                return original
        return None

    def claim(self, row: Row) -> None:
        """Make a row the one that stands for its page under every session id."""
        for name in self._session_names(row.site, row.url):
            self._register(row, name)

    def compare_with_siblings(self, row: Row, is_novel: bool) -> bool:
        """Score each parameter of a newly stored page by whether another value of it gave the same page."""
        if "?" not in row.url or self._sites.allows_trap(row.site, row.url):
            return False
        parent_url = self._rows.get(row.found_on).url if row.found_on else ""
        has_news = False
        for name in list(dict.fromkeys(param_names(row.url)))[:_MOST_PARAMS]:
            sibling = self._sibling(row.url, name)
            if sibling is None:
                self._register(row, name)
            elif sibling != row.id and (theirs := self._contents.text_digest(sibling)):
                is_copy = theirs == self._contents.text_digest(row.id)
                is_copy = is_copy and not (is_novel and is_a_serial(row.url, name))
                is_copy = is_copy and self._links(sibling, name) == self._links(row.id, name)
                points = session_points(row.url, name, parent_url, is_copy)
                has_news |= self._add(row.site, name, points)
        return has_news

    def _session_names(self, site: int, url: str) -> list[str]:
        scores = self._scores.get(site)
        if not scores or "?" not in url or self._sites.allows_trap(site, url):
            return []
        return [name for name in param_names(url) if scores.get(name, 0) >= SESSION_EVIDENCE]

    def _sibling(self, url: str, name: str) -> int | None:
        """Find a known URL that differs from this one only in that parameter."""
        plain = self._rows.find(without_param(url, name))
        if plain and plain.state == State.OK:
            return plain.id
        id: int | None = self._db.value("SELECT resource FROM siblings WHERE key = ?", sibling_key(url, name))
        return id

    def _register(self, row: Row, name: str) -> None:
        sql = "INSERT OR IGNORE INTO siblings (key, resource) VALUES (?, ?)"
        self._db.execute(sql, (sibling_key(row.url, name), row.id))

    def _links(self, id: int, name: str) -> set[str]:
        targets = self._rows.query("SELECT url FROM edges JOIN resources ON id = target WHERE source = ?", id)
        return {without_param(target, name) for (target,) in targets}

    def _add(self, site: int, name: str, points: int) -> bool:
        """Return whether these points have shown the parameter to be a session id. It then keeps its score."""
        before = self._scores[site].get(name, 0)
        score = max(before + points, _LOWEST)
        if before >= SESSION_EVIDENCE or score == before:
            return False
        self._scores[site][name] = score
        self._db.execute("INSERT OR REPLACE INTO patterns VALUES (?, 'session', ?, ?)", (site, name, score))
        return score >= SESSION_EVIDENCE


def session_points(url: str, name: str, parent_url: str, is_copy_of_sibling: bool) -> int:
    """Score the evidence that a parameter is a session id, from one URL fetched under two of its values."""
    if not is_copy_of_sibling:
        return _AGAINST
    hands_out_a_new_value = param_value(parent_url, name) not in (None, param_value(url, name))
    return int(hands_out_a_new_value)


def is_a_serial(url: str, name: str) -> bool:
    """Whether the value is short, as in ?photo=12, so that another picture under it is another page."""
    return len(param_value(url, name) or "") < _SHORTEST_TOKEN


def sibling_key(url: str, name: str) -> int:
    """Return a key that is the same for every value of this one parameter."""
    digest = blake2b(f"{without_param(url, name)} {name}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def without_param(url: str, name: str) -> str:
    start, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and pair.partition("=")[0] != name]
    return f"{start}?{'&'.join(kept)}" if kept else start


def param_value(url: str, name: str) -> str | None:
    for pair in url.partition("?")[2].split("&"):
        if pair.partition("=")[0] == name:
            return pair.partition("=")[2]
    return None
