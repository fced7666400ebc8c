"""Bringing the index up to date with one crawl's database, a batch at a time."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import islice
from typing import Any, NamedTuple

from sitecrawler.pages.refusals import count_barred
from sitecrawler.pages.sections import section_texts, stored_sections, without_contents
from sitecrawler.search.index import Index, add_words, delete_words, rows, use_of
from sitecrawler.search.words import BODY, SECTION, cleaned, in_one_piece, words_of
from sitecrawler.store.database import Database
from sitecrawler.store.privacy import private_sites
from sitecrawler.urls import host_of

_BATCH = 2000
_BULK = 200  # erasing one page in place takes about as long as rewriting this many
_MOST_ANCHORS = 10  # different texts, for each page
_FEW = 20_000  # pages. Beyond that it is quicker to read every link than to choose
_MAYBE_COPIES = (
    "SELECT id FROM contents WHERE original IS NOT NULL UNION SELECT id FROM contents WHERE preference IS NOT NULL"
    " AND text_digest IN (SELECT text_digest FROM contents WHERE preference IS NOT NULL GROUP BY 1 HAVING count(*) > 1)"
)
_LETTERS = re.compile(r"[^\W_]+")
_CHAPTER = re.compile(r"^(?:(?:Chapter|Appendix|Part) \w+\.|第?\d+章|[A-Z]?[\d.]+\.) ")
_TITLE_PARTS = re.compile(r" [-|–—:·»] |[|｜]")
_KANA = re.compile("[ぁ-ヿ]")


class State(NamedTuple):
    """Enough to tell a file from an older copy of itself that went its own way."""

    revision: int
    run: int
    run_started_at: float
    last_ended_run: int = 0

    @classmethod
    def of(cls, db: Database) -> "State":
        run, started_at = db.execute("SELECT id, started_at FROM run_log ORDER BY id DESC LIMIT 1").fetchone() or (0, 0)
        ended = db.value("SELECT max(id) FROM run_log WHERE finished_at NOTNULL")
        return cls(db.meta("revision"), run, started_at, ended or 0)

    def leads_to(self, db: Database) -> bool:
        has_that_run = db.value("SELECT 1 FROM run_log WHERE id = ? AND started_at = ?", self.run, self.run_started_at)
        return bool(has_that_run) and self.revision <= db.meta("revision")


def hash_of(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest()) if text else 0


def host_mark(host: str) -> str:
    return f"h{hash_of(host)}"


def language_mark(language: str) -> str:
    return f"l{hash_of(language)}"


def name_hash(text: str) -> str:
    """Hash a title or a query, less its case, punctuation and a chapter's number."""
    return f"{hash_of(''.join(_LETTERS.findall(_CHAPTER.sub('', cleaned(text)).casefold()))):x}."


def document_mark(id: int) -> str:
    return f"d{id}"


def source_mark(source: int) -> str:
    return f"f{source}"


def site_mark(source: int, site: int | str) -> str:
    return f"f{source}s{site}"


def remove_source(index: Index, source: int) -> None:
    with index:
        _remove(index, source, _pages(index, source), in_bulk=True)
        index.execute("UPDATE sources SET state = NULL WHERE id = ?", (source,))


def is_up_to_date(index: Index, source: int, db: Database) -> bool:
    """It asks only for what all formats hold, so an older file needs no copy for it."""
    return _saved_state(index, source) == (State.of(db), True)


