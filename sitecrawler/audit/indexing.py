"""What sitemaps and robots.txt tell a search engine."""

from collections.abc import Iterator

from sitecrawler.audit.copies import describe
from sitecrawler.audit.findings import Check, Finding
from sitecrawler.codes import Reason
from sitecrawler.extract.values import NOINDEX_FOR_GOOGLEBOT
from sitecrawler.policy.robots import Robots
from sitecrawler.store.database import Database


def sitemap_entries(db: Database) -> Iterator[Finding]:
    for url, state, noindex, run, sitemap in db.execute(
        "SELECT t.url, t.state, t.noindex, max(e.first_run, t.state_run), s.url"
        " FROM entries e JOIN resources t ON t.id = e.target JOIN resources s ON s.id = e.source"
        " WHERE e.kind != 'feed' AND (t.state IN ('blocked', 'gone', 'failed', 'redirect') OR t.noindex)"
    ):
        yield Finding(Check.SITEMAP_ENTRY, url, f"it is {describe(state, noindex)}, but listed", run, sitemap)
    for url, run, sitemap in db.execute(
        "SELECT t.url, max(e.first_run, json_extract(f.value, '$[4]')), s.url"
        " FROM entries e JOIN markups m ON m.id = e.target"
        " JOIN resources t ON t.id = e.target JOIN resources s ON s.id = e.source, json_each(m.flaws) f"
        " WHERE e.kind != 'feed' AND t.state = 'ok' AND NOT t.noindex AND json_extract(f.value, '$[0]') = ?",
        (NOINDEX_FOR_GOOGLEBOT,),
    ):
        yield Finding(Check.SITEMAP_ENTRY, url, "it is noindex for Googlebot, but listed", run, sitemap)


def sitemap_orphans(db: Database) -> Iterator[Finding]:
    """Find listed pages that nothing links to. A site with a queued page is left out, as that may hold the link."""
    for url, run, sitemap in db.execute(
        "SELECT t.url, max(e.first_run, t.state_run, coalesce(t.unlinked_run, 0)), s.url"
        " FROM entries e JOIN resources t ON t.id = e.target JOIN resources s ON s.id = e.source"
        " WHERE e.kind = 'sitemap' AND t.state = 'ok' AND t.depth > 0 AND NOT t.noindex"
        " AND t.site NOT IN (SELECT site FROM resources WHERE state = 'queued' AND kind = 'page')"
        " AND t.id NOT IN (SELECT DISTINCT target FROM edges WHERE source != target) GROUP BY t.id"
    ):
        yield Finding(Check.SITEMAP_ORPHAN, url, "no page links to it, but it is listed", run, sitemap)


def closed_to_googlebot(db: Database) -> Iterator[Finding]:
    files = db.execute("SELECT origin, body, previous_body, changed_run FROM robots_files").fetchall()
    for origin, body, previous_body, changed_run in files:
        rules, previous = Robots(body, "googlebot"), Robots(previous_body or b"", "googlebot")
        for url, fetch_url, first_run in db.execute(
            "SELECT url, fetch_url, first_run FROM resources WHERE kind = 'page'"
            " AND (url = ?1 OR url BETWEEN ?1 || '/' AND ?1 || '0' OR url BETWEEN ?1 || '?' AND ?1 || '@')",
            (origin,),
        ):
            if not rules.allows(fetch_url):
                run = max(first_run, changed_run) if previous.allows(fetch_url) else first_run
                yield Finding(Check.GOOGLEBOT, url, f"robots.txt {rules.deciding_line(fetch_url)}", run)


def unreadable(db: Database) -> Iterator[Finding]:
    for url, reason, run in db.execute(
        "SELECT url, reason, state_run FROM resources WHERE reason IN (?, ?, ?)"
        " AND NOT (url LIKE '%/sitemap.xml' AND content_type = 'text/html')",  # the error page that our guess got
        (Reason.UNREADABLE, Reason.TOO_COMPLEX, Reason.TOO_MANY_LINKS),
    ):
        yield Finding(Check.UNREADABLE, url, Reason(reason).meaning, run)
