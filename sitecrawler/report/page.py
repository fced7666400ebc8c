"""Puts the page together. Crawled text enters it only escaped, or as JSON that the script sets as text."""

import json
from base64 import b64encode
from hashlib import sha256
from importlib import resources
from itertools import chain
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from sitecrawler import __version__
from sitecrawler.audit import audit
from sitecrawler.audit.builds import reach
from sitecrawler.audit.causes import SEVERITIES, causes_of
from sitecrawler.audit.coverage import NO_ASSETS, coverage
from sitecrawler.queries import overview
from sitecrawler.report import words
from sitecrawler.report.changes import Changes
from sitecrawler.report.charts import page_charts, run_chart
from sitecrawler.report.findings import Findings
from sitecrawler.report.inbound import Inbound
from sitecrawler.store.database import Database
from sitecrawler.units import counted, format_time

_SCRIPTS = ("data.js", "text.js", "rows.js", "views.js", "csv.js", "state.js", "report.js")
_ENDINGS = {
    "budget": "stopped at its budget",
    "running": "is still running",
    "deferred": "was deferred",
    "interrupted": "was interrupted",
}


class Verdict(NamedTuple):
    tone: str
    text: str


class Report:
    def __init__(self, db: Database, now: float) -> None:
        self._now = now
        self._audit = audit(db)
        causes = causes_of(chain.from_iterable(self._audit.findings.values()))
        self._findings = Findings(causes, overview.page_rows(db))
        self._run = overview.run_record(db, self._audit.run) or {"id": 0, "outcome": "failed", "cause": None}
        self._hosts, self._runs = overview.crawled_hosts(db), overview.recent_runs(db)
        self._skipped = overview.skipped_pages(db)
        self._changes = Changes(db, self._run["id"])
        self._inbound = Inbound(db)
        self._has_assets = coverage(db, self._audit.run).has_assets
        self._build = reach(db)

    @property
    def verdict(self) -> Verdict:
        errors, warnings = self._findings.total("error"), self._findings.total("warning")
        if self._run["outcome"] == "failed":
            return Verdict("error", "The last crawl failed, so this may be out of date.")
        if self._build.failure:
            return Verdict("error", self._build.failure)
        if errors:
            return Verdict("error", f"{counted(errors, 'error')} to fix.")
        if warnings:
            return Verdict("warning", f"No errors, and {counted(warnings, 'warning')} worth a look.")
        if self._audit.queued or not any(page.state == "ok" for page in self._findings.pages):
            return Verdict("warning", "No errors in the part that has been crawled.")
        if not self._has_assets:
            return Verdict("notice", "No errors or warnings in pages and links.")
        return Verdict("good", "No errors or warnings.")

    @property
    def unchecked(self) -> str:
        files = None if self._audit.queued else self._build.gap
        return " ".join(filter(None, (files, None if self._has_assets else NO_ASSETS)))

    def html(self) -> str:
        environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        environment.filters.update(counted=counted, number="{:,}".format, hash=_hash)
        return environment.from_string(_asset("page.html")).render(
            style=_asset("report.css"),
            script="\n".join(map(_asset, _SCRIPTS)),
            data=self._data(),
            version=__version__,
            made_at=format_time(self._now)[:16].replace("T", " "),
            hosts=self._hosts,
            verdict=self.verdict,
            unchecked=self.unchecked,
            lead=self._lead(),
            about_the_run=self._about_the_run(),
            findings=self._findings,
            kinds=self._findings.kinds,
            changes=self._changes,
            change_counts=self._changes.counts,
            skipped=self._skipped,
            charts=page_charts(self._findings.pages),
            run_chart=run_chart(self._runs),
            words=words,
        )

    def _lead(self) -> str:
        """Say how few fixes the worst findings need, and what else there is."""
        totals = {severity: total for severity in SEVERITIES if (total := self._findings.total(severity))}
        if not totals:
            return ""
        worst, *others = totals
        sizes = [len(cause.findings) for cause in self._findings.causes if cause.check.severity == worst]
        lead = f"The {worst}{' has' if totals[worst] == 1 else 's have'} {counted(len(sizes), 'cause')}"
        lead += f", and one fix removes {counted(max(sizes), worst)}." if len(sizes) > 1 and max(sizes) > 1 else "."
        rest = " and ".join(counted(totals[severity], severity) for severity in others)
        return f"{lead} The audit also found {rest}." if rest else lead

    def _about_the_run(self) -> str:
        outcome, queued = self._run["outcome"], self._audit.queued
        parts = [f"Run {self._run['id']} {_ENDINGS.get(outcome, outcome)}.", self._run["cause"]]
        return " ".join(filter(None, [*parts, f"{counted(queued, 'URL')} still queued." if queued else ""]))

    def _data(self) -> str:
        is_first = self._changes.is_first_crawl  # then everything is new, which tells nothing
        changes = self._changes.packed()
        data = {
            "origin": overview.only_origin(self._findings.pages),
            "states": {name: word._asdict() for name, word in words.STATES.items()},
            "changeKinds": {name: word._asdict() for name, word in words.CHANGES.items()},
            "changes": changes,
            "isFirstCrawl": is_first,
            "hasAllChanges": self._changes.total == len(changes),
            "mostInbound": self._inbound.most,
            **self._findings.packed(lambda one: not is_first and self._audit.is_new(one), self._inbound),
        }
        return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _asset(name: str) -> str:
    return resources.files("sitecrawler.report").joinpath(name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"