def catch_up(index: Index, source: int, db: Database, on_indexing: Callable[[int], None]) -> None:
    """Any batch may be the last, and another process may be doing the same: each step can be repeated."""
    seen, is_complete = _saved_state(index, source)
    db.look_again()  # or the file would seem older than what another process has just indexed
    now = State.of(db)
    if seen == now and is_complete:
        return
    if seen and not seen.leads_to(db):
        remove_source(index, source)
    held = dict(rows(index, "SELECT page, revision FROM documents WHERE source = ?", source))
    current = dict(db.execute(f"SELECT id, revision FROM contents WHERE NOT says_not_found AND {_allows(index)}"))
    gone, changed = held.keys() - current.keys(), {id for id, at in current.items() if held.get(id) != at}
    copies = dict(db.execute(f"SELECT id, copy_of FROM stored_pages WHERE id IN ({_MAYBE_COPIES}) AND copy_of > ''"))
    changed |= _with_other_originals(index, source, copies) & current.keys()
    changed |= _with_other_roles(index, source, db) & current.keys()
    touched = None
    if seen and is_complete:
        touched = _link_targets(db, changed | gone | _visited_between(db, seen, now), seen.run)
    anchors = _anchors(db, _allows(index), None if touched is None else touched | changed)
    changed |= _with_other_anchors(index, source, anchors, touched) & current.keys()
    ((indexed,),) = rows(index, "SELECT count(*) FROM documents")
    erases_many = (len(held.keys() & (gone | changed)) - 1) * _BULK > indexed
    in_bulk = erases_many or len(changed) > indexed  # an index that has doubled is smaller and quicker once rewritten
    with index:
        _remove(index, source, gone, in_bulk)
        _save_state(index, source, now, is_complete=False)
        index.execute("UPDATE sources SET private_sites = ? WHERE id = ?", (json.dumps(private_sites(db)), source))
        index.execute("UPDATE sources SET barred = ? WHERE id = ?", (count_barred(db, use_of(index)), source))
    on_indexing(len(changed))
    waiting = iter(sorted(changed))
    while batch := list(islice(waiting, _BATCH)):
        db.look_again()  # a long read would keep a crawl from folding its log
        pages = db.records(f"SELECT * FROM stored_pages WHERE id IN ({', '.join(map(str, batch))})")
        with index:
            _remove(index, source, batch, in_bulk)
            _add(index, source, pages, anchors)
    _save_state(index, source, now, is_complete=True)


def _allows(index: Index) -> str:
    return f"NOT instr(coalesce(barred, ''), '{use_of(index)}')"


def _pages(index: Index, source: int) -> list[int]:
    return [page for (page,) in rows(index, "SELECT page FROM documents WHERE source = ?", source)]


def _saved_state(index: Index, source: int) -> tuple[State | None, bool]:
    ((stored,),) = rows(index, "SELECT state FROM sources WHERE id = ?", source)
    return (State(*json.loads(stored)[0]), json.loads(stored)[1]) if stored else (None, False)


def _save_state(index: Index, source: int, state: State, is_complete: bool) -> None:
    index.execute("UPDATE sources SET state = ? WHERE id = ?", (json.dumps([state, is_complete]), source))


def _with_other_originals(index: Index, source: int, copies: dict[int, str]) -> set[int]:
    """A page becomes a copy, or stops being one, when another page changes."""
    held = dict(rows(index, "SELECT page, original FROM documents WHERE source = ? AND is_copy", source))
    return {id for id in held.keys() | copies.keys() if held.get(id, 0) != hash_of(copies.get(id, ""))}


def _with_other_roles(index: Index, source: int, db: Database) -> set[int]:
    """A page's links can make it a listing while its text stays."""
    held = {page for (page,) in rows(index, "SELECT page FROM documents WHERE source = ? AND is_listing", source)}
    return held ^ set(db.column("SELECT id FROM resources WHERE is_listing"))


def _visited_between(db: Database, seen: State, now: State) -> set[int]:
    """A link can get another target, or nofollow, while its page's text stays. That is looked for once a run."""
    if now.last_ended_run == seen.last_ended_run:
        return set()
    return set(db.column("SELECT id FROM resources WHERE fetched_run > ? AND digest NOTNULL", seen.last_ended_run))


def _link_targets(db: Database, pages: Collection[int], since_run: int) -> set[int] | None:
    """The pages whose inbound links may have changed with these. None for all."""
    if len(pages) > _FEW:
        return None
    sql = f"SELECT target FROM edges WHERE source IN ({', '.join(map(str, pages))})"
    return {*db.column(sql), *db.column("SELECT id FROM resources WHERE unlinked_run >= ?", since_run)}


