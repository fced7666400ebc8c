"""What an assistant can ask of some crawls. Each answer is bounded, and says how to get the rest."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from sitecrawler.codes import MAX_REDIRECTS
from sitecrawler.exceptions import BadArgument, CrawlError, DatabaseError
from sitecrawler.pages.sections import stored_sections
from sitecrawler.queries.changes import Change, changes
from sitecrawler.queries.pages import address_to_show
from sitecrawler.queries.why import address_of
from sitecrawler.search import Searcher
from sitecrawler.store.database import Database, databases_in
from sitecrawler.store.readers import Copies, open_for_reading
from sitecrawler.store.runs import stored_normalizer
from sitecrawler.units import format_time
from sitecrawler.urls.secrets import without_session

T = TypeVar("T")

USE = "ai-input"
MOST_RESULTS, MOST_CHARACTERS, MOST_CHANGES = 30, 40_000, 100
_LONGEST_DIFF, _LONGEST_TITLE, _MOST_HEADINGS = 1000, 300, 100
_HEADING_OR_FENCE = re.compile(r"^(?:(#{1,6}) +(.*)|(```+|~~~+).*)$", re.MULTILINE)
_LINK_TARGET = re.compile(r"\]\([^)]*\)")


class Tools:
    def __init__(self, paths: Sequence[Path], shows_private: bool) -> None:
        self._paths, self._shows_private = paths, shows_private
        self._copies, self._refreshing = Copies(), threading.Lock()

    def searcher(self) -> Searcher:
        """Bring the index up to date. One file that can't be read does not hide the others."""
        with self._refreshing:
            searcher = Searcher(self._paths, self._copies, self._shows_private, use=USE)
            if len(errors := searcher.refresh()) >= len(databases_in(self._paths)):
                raise errors[0]
            return searcher

    def search(self, query: str, limit: int, offset: int, host: str | None, lang: str | None) -> dict[str, Any]:
        _check("limit", limit, 1, MOST_RESULTS)
        _check("offset", offset, 0, 1000)
        searcher = self.searcher()
        found = searcher.search(query, limit + 1, offset, host, lang)
        hits = [(hit, hit in found.results) for hit in (*found.results, *found.related)]
        results = [
            {
                "url": hit.section_url,
                "title": (hit.title or "")[:_LONGEST_TITLE],
                "snippet": hit.snippet,
                "matches_in_full": is_full,
                "fetched_at": self._visited_at(hit.url),
            }
            for hit, is_full in hits[:limit]
        ]
        answer = {"results": results, "corrected": found.corrected, "pages_that_refuse_this_use": searcher.barred()}
        return answer | _more(len(hits) > limit, offset + limit)

    def _visited_at(self, url: str) -> str | None:
        with suppress(CrawlError):
            return format_time(self._page(url)["good_at"])
        return None

    def read(self, url: str, section: str | None, offset: int, max_characters: int) -> dict[str, Any]:
        _check("max_characters", max_characters, 100, MOST_CHARACTERS)
        page = self._page(url)
        address = page["address"]
        if (text := page["markdown"] or page["main_text"] or page["text"]) is None:
            raise BadArgument(f"the text of {address} is not kept, since the page says noarchive")
        headings, anchor = list(_headings(text)), unquote(url.partition("#")[2])
        note = {}
        if section:
            text = _section(text, headings, section)
        elif anchor and (heading := _heading_at(page, anchor)):
            with suppress(BadArgument):  # then the whole page will do
                text, address = _section(text, headings, heading), f"{address}#{url.partition('#')[2]}"
        elif anchor:
            note = {"note": f"#{anchor[:100]} names no heading, so this is the whole page. Search to find its section"}
        _check("offset", offset, 0, len(text))
        has_more = offset + max_characters < len(text)
        return {
            "url": address,
            "title": (page["title"] or "")[:_LONGEST_TITLE],
            "published_at": page["published_at"],
            "fetched_at": format_time(page["good_at"]),
            "markdown": text[offset : offset + max_characters],
            **note,
            **({"sections": _titles(headings)} if has_more and not offset else {}),
            **_more(has_more, offset + max_characters),
        }

    def _page(self, url: str) -> dict[str, Any]:
        for page in self._ask_each(lambda db: self._pages_at(db, url)):
            return page
        raise BadArgument(f"no page is stored for {url[:300]!r}. Use the URL of a search result")

    def _pages_at(self, db: Database, url: str) -> Iterator[dict[str, Any]]:
        """Yield what may be shown of this URL and along its redirects, each with the `address` to cite."""
        known: str | None = None
        with suppress(BadArgument):
            known = address_of(db, url.strip()).url
        for _ in range(MAX_REDIRECTS):
            for page in db.records(
                "SELECT * FROM stored_pages WHERE url = ? AND url IN (SELECT url FROM pages WHERE url = ?1)", known
            ):
                if USE in (page["barred"] or ""):
                    raise BadArgument(f"the site refuses the use of {url[:300]} by language models")
                if self._is_shown(db, page["url"]):
                    yield page | {"address": address_to_show(stored_normalizer(db), page["url"], page["fetch_url"])}
            known = db.value("SELECT redirect_to FROM resources WHERE url = ?", known)

    def _ask_each(self, question: Callable[[Database], Iterable[T]]) -> Iterator[T]:
        """Yield each file's answers. A file that can't be read is an error only if none can."""
        files, failures = databases_in(self._paths), []
        for file in files:
            try:
                with open_for_reading(file, self._copies) as db:
                    yield from question(db)
            except DatabaseError as error:
                failures.append(error)
        if len(failures) == len(files):
            raise failures[0]

    def _is_shown(self, db: Database, url: str) -> bool:
        sql = (
            "SELECT (? OR private_run IS NULL) AND NOT instr(coalesce(barred, ''), ?) AND reason IS NOT 'forgotten'"
            " FROM resources r JOIN sites s ON s.id = site LEFT JOIN contents c ON c.id = r.id WHERE url = ?"
        )
        return bool(db.value(sql, self._shows_private, USE, url))

    def changes(self, since: str, limit: int, offset: int) -> dict[str, Any]:
        _check("limit", limit, 1, MOST_CHANGES)
        _check("offset", offset, 0, 10**6)
        everything = self._ask_each(
            lambda db: (_told(db, one) for one in changes(db, since, with_diff=True) if self._is_shown(db, one.url))
        )
        found = list(islice(everything, offset, offset + limit + 1))
        return {"changes": found[:limit], **_more(len(found) > limit, offset + limit)}


