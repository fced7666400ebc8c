"""How much of the site an audit has seen. One that has seen nothing must not pass."""

from typing import NamedTuple

from sitecrawler.codes import Outcome, Reason
from sitecrawler.store.database import Database

NO_ASSETS = "Images, scripts and stylesheets were not checked: crawl with --check assets."
_BLANK = "The site is blank: it has no title, text or link."


class Coverage(NamedTuple):
    checked: int  # pages
    left_out: dict[str, int]  # by reason, the pages that were not asked for though no argument rules them out
    failure: str | None  # why the last run failed, or gave nothing to check
    has_assets: bool  # some run has looked for them


def coverage(db: Database, run: int) -> Coverage:
    """Measure how much of the site the audit of this run has seen."""
    outcome, cause = db.execute("SELECT outcome, cause FROM run_log WHERE id = ?", (run,)).fetchone() or (None, None)
    has_failed = outcome == Outcome.FAILED
    checked = db.value(
        "SELECT count(*) FROM resources WHERE kind = 'page' AND state = 'ok' AND fetched_run >= ?"
        " AND (is_stored OR noindex AND NOT nofollow)",
        run if has_failed else 0,  # what earlier runs stored says nothing about a site that is now down
    )
    is_blank = _is_blank(db)
    left_out = db.execute(
        "SELECT reason, count(*) FROM resources WHERE kind = 'page' AND state IN ('blocked', 'skipped')"
        " AND reason IN (?, ?, ?, ?) GROUP BY reason",
        (Reason.ROBOTS_TXT, Reason.NOFOLLOW, Reason.TRAP, Reason.FRUITLESS),
    )
    failure = cause if has_failed else _BLANK if checked and is_blank else None
    has_assets = db.value("SELECT 1 FROM run_log, json_each(arguments, '$.check') WHERE value = 'assets'")
    return Coverage(0 if is_blank else checked, dict(left_out), failure, bool(has_assets))


def _is_blank(db: Database) -> bool:
    """Whether the site has no link, title or text. A noindex or noarchive page's text is unknown, so it counts."""
    return not db.value("SELECT 1 FROM edges") and not db.value(
        "SELECT 1 FROM resources LEFT JOIN contents USING (id) WHERE kind = 'page' AND state = 'ok'"
        " AND (text IS NOT '' OR title != '')"
    )


def site_origins(db: Database) -> dict[str, str]:
    """Return the origin of each crawled host's pages. The host with the first seed's pages comes first."""
    rows = db.execute(
        "SELECT host, (SELECT substr(url, 1, instr(url, '/') + 1) FROM resources"
        "   WHERE site = sites.id AND kind = 'page' ORDER BY state != 'ok', depth, id LIMIT 1) AS scheme"
        " FROM sites WHERE crawled_run IS NOT NULL AND scheme IS NOT NULL ORDER BY"
        " NOT EXISTS (SELECT 1 FROM resources WHERE site = sites.id AND is_stored), id"
    )
    return {host: scheme + host for host, scheme in rows}