def _anchors(db: Database, is_allowed: str, targets: set[int] | None) -> dict[int, str]:
    """The texts of the links to each page from other pages' main content, commonest first."""
    chosen = "" if targets is None else f"AND +target IN ({', '.join(map(str, targets))})"
    if private := ", ".join(map(str, private_sites(db))):  # their words stay within them
        site_of = "(SELECT site FROM resources WHERE id = {})".format
        chosen += f" AND ({site_of('source')} NOT IN ({private}) OR {site_of('target')} IN ({private}))"
    texts: dict[int, list[str]] = defaultdict(list)
    for target, anchor in db.execute(
        f"SELECT target, anchor FROM edges WHERE in_main {chosen} AND anchor > '' AND NOT nofollow AND source != target"
        f" AND EXISTS (SELECT 1 FROM contents WHERE id = source AND {is_allowed})"
        " GROUP BY 1, 2 ORDER BY 1, count(*) DESC, 2"
    ):
        if len(texts[target]) < _MOST_ANCHORS and "://" not in anchor:
            texts[target].append(anchor)
    return {target: " | ".join(some) for target, some in texts.items()}


def _with_other_anchors(index: Index, source: int, anchors: dict[int, str], among: set[int] | None) -> set[int]:
    chosen = "" if among is None else f"AND page IN ({', '.join(map(str, among))})"
    held = rows(index, f"SELECT page, anchors FROM documents WHERE source = ? {chosen}", source)
    return {id for id, digest in held if digest != hash_of(anchors.get(id, ""))}


def _remove(index: Index, source: int, pages: Iterable[int], in_bulk: bool) -> None:
    sql = "DELETE FROM documents WHERE source = ? AND page = ? RETURNING id"
    delete_words(index, [id for page in pages for (id,) in rows(index, sql, source, page)], in_bulk)


def _add(index: Index, source: int, pages: list[dict[str, Any]], anchors: dict[int, str]) -> None:
    ((last,),) = rows(index, "SELECT coalesce(max(id), 0) FROM documents")
    documents = []
    words: dict[int, Sequence[str]] = {}
    for id, page in enumerate(pages, last + 1):
        inbound = anchors.get(page["id"], "")
        roles = hash_of(page["copy_of"] or page["url"]), bool(page["copy_of"]), page["is_listing"]
        host, language = host_of(page["url"]), _language_of(page)
        facts = host, language, page["published_at"], _names_of(page), hash_of(inbound), page["expires_at"]
        documents.append((id, source, page["id"], page["revision"], *roles, *facts))
        marks = f"{host_mark(host)} {language_mark(language)} {source_mark(source)} {site_mark(source, page['site'])}"
        words[id] = (*_columns(page, inbound), f"{marks} {document_mark(id)}")
    index.executemany("INSERT INTO documents VALUES (?" + ", ?" * 12 + ")", documents)
    add_words(index, words)


def _language_of(page: dict[str, Any]) -> str:
    """Many Japanese sites keep their template's lang="en"."""
    start = f"{page['title']} {(page['main_text'] or '')[:1000]}"
    if len(_KANA.findall(start)) * 10 > len(start):
        return "ja"
    return re.split("[-_]", (page["lang"] or "").lower())[0]


def _names_of(page: dict[str, Any]) -> str:
    """Hash the title with and without the site's name, the address, and the addresses that it lies under."""
    title, (place, mark, _) = page["title"] or "", page["url"].partition("?")
    parts = _TITLE_PARTS.split(title)
    titles = dict.fromkeys(map(name_hash, filter(None, (parts[0], title, *parts[1:-1][:2]))))
    above = [place] * bool(mark) + [place.rsplit("/", steps)[0] for steps in (1, 2) if place.count("/") > steps + 2]
    names = {"titles": list(titles), "address": hash_of(page["url"]), "above": list(map(hash_of, above))}
    return json.dumps(names, separators=(",", ":"))


def _columns(page: dict[str, Any], inbound: str) -> Iterator[str]:
    """A page stored by an earlier release has no main text until its next visit."""
    text = (page["text"] if page["main_text"] is None else page["main_text"]) or ""
    sections = stored_sections(page["sections"])
    pieces = list(section_texts(without_contents(text, sections), sections))
    yield " ".join(f"{SECTION} {_all_forms(heading)} {BODY} {_all_forms(body)}" for heading, body in pieces)
    yield _all_forms(page["title"] or "")
    yield from map(words_of, (" | ".join(heading for heading, _ in pieces), inbound, page["description"] or ""))


def _all_forms(text: str) -> str:
    return " ".join([words_of(text), *dict.fromkeys(in_one_piece(text))])
