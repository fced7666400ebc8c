"""Search over one or many crawls' databases, from an index in a file of its own."""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sitecrawler.exceptions import BadArgument, DatabaseError
from sitecrawler.params.seeds import parse_seed
from sitecrawler.search import index as index_file
from sitecrawler.search.hits import Hit, SearchResults, hit_for
from sitecrawler.search.index import Index, rows
from sitecrawler.search.indexing import catch_up, host_mark, is_up_to_date, remove_source, site_mark, source_mark
from sitecrawler.search.mending import mended
from sitecrawler.search.query import Query, Synonyms
from sitecrawler.search.ranking import Choices, Match, Narrowing, Ranker
from sitecrawler.search.snippets import Finder
from sitecrawler.store.database import Database, databases_in
from sitecrawler.store.readers import Copies, CopyFailed, in_current_format, open_as_stored, open_for_reading
from sitecrawler.urls import host_of


def _no_report(pages: int) -> None:
    pass


class _Unreadable(Exception):
    """A file has gone, or has been replaced, since it was indexed."""

    def __init__(self, source: int) -> None:
        self.source = source


class Answer(NamedTuple):
    found: SearchResults
    choices: Choices
    files_left_out: int = 0  # though the last refresh could read them


def narrowing_of(host: str | None, lang: str | None, sort: str | None, visitors: str | None = None) -> Narrowing:
    if lang and not re.fullmatch("[A-Za-z]{2,3}(?:[-_][A-Za-z0-9-]{1,20})?", lang):
        raise BadArgument(f"bad lang {lang[:50]!r}: expected a language such as ja or en")
    if sort not in (None, "", "score", "date"):
        raise BadArgument(f"bad sort {str(sort)[:50]!r}: expected score or date")
    return Narrowing(host and _host(host), lang and re.split("[-_]", lang.lower())[0], sort == "date", visitors)


class Searcher:
    """Each path is a database or a folder of them. Any thread may search while one refreshes."""

    def __init__(
        self,
        paths: Sequence[Path],
        copies: Copies | None = None,
        shows_private: bool = True,
        synonyms: Synonyms | None = None,
        use: str = "search",
    ) -> None:
        self._use = use
        self._synonyms = synonyms
        self._shows_private = shows_private
        self._copies = copies or Copies()
        self._paths = list(paths)
        self.index_path = index_file.path_for(paths, use)

    def refresh(self, rebuild: bool = False, on_indexing: Callable[[int], None] = _no_report) -> list[DatabaseError]:
        """Bring the index up to date. Returns what is wrong with the files that are left out for now."""
        if rebuild:
            index_file.delete(self.index_path)
        errors: list[DatabaseError] = []
        with index_file.writing(self.index_path) as index:
            read: list[int] = []
            unread: list[bytes] = []
            files = self._files(errors)
            copies = self._copies if len(files) == 1 else None  # a whole folder's may not fit on the temporary disk
            for path in files:
                try:
                    with open_as_stored(path) as stored:
                        read.append(_source_of(index, stored, read))
                        if not is_up_to_date(index, read[-1], stored):
                            with in_current_format(stored, copies) as db:
                                catch_up(index, read[-1], db, on_indexing)
                except DatabaseError as error:
                    errors.append(error)
                    unread.append(os.fsencode(path.absolute()))
            _retire_sources(index, read, unread)
            index_file.wipe(index)
        return errors

    def _files(self, errors: list[DatabaseError]) -> list[Path]:
        files: list[Path] = []
        for path in self._paths:
            try:
                files += databases_in([path])
            except DatabaseError as error:
                errors.append(error)
        return databases_in(files)

    def search(
        self,
        query: str,
        limit: int = 10,
        offset: int = 0,
        host: str | None = None,
        lang: str | None = None,
        sort: str | None = None,
    ) -> SearchResults:
        """In what has been indexed so far."""
        return self.answer(query, limit, offset, narrowing_of(host, lang, sort)).found

    def answer(self, query: str, limit: int, offset: int, narrowing: Narrowing) -> Answer:
        if limit < 1 or offset < 0:
            raise BadArgument("limit must be 1 or more, and offset 0 or more")
        asked, left_out = Query(query, self._synonyms), list[int]()
        while True:
            try:
                return self._answer(asked, offset, offset + limit, narrowing, left_out)
            except _Unreadable as unreadable:
                left_out.append(unreadable.source)

    def _answer(self, asked: Query, start: int, end: int, narrowing: Narrowing, left_out: list[int]) -> Answer:
        terms = tuple(dict.fromkeys(term.text for term in asked.terms))
        with index_file.reading(self.index_path) as index:
            if index is None:
                return Answer(SearchResults(terms, 0, (), ()), Choices.among([]))
            hidden = self._hidden(index, left_out)
            ranker = Ranker(index, narrowing, hidden)
            total, matches, related = ranker.rank(asked, end)
            # A word that only another site or language has is no slip.
            everywhere = Ranker(index, Narrowing(), hidden) if narrowing.host or narrowing.language else ranker
            corrected = mended(asked, everywhere, partial(self._texts, index))
            if corrected:
                better, shown = ranker.rank(Query(corrected, self._synonyms), end), {one.original for one in matches}
                more = {one.original: one for one in (*better.matches, *better.related) if one.original not in shown}
                related = [*more.values(), *(one for one in related if one.original not in more)]
            choices = Choices.among(matches or related)
            matches, related = matches[start:end], related[max(start - total, 0) : max(end - total, 0)]
            files = {match.source: _file_of(index, match.source) for match in matches + related}
        finders = dict.fromkeys(matches, Finder(asked.shown()))
        finders |= dict.fromkeys(related, marker(corrected or asked.text, self._synonyms))
        hits = dict(self._hits(finders, files))
        found, near = (tuple(hits[match] for match in some if match in hits) for some in (matches, related))
        results = SearchResults(terms, total - (len(matches) - len(found)), found, near, corrected)
        return Answer(results, choices, len(left_out))

    def _texts(self, index: Index, matches: list[Match]) -> list[tuple[str, str]]:
        sql = "SELECT coalesce(title, ''), coalesce(main_text, text, '') FROM stored_pages WHERE id = ?"
        texts = []
        for source in {match.source for match in matches}:
            with self._opened(source, *_file_of(index, source)) as db:
                texts += [row for one in matches if one.source == source for row in db.execute(sql, (one.page,))]
        return texts

    @contextmanager
    def _opened(self, source: int, path: Path, file_id: str) -> Iterator[Database]:
        try:
            with open_for_reading(path, self._copies) as db:
                if db.meta("id") != file_id:
                    raise _Unreadable(source)
                yield db
        except CopyFailed:
            raise  # a refresh that has nothing to index makes no copy
        except DatabaseError:
            raise _Unreadable(source) from None  # the next refresh reports it

    def _hidden(self, index: Index, left_out: list[int]) -> list[str]:
        marks = []
        for source, is_readable, private in rows(index, "SELECT id, is_readable, private_sites FROM sources"):
            if not is_readable or source in left_out:
                marks.append(source_mark(source))
            elif not self._shows_private:
                marks += [site_mark(source, site) for site in json.loads(private)]
        return marks

    def _hits(self, finders: dict[Match, Finder], files: dict[int, tuple[Path, str]]) -> Iterator[tuple[Match, Hit]]:
        for source, file in files.items():
            with self._opened(source, *file) as db:
                for match in (match for match in finders if match.source == source):
                    if hit := hit_for(db, match, finders[match], self._shows_private, self._use):
                        yield match, hit

    def barred(self) -> int:
        """Count the pages that are left out because their sites refuse this use."""
        with index_file.reading(self.index_path) as index:
            return sum(count for (count,) in rows(index, "SELECT barred FROM sources")) if index else 0

    def hidden_hosts(self) -> list[str]:
        """List the private sites that are being left out."""
        with index_file.reading(self.index_path) as index:
            found = rows(index, "SELECT private_sites FROM sources") if index and not self._shows_private else []
            return sorted({host for (private,) in found for host in json.loads(private).values()})

    def has_pages_of(self, host: str) -> bool:
        with index_file.reading(self.index_path) as index:
            ranker = Ranker(index, Narrowing(), self._hidden(index, [])) if index is not None else None
            return ranker is not None and ranker.about_how_many(f"marks: {host_mark(_host(host))}") > 0


