"""Audits a site from what is stored. Each file holds the checks on one subject."""

from dataclasses import dataclass

from sitecrawler.audit import against, copies, indexing, links, pages, references, starts, weight
from sitecrawler.audit.findings import Check, Finding
from sitecrawler.store.database import Database

_CHECKS = (
    *(links.bad_links, links.malformed_links, links.redirects),
    *(references.dead_fragments, references.hreflang, pages.flaws, pages.shared_metadata),
    *(starts.broken_seeds, starts.broken_sitemaps),
    *(copies.duplicates, copies.canonical_conflicts),
    *(indexing.sitemap_entries, indexing.sitemap_orphans, indexing.closed_to_googlebot, indexing.unreadable),
    *(weight.slow_pages, weight.large_pages, weight.renderings),
    against.newly_noindex,
)
# Cloudflare hides mail addresses behind this link, which a script of theirs turns back.
_MAIL_LINK = "/cdn-cgi/l/email-protection"


@dataclass(frozen=True)
class Audit:
    run: int  # the last crawl
    queued: int  # while there are any, the audit is of part of the site
    findings: dict[Check, list[Finding]]  # worst first, and within a check newest first

    def is_new(self, finding: Finding) -> bool:
        return finding.since_run >= self.run


def audit(db: Database) -> Audit:
    found: dict[Check, list[Finding]] = {check: [] for check in Check}
    for check in _CHECKS:
        for finding in check(db):
            if _MAIL_LINK not in finding.url and _MAIL_LINK not in (finding.target or ""):
                found[finding.check].append(finding)
    return Audit(
        _last_crawl(db),
        db.value("SELECT count(*) FROM resources WHERE kind = 'page' AND state = 'queued'"),
        {check: sorted(some, key=lambda one: (-one.since_run, one.url)) for check, some in found.items() if some},
    )


def _last_crawl(db: Database) -> int:
    """`forget` and `refetch` make runs of their own, which look at a few URLs only."""
    crawl = db.value("SELECT max(id) FROM run_log WHERE cause IS NOT 'forget' AND is_refetch IS NULL")
    return int(crawl or db.value("SELECT max(id) FROM run_log") or 0)
