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


@dataclass(frozen=True, slots=True)
class AuditFinding:
    check: str
    url: str
    target: str | None
    anchor: str | None
    detail: str
    severity: str
    new: bool


@dataclass(frozen=True)
class AuditResult:
    """An audit as programs get it, in JSON and from `sitecrawler.open()`."""

    run: int
    queued: int
    new: int
    findings: tuple[AuditFinding, ...]
    checked: int  # pages
    accepted: int  # findings that a baseline leaves out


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


def result_of(audit: Audit, checked: int, accepted: int = 0, only_new: bool = False) -> AuditResult:
    findings = tuple(
        AuditFinding(str(check), one.url, one.target, one.anchor, one.detail, check.severity, audit.is_new(one))
        for check, some in audit.findings.items()
        for one in some
        if audit.is_new(one) or not only_new
    )
    return AuditResult(audit.run, audit.queued, sum(finding.new for finding in findings), findings, checked, accepted)


def _last_crawl(db: Database) -> int:
    """Return the last run that was not made by `forget` or `refetch`, which look at a few URLs only."""
    crawl = db.value("SELECT max(id) FROM run_log WHERE cause IS NOT 'forget' AND is_refetch IS NULL")
    return int(crawl or db.value("SELECT max(id) FROM run_log") or 0)