def marker(query: str, synonyms: Synonyms | None = None) -> Finder:
    """For marking a query's words in a snippet or a title."""
    return Finder(Query(query, synonyms).shown_in_related())


def _host(text: str) -> str:
    try:
        return host_of(parse_seed(text if "://" in text else "http://" + text).url)
    except ValueError:
        raise BadArgument(f"bad host {text[:200]!r}: expected a name such as example.com") from None


def _file_of(index: Index, source: int) -> tuple[Path, str]:
    ((path, file_id),) = rows(index, "SELECT path, file_id FROM sources WHERE id = ?", source)
    return Path(os.fsdecode(path)), file_id


def _source_of(index: Index, db: Database, taken: list[int]) -> int:
    """A file is known by its id, so it may be renamed. A second file with that id is known by its path too."""
    file_id, path = db.meta("id"), os.fsencode(db.path.absolute())
    find = "SELECT id, path, is_readable FROM sources WHERE key = ?"
    key = file_id + "".join(path.hex() for id, *_ in rows(index, find, file_id) if id in taken)
    if [row[1:] for row in rows(index, find, key)] != [(path, 1)]:
        index.execute(
            "INSERT INTO sources (key, file_id, path, is_readable) VALUES (?1, ?2, ?3, 1)"
            " ON CONFLICT (key) DO UPDATE SET path = ?3, is_readable = 1",
            (key, file_id, path),
        )
    return int(rows(index, find, key)[0][0])


def _retire_sources(index: Index, read: list[int], unread: list[bytes]) -> None:
    """A file that can't be read may be back soon, so its words stay. One that is no longer asked for goes."""
    for id, path, is_readable in rows(index, "SELECT id, path, is_readable FROM sources"):
        if path in unread and is_readable:
            index.execute("UPDATE sources SET is_readable = 0 WHERE id = ?", (id,))
        elif path not in unread and id not in read:
            remove_source(index, id)
            index.execute("DELETE FROM sources WHERE id = ?", (id,))


def wipe_removed_pages(db: Database) -> None:
    """From each of this user's indexes that covers the file. One that can't be brought up to date is deleted."""
    own, file_id = index_file.beside(db.path), db.meta("id")
    for path in filter(Path.exists, (own, *index_file.cache_folder().glob("*.search"))):
        try:
            with index_file.writing(path) as index:
                for (source,) in rows(index, "SELECT id FROM sources WHERE file_id = ?", file_id):
                    catch_up(index, source, db, _no_report)
                index_file.wipe(index)
        except DatabaseError:
            index_file.delete(path)
