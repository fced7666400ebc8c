"""An audit for people, spreadsheets, test reports and GitHub. Crawled text stays text in each."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, fields
from typing import NamedTuple
from xml.etree import ElementTree

import click

from sitecrawler.audit import Audit, AuditFinding, AuditResult
from sitecrawler.audit.causes import Cause
from sitecrawler.audit.findings import Check, Finding
from sitecrawler.cli.formats import write_csv
from sitecrawler.cli.output import say
from sitecrawler.escaping import terminal_safe
from sitecrawler.units import counted
from sitecrawler.urls import readable

CAUSES_SHOWN, _PAGES_SHOWN = 10, 3  # of each kind, and of each cause
_COLORS = {"error": "red", "warning": "yellow", "notice": "cyan"}
_TELLS_OF_A_REDIRECT = re.compile(r"after a redirect to |^it redirects to \S+$")
_NOT_IN_XML = re.compile("[\ufffe\uffff]")  # beside what terminal_safe takes out


class Shown(NamedTuple):
    audit: Audit
    causes: list[Cause]
    summary: list[str]
    failure: str | None  # why it can't pass, whatever its findings


def print_text(shown: Shown, show_all: bool) -> None:
    seen: Counter[Check] = Counter()
    for cause in shown.causes:
        seen[cause.check] += 1
        if show_all or seen[cause.check] <= CAUSES_SHOWN:
            say(f"{cause.check.severity}: {_title(cause)}", _COLORS[cause.check.severity], bold=True)
            for line in _lines(cause, shown.audit, None if show_all else _PAGES_SHOWN):
                say(f"  {line}")
            say()
    for check, count in () if show_all else seen.items():
        if count > CAUSES_SHOWN:
            say(f"{check.heading}: {counted(count - CAUSES_SHOWN, 'more cause')} (--all lists them)")
    for number, line in enumerate(shown.summary):
        say(line, bold=not number)


def print_csv(result: AuditResult) -> None:
    rows = (
        [terminal_safe(cell) if isinstance(cell, str) else cell for cell in astuple(one)] for one in result.findings
    )
    write_csv(text := io.StringIO(), [field.name for field in fields(AuditFinding)], rows)
    click.echo(text.getvalue().encode(), nl=False)


def print_github(shown: Shown, show_all: bool) -> None:
    """Print workflow commands. GitHub shows only a step's first few annotations, so each is a whole cause."""

    def annotate(severity: str, title: str, lines: list[str]) -> None:
        title = title.replace(":", "%3A").replace(",", "%2C")
        message = "%0A".join(terminal_safe(line).replace("%", "%25") for line in lines)
        click.echo(f"::{severity} title={title}::{message}".encode())

    if shown.failure:
        annotate("error", "The audit is incomplete", [shown.failure])
    for cause in shown.causes:
        annotate(cause.check.severity, _title(cause), [*_lines(cause, shown.audit, None if show_all else _PAGES_SHOWN)])
    for line in shown.summary:
        say(line)


def print_junit(shown: Shown, failing: tuple[str, ...]) -> None:
    """Print a test for each cause, which is skipped unless its severity fails, and one for the crawl itself."""
    suite = ElementTree.Element("testsuite", name="sitecrawler audit")
    crawl = ElementTree.SubElement(suite, "testcase", classname="crawl", name="Pages were checked")
    if shown.failure:
        ElementTree.SubElement(crawl, "failure", message=_xml(shown.failure), type="error")
    ElementTree.SubElement(crawl, "system-out").text = "\n".join(map(_xml, shown.summary))
    names: Counter[tuple[Check, str]] = Counter()
    for cause in shown.causes:
        name = _xml(readable(cause.subject or cause.check.heading))
        names[cause.check, name] += 1
        if (number := names[cause.check, name]) > 1:  # GitLab drops a test whose name it has seen
            name += f" ({number})"
        case = ElementTree.SubElement(suite, "testcase", classname=str(cause.check), name=name)
        tag = "failure" if cause.check.severity in failing else "skipped"
        outcome = ElementTree.SubElement(case, tag, message=_xml(f"{_title(cause)}: {cause.detail}"))
        outcome.text = "\n".join(map(_xml, _lines(cause, shown.audit, None)))
    counts = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in counts.items()}
    (root := ElementTree.Element("testsuites")).append(suite)
    ElementTree.indent(root)
    click.echo(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _xml(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", terminal_safe(text))


def _title(cause: Cause) -> str:
    where = ", in the template" if cause.in_template else ""
    return f"{cause.check.heading}, {counted(len(cause.findings), 'finding')}{where}"


def _lines(cause: Cause, audit: Audit, most: int | None) -> Iterator[str]:
    """Yield a cause's lines. Each begins with a label, so that a page's words can't pass for a command in CI."""
    anchors = {finding.anchor for finding in cause.findings}
    anchor = anchors.pop() if len(anchors) == 1 else None
    is_shared = bool(cause.subject) or all(one.detail == cause.detail for one in cause.findings)
    if is_shared:
        yield f"Why  {_why(cause, anchor)}"
    for finding in cause.findings[:most]:
        mark = "  [new]" if audit.is_new(finding) and audit.run > 1 else ""
        yield f"On   {readable(finding.url)}{_own_part(finding, cause, is_shared, anchor)}{mark}"
    if most and len(cause.findings) > most:
        yield f"     and {len(cause.findings) - most:,} more (--all lists them)"
    yield f"Fix  {cause.check.advice}"


def _why(cause: Cause, anchor: str | None) -> str:
    if not cause.subject or f"“{cause.subject}”" in cause.detail:
        return cause.detail + _quoted(anchor)
    subject = readable(cause.subject) + _quoted(anchor)
    # After "it redirects to /new", the address that is linked would read as where it leads.
    return f"{subject}: {cause.detail}" if _TELLS_OF_A_REDIRECT.search(cause.detail) else f"{cause.detail}: {subject}"


def _own_part(finding: Finding, cause: Cause, is_shared: bool, anchor: str | None) -> str:
    is_told = finding.detail + cause.extent == cause.detail
    parts = [] if is_shared and is_told else [finding.detail]
    if finding.target not in (None, cause.subject, f"{finding.url}{cause.subject}"):
        parts.append(readable(finding.target or ""))
    return (f"  ({': '.join(parts)})" if parts else "") + _quoted(None if anchor else finding.anchor)


def _quoted(anchor: str | None) -> str:
    return f" “{anchor}”" if anchor else ""
