"""Puts the page together. Crawled text enters it only escaped, or as JSON that the script sets as text."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib import resources
from typing import NamedTuple

from sitecrawler import __version__
from sitecrawler.audit import audit
from sitecrawler.policy.text import to_json
from sitecrawler.policy.units import counted, format_time
from sitecrawler.queries import tables
from sitecrawler.queries.changes import changes
from sitecrawler.queries.status import status
from sitecrawler.report.charts import charts
from sitecrawler.store.database import Database

MAX_ROWS = 100_000  # of each kind of finding, and of changes


class Verdict(NamedTuple):
    tone: str
    text: str


class Report:
    def __init__(self, db: Database, now: float) -> None:
        self._now = now
        self._status, self._audit, self._counts = status(db, now), audit(db), tables.distributions(db)
        self._run = self._status["last_run"] or {"id": 0, "outcome": "failed", "cause": None}
        self._origin = tables.only_origin(db)
        self._changes = list(changes(db))

    def _count(self, severity: str) -> int:
        return sum(len(some) for check, some in self._audit.findings.items() if check.severity == severity)

    @property
    def verdict(self) -> Verdict:
        errors, warnings = self._count("error"), self._count("warning")
        if self._run["outcome"] == "failed":
            return Verdict("error", "The last crawl failed, so this may be out of date.")
        if errors:
            return Verdict("error", f"{counted(errors, 'error')} to fix.")
        if warnings:
            return Verdict("warning", f"No errors, and {counted(warnings, 'warning')} worth a look.")
        if self._audit.queued or not self._status["pages"]:
            return Verdict("warning", "No errors in the part that has been crawled.")
        return Verdict("good", "No errors or warnings.")

    def html(self) -> str:
        style, script = _asset("report.css"), _asset("report.js")
        hosts = [host["host"] for host in self._status["hosts"]]
        name = escape(", ".join(hosts[:3]) + (f" and {len(hosts) - 3:,} more" if len(hosts) > 3 else ""))
        return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="robots" content="noindex, nofollow">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src {_hash(style)};
 script-src {_hash(script)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Site report: {name}</title>
<style>{style}</style>
<main>
<p class="quiet">Site report for <b>{name}</b> · {format_time(self._now)[:16].replace("T", " ")} UTC</p>
<header class="{self.verdict.tone}"><h1>{self.verdict.text}</h1><p>{escape(self._about_the_run())}</p></header>
<dl>{self._figures()}</dl>
<div class="charts">{charts(self._counts)}</div>
<h2>Findings</h2>
{self._overview()}
<section id="findings"></section>
<h2>Changes in run {self._run["id"]}</h2>
<section id="changes"></section>
<noscript><p>The full tables need JavaScript.</p></noscript>
<p class="quiet">Made by sitecrawler {__version__}. Tables hold up to {MAX_ROWS:,} rows of a kind.</p>
</main>
<script type="application/json" id="data">{self._data()}</script>
<script>{script}</script>
"""

    def _about_the_run(self) -> str:
        outcome, queued = self._run["outcome"], self._audit.queued
        ending = {"budget": "stopped at its budget", "running": "is still running"}.get(outcome, outcome)
        parts = [f"Run {self._run['id']} {'was ' * (outcome in ('deferred', 'interrupted'))}{ending}."]
        parts += [self._run["cause"], f"{counted(queued, 'URL')} still queued." if queued else ""]
        return " ".join(filter(None, parts))

    def _figures(self) -> str:
        new = sum(sum(map(self._audit.is_new, some)) for some in self._audit.findings.values())
        figures = {
            "pages": self._status["pages"],
            "errors": self._count("error"),
            "warnings": self._count("warning"),
            "new findings": new,
            "page changes": len(self._changes),
        }
        return "".join(f"<div><dt>{label}<dd>{count:,}</div>" for label, count in figures.items())

    def _overview(self) -> str:
        rows = "".join(
            f'<tr><td><span class="pill {check.severity}">{check.severity}</span>'
            f'<td><a href="#findings" data-kind="{check.heading}">{check.heading}</a>'
            f'<td class="number">{len(some):,}<td class="quiet">{check.advice}'
            for check, some in self._audit.findings.items()
        )
        return f'<table class="overview">{rows}</table>' if rows else ""

    def _data(self) -> str:
        findings = [
            [check.heading, one.url, one.detail, one.target, one.anchor, "new" if self._audit.is_new(one) else None]
            for check, some in self._audit.findings.items()
            for one in some[:MAX_ROWS]
        ]
        changes = [[one.change, one.url, one.title, one.moved_to] for one in self._changes[:MAX_ROWS]]
        return to_json({"origin": self._origin, "findings": findings, "changes": changes}).replace("<", "\\u003c")


def _asset(name: str) -> str:
    return resources.files("sitecrawler.report").joinpath(name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
