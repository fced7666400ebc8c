"""The causes and the pages, packed for the script. Counts are of everything, even where a list is cut."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from sitecrawler.audit.causes import SEVERITIES, Cause
from sitecrawler.audit.findings import Check, Finding
from sitecrawler.codes import Reason
from sitecrawler.queries.overview import PageRow
from sitecrawler.report.inbound import Inbound
from sitecrawler.report.packing import Strings, fair_share
from sitecrawler.report.words import HEALTH, HEALTH_WITHOUT_FINDINGS, TARGETS

# What a browser still opens quickly.
MAX_PAGES, MAX_CAUSES, MAX_FINDINGS = 150_000, 50_000, 400_000
_REASONS = {str(reason): reason.meaning for reason in Reason if reason != Reason.HTTP_ERROR}


class Kind(NamedTuple):
    check: Check
    causes: int
    findings: int


class Findings:
    def __init__(self, causes: list[Cause], pages: list[PageRow]) -> None:
        self.causes = causes
        self._faults: dict[str, Counter[str]] = {severity: Counter() for severity in SEVERITIES}
        for cause in causes:
            self._faults[cause.check.severity].update([finding.url for finding in cause.findings])
        worst = {url: severity for severity in reversed(SEVERITIES) for url in self._faults[severity]}
        self.pages = pages + [PageRow(url, "other") for url in sorted(worst.keys() - {page.url for page in pages})]
        self._by_health: dict[str, list[PageRow]] = {health: [] for health in HEALTH}
        for page in self.pages:
            self._by_health[worst.get(page.url) or HEALTH_WITHOUT_FINDINGS.get(page.state, "rest")].append(page)
        for severity, faults in self._faults.items():
            self._by_health[severity].sort(key=lambda page: -faults[page.url])
        self._longest_list = fair_share([len(cause.findings) for cause in causes[:MAX_CAUSES]], MAX_FINDINGS)

    def total(self, severity: str) -> int:
        return self._faults[severity].total()

    @property
    def health(self) -> dict[str, int]:
        return {health: len(pages) for health, pages in self._by_health.items() if pages}

    @property
    def kinds(self) -> list[Kind]:
        sizes: dict[Check, list[int]] = {}
        for cause in self.causes:
            sizes.setdefault(cause.check, []).append(len(cause.findings))
        kinds = (Kind(check, len(some), sum(some)) for check, some in sizes.items())
        return sorted(kinds, key=lambda kind: (SEVERITIES.index(kind.check.severity), -kind.findings))

    @property
    def left_out(self) -> list[str]:
        notes = []
        if len(self.causes) > MAX_CAUSES:
            notes.append(f"Only the first {MAX_CAUSES:,} of the {len(self.causes):,} causes are listed.")
        if cut := sum(max(len(cause.findings) - self._longest_list, 0) for cause in self.causes[:MAX_CAUSES]):
            notes.append(
                f"A cause lists at most {self._longest_list:,} findings, so {cut:,} are counted but not listed,"
                " and filters and the CSV miss them. The command sitecrawler audit gives them all."
            )
        if len(self.pages) > MAX_PAGES:
            notes.append(f"Only the worst {MAX_PAGES:,} of the {len(self.pages):,} pages are listed.")
        return notes

    def packed(self, is_new: Callable[[Finding], bool], inbound: Inbound) -> dict[str, Any]:
        """Return the tables that data.js unpacks."""
        strings = Strings()
        errors, warnings, notices = (self._faults[severity].get for severity in SEVERITIES)
        pages: list[tuple[Any, ...]] = []
        for health, some in self._by_health.items():
            for url, state, fetch_url, title, status, reason, redirect_to, depth, _ in some[: MAX_PAGES - len(pages)]:
                texts = (url, fetch_url, title, health, state, _REASONS.get(reason or ""), redirect_to)
                counts = (errors(url, 0), warnings(url, 0), notices(url, 0))
                links = inbound.to(url).packed(strings)
                pages.append((*map(strings.__getitem__, texts), status or 0, depth, links, *counts))
        causes = []
        for cause in self.causes[:MAX_CAUSES]:
            listed: list[int] = []
            for one in cause.findings[: self._longest_list]:
                listed += strings[one.url], strings[one.detail], strings[one.target], strings[one.anchor], +is_new(one)
            texts_of_cause = (strings[cause.check], strings[cause.subject], strings[cause.detail])
            on_pages = len({one.url for one in cause.findings})
            causes.append((*texts_of_cause, +cause.in_template, len(cause.findings), on_pages, listed))
        checks = {
            check: {
                "severity": check.severity,
                "heading": check.heading,
                "advice": check.advice,
                "target": TARGETS.get(check, "Other address"),
            }
            for check, _, _ in self.kinds
        }
        return {"strings": list(strings), "checks": checks, "causes": causes, "pages": pages}
