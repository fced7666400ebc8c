"""An audit as programs get it, in JSON and from `sitecrawler.open()`."""

from dataclasses import dataclass

from sitecrawler.audit import Audit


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
    run: int
    queued: int
    new: int
    findings: tuple[AuditFinding, ...]
    checked: int  # pages
    accepted: int  # findings that a baseline leaves out


def result_of(audit: Audit, checked: int, accepted: int = 0, only_new: bool = False) -> AuditResult:
    findings = tuple(
        AuditFinding(str(check), one.url, one.target, one.anchor, one.detail, check.severity, audit.is_new(one))
        for check, some in audit.findings.items()
        for one in some
        if audit.is_new(one) or not only_new
    )
    return AuditResult(audit.run, audit.queued, sum(finding.new for finding in findings), findings, checked, accepted)
