"""Why a URL was or wasn't fetched."""

import json
from dataclasses import dataclass
from typing import Any

from sitecrawler.codes import Kind, Reason, State
from sitecrawler.exceptions import BadArgument
from sitecrawler.extract.media import Media, declared_media
from sitecrawler.families.explanations import family_and_evidence
from sitecrawler.frontier.admit import Candidate, Decision, Rules, admit
from sitecrawler.health.doubts import doubt_about
from sitecrawler.pages.refusals import stored_refusals
from sitecrawler.params.seeds import parse_seed
from sitecrawler.policy.robots import Robots
from sitecrawler.store import forgotten
from sitecrawler.store.database import Database
from sitecrawler.store.runs import stored_normalizer
from sitecrawler.units import format_time
from sitecrawler.urls import Address, origin_of

_FETCHES_SHOWN = 20


@dataclass(frozen=True)
class Fetch:
    run: int
    at: str
    status: int | None
    error: str | None
    bytes: int | None
    seconds: float | None


@dataclass(frozen=True)
class Why:
    url: str
    fetch_url: str
    known: bool
    kind: str | None
    state: str | None
    status: int | None
    redirect_to: str | None
    content_type: str | None
    truncated: bool
    noindex: bool
    nofollow: bool
    noarchive: bool
    in_pages: bool
    type_not_read: bool
    reason: str | None
    explanation: str | None
    rule: str | None
    robots_line: str | None
    path: tuple[str, ...]  # from the seed
    fetches: tuple[Fetch, ...]  # newest first
    due_at: str | None
    refuses: dict[str, str]  # each use, with the line, header or tag that refuses it


def why(db: Database, spelling: str) -> Why:
    address = address_of(db, spelling.strip())
    found = db.records("SELECT * FROM resources WHERE url = ?", address.url)
    row = found[0] if found else {}
    crawled_run = db.value("SELECT crawled_run FROM sites WHERE host = ?", address.host)
    rules = _rules(db, address.host, crawled_run)
    fetch_url = row.get("fetch_url", address.fetch_url)
    robots = _robots(db, fetch_url, rules)
    forgotten_as = forgotten.load(db).target_for(address.url)
    decision = _decide(address, row, Rules.of(rules), robots, bool(crawled_run), forgotten_as)
    reason = row.get("reason") if row else decision.reason
    line = robots and ((row.get("noindex") and robots.noindex_line(fetch_url)) or robots.deciding_line(fetch_url))
    fetches = db.execute(
        "SELECT run, at, status, error, bytes, seconds FROM fetches WHERE url = ? ORDER BY at DESC LIMIT ?",
        (address.url, _FETCHES_SHOWN),
    )
    return Why(
        url=address.url,
        fetch_url=fetch_url,
        known=bool(row),
        kind=row.get("kind"),
        state=row.get("state"),
        status=row.get("status"),
        redirect_to=row.get("redirect_to"),
        content_type=row.get("content_type"),
        truncated=bool(row.get("truncated")),
        noindex=bool(row.get("noindex")),
        nofollow=bool(row.get("nofollow")),
        noarchive=bool(row.get("noarchive")),
        in_pages=bool(row.get("is_stored")),
        type_not_read=_is_of_unread_type(row),
        reason=reason and str(reason),
        explanation=Reason(reason).meaning if reason else None,
        rule=_rule(db, row, reason, decision),
        robots_line=f"{origin_of(fetch_url)}/robots.txt {line}" if line else None,
        path=tuple(_path_from_seed(db, row.get("id"))),
        fetches=tuple(Fetch(*values) for values in fetches),
        due_at=format_time(row["due_at"]) if row.get("due_at") else None,
        refuses=dict(sorted(stored_refusals(db, row.get("id")))),
    )


