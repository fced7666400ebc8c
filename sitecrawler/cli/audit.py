import sys
from dataclasses import asdict
from pathlib import Path

import click

from sitecrawler.audit import Audit
from sitecrawler.audit import audit as audit_of
from sitecrawler.audit.results import result_of
from sitecrawler.cli.output import database_argument, json_option, say, say_json
from sitecrawler.policy.units import counted
from sitecrawler.policy.urls import readable
from sitecrawler.store.database import open_for_reading

NEW_FINDINGS_STATUS = 3
_SHOWN = 10
_COLORS = {"error": "red", "warning": "yellow", "notice": "cyan"}


@click.command()
@database_argument
@click.option(
    "--fail-on-new", is_flag=True, help=f"Exit with {NEW_FINDINGS_STATUS} if the last run found anything new."
)
@click.option("--all", "show_all", is_flag=True, help=f"List every finding, not {_SHOWN} of each kind.")
@click.option("-q", "--quiet", is_flag=True, help="Print only new findings, and nothing if there are none.")
@json_option
def audit(path: Path, fail_on_new: bool, show_all: bool, quiet: bool, as_json: bool) -> None:
    """Find the site's faults.

    Broken links, redirects, duplicates, sitemap faults, and what a 2 MB crawler misses.
    """
    with open_for_reading(path) as db:
        found = audit_of(db)
    everything = [finding for some in found.findings.values() for finding in some]
    new = list(filter(found.is_new, everything))
    if as_json:
        say_json(asdict(result_of(found, only_new=quiet)))
    elif new or not quiet:
        _print(found, None if show_all else _SHOWN, only_new=quiet)
        say(f"{counted(len(everything), 'finding')}, {len(new):,} new in run {found.run}.", bold=True)
        if found.queued:
            say(f"This is part of the site, with {counted(found.queued, 'URL')} still queued.")
    if fail_on_new and new:
        sys.exit(NEW_FINDINGS_STATUS)


def _print(found: Audit, most: int | None, only_new: bool) -> None:
    for check, some in found.findings.items():
        if not (some := list(filter(found.is_new, some)) if only_new else some):
            continue
        say(f"{check.heading} ({len(some):,}). {check.advice}", _COLORS[check.severity], bold=True)
        for finding in some[:most]:
            say(f"  {readable(finding.url)}{'  [new]' if found.is_new(finding) and found.run > 1 else ''}")
            anchor = f" “{finding.anchor}”" if finding.anchor else ""
            say(f"    {finding.detail}" + (f": {readable(finding.target)}{anchor}" if finding.target else ""))
        if most and len(some) > most:
            say(f"  and {len(some) - most:,} more (--all lists them)")
        say()