def _told(db: Database, change: Change) -> dict[str, Any]:
    """Describe a change. A page that has gone gets no title or diff, since the uses that it allowed are unknown."""
    told = {"url": without_session(change.url), "change": change.change, "what": change.what, "at": change.at}
    if change.moved_to:
        told["moved_to"] = without_session(change.moved_to)
    if db.value("SELECT 1 FROM pages WHERE url = ?", change.url):
        if (diff := change.diff) and len(diff) > _LONGEST_DIFF:
            diff = diff[:_LONGEST_DIFF] + "\n… read the page for the rest"
        told |= {"title": (change.title or "")[:_LONGEST_TITLE], "diff": diff}
    return told


def _check(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise BadArgument(f"bad {name} {value}: expected a whole number from {least} to {most}")


def _more(has_more: bool, offset: int) -> dict[str, str]:
    return {"more": f"ask again with offset={offset}"} if has_more else {}


def _headings(markdown: str) -> Iterator[tuple[int, int, str]]:
    """Yield each one's place, level and words. A comment in a block of code is none."""
    fence = None
    for found in _HEADING_OR_FENCE.finditer(markdown):
        if found[3]:
            fence = found[3] if fence is None else None if found[0].startswith(fence) else fence
        elif fence is None:
            yield found.start(), len(found[1]), re.sub(r"[\[\\`*]", "", _LINK_TARGET.sub("", found[2]))


def _titles(headings: list[tuple[int, int, str]]) -> list[str]:
    return [words[:100] for _, _, words in headings[:_MOST_HEADINGS]]


def _heading_at(page: dict[str, Any], anchor: str) -> str | None:
    lines = (page["main_text"] or "").split("\n")
    found = (one for one in stored_sections(page["sections"]) if unquote(one.anchor or "") == anchor and one.level)
    return next((lines[one.line] for one in found if one.line < len(lines)), None)


def _section(markdown: str, headings: list[tuple[int, int, str]], wanted: str) -> str:
    """Return a heading with all that lies under it."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    exact = [one for one in headings if letters(one[2]) == letters(wanted)]
    for start, level, _ in exact or [one for one in headings if letters(wanted) in letters(one[2])]:
        return markdown[start : next((at for at, other, _ in headings if at > start and other <= level), None)]
    raise BadArgument(f"the page has no section {wanted[:100]!r}. It has: {'; '.join(_titles(headings)) or 'none'}")