def _is_of_unread_type(row: dict[str, Any]) -> bool:
    """Whether it answered well, and nothing but its type kept it out of `pages`."""
    if (row.get("kind"), row.get("state")) != (Kind.PAGE, State.OK) or row["reason"] or row["is_stored"]:
        return False
    if declared_media(row["content_type"], row["fetch_url"]) is Media.HTML:
        return False
    return not (row["noindex"] and row["bytes"])  # a noindex file that was downloaded was also read


def address_of(db: Database, spelling: str) -> Address:
    """A bare path is on the site of the first stored page, and a URL without a scheme has the one that is known."""
    if spelling.startswith("/"):
        first = db.value("SELECT url FROM resources WHERE id = coalesce((SELECT min(id) FROM contents), 1)")
        spelling = origin_of(first or "http://") + spelling
    normalize = stored_normalizer(db).address
    try:
        address = normalize(parse_seed(spelling).url)
    except ValueError as error:
        raise BadArgument(str(error)) from None
    if not spelling.lower().startswith("https:") and address.url.startswith("https:"):
        plain = normalize(parse_seed("http://" + spelling).url)
        return max(address, plain, key=lambda candidate: _familiarity(db, candidate.url))
    return address


def _familiarity(db: Database, url: str) -> tuple[bool, bool]:
    is_known = db.value("SELECT 1 FROM resources WHERE url = ?", url)
    return bool(is_known), bool(db.value("SELECT 1 FROM robots_files WHERE origin = ?", origin_of(url)))


def _rules(db: Database, host: str, run: int | None) -> dict[str, Any]:
    """Return the arguments of the run that last crawled the site, or else of the last run, under the site's own."""
    text = db.value("SELECT arguments FROM run_log ORDER BY id IS ? DESC, id DESC LIMIT 1", run)
    own = db.value("SELECT rules FROM sites WHERE host = ?", host)
    return {**json.loads(text or "{}"), **json.loads(own or "{}")}


def _robots(db: Database, url: str, rules: dict[str, Any]) -> Robots | None:
    body = db.value("SELECT body FROM robots_files WHERE origin = ?", origin_of(url))
    return Robots(body, rules["agent"]) if body and rules["robots"] == "obey" else None


def _decide(
    address: Address,
    row: dict[str, Any],
    rules: Rules,
    robots: Robots | None,
    is_crawled: bool,
    forgotten_as: str | None,
) -> Decision:
    """Decide on this URL as the crawl does. An unknown one is taken to be linked from a seed."""
    if not row:
        rules = rules._replace(max_depth=None, check=frozenset())
    candidate = Candidate(
        address.url,
        row.get("fetch_url", address.fetch_url),
        kind=row.get("kind", Kind.PAGE if is_crawled else Kind.EXTERNAL),
        depth=row.get("depth", 1),
        is_seed=row.get("depth") == 0 and row["state"] != State.SKIPPED,
        robots_allow=robots is None or robots.allows(address.fetch_url),
        forgotten_as=forgotten_as,
    )
    return admit(candidate, rules)


def _rule(db: Database, row: dict[str, Any], reason: str | None, decision: Decision) -> str | None:
    if reason in (Reason.TRAP, Reason.FRUITLESS):
        family, evidence = family_and_evidence(db, row["site"], row["url"])
        return f"the family {family}: {evidence}; allow_trap=REGEX overrides this"
    if reason == Reason.DOUBTED and (doubt := doubt_about(db, row["id"])):
        return f"{doubt} since {format_time(doubt.since)}; sitewide=believe accepts that now"
    if reason == Reason.EXCLUDED and db.value("SELECT is_dropped FROM seedings WHERE site = ?", row.get("site")):
        return "its site has left the seeds file"
    return decision.rule if reason == decision.reason else None


def _path_from_seed(db: Database, id: int | None) -> list[str]:
    path: dict[int, str] = {}
    while id is not None and id not in path:
        path[id], id = db.execute("SELECT url, found_on FROM resources WHERE id = ?", (id,)).fetchone()
    return list(path.values())[::-1]
