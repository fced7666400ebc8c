"""One cause is one entry, however many pages show it."""

from collections.abc import Iterable
from typing import NamedTuple

from sitecrawler.audit.findings import Check, Finding

SEVERITIES = ("error", "warning", "notice")


class Cause(NamedTuple):
    """The findings that one fix removes."""

    check: Check
    subject: str | None  # what they share, such as the dead address; None if it is only the kind of fault
    detail: str
    findings: list[Finding]
    in_template: bool = False  # it lies in the furniture that these pages share


def causes_of(findings: Iterable[Finding]) -> list[Cause]:
    """Worst first, and then by how much a fix removes."""
    groups: dict[tuple[Check, str | None], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.check, finding.target), []).append(finding)
    causes = [Cause(check, subject, some[0].detail, some) for (check, subject), some in groups.items()]
    return sorted(causes, key=lambda cause: (SEVERITIES.index(cause.check.severity), -len(cause.findings)))
