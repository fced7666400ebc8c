import signal
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from sitecrawler.audit import Audit, against, baseline, result_of
from sitecrawler.audit import audit as audit_of
from sitecrawler.audit.builds import Reach, reach
from sitecrawler.audit.causes import SEVERITIES, causes_of
from sitecrawler.audit.coverage import NO_ASSETS, Coverage, coverage, site_origins
from sitecrawler.audit.findings import Check, Finding
from sitecrawler.cli import audit_formats as formats
from sitecrawler.cli.audit_crawls import Crawls
from sitecrawler.cli.options import crawl_options, given_arguments, json_option, settings_option
from sitecrawler.cli.output import note, say_json, written_whole
from sitecrawler.codes import Reason
from sitecrawler.exceptions import BadArgument, DatabaseError
from sitecrawler.params import ARGUMENTS
from sitecrawler.store.database import Database
from sitecrawler.store.readers import open_for_reading
from sitecrawler.store.runs import stored_normalizer
from sitecrawler.units import counted
from sitecrawler.urls import WEB_SCHEMES

FINDINGS_STATUS = 3
_CRAWL_OPTIONS = [name for name in ARGUMENTS if name != "seed"]
_FILE = click.Path(dir_okay=False, path_type=Path)


@dataclass(frozen=True)
class _Options:
    fail_on: str | None
    fail_on_new: bool
    baseline_file: Path | None
    write_baseline: Path | None
    old: Path | None
    form: str | None
    show_all: bool
    quiet: bool
    as_json: bool
    loglevel: str | None
    logfile: str | None
    settings: tuple[str, ...]

    @property
    def failing(self) -> tuple[str, ...]:
        return SEVERITIES[: SEVERITIES.index(self.fail_on) + 1] if self.fail_on else ()


@click.command()
@click.argument("target", metavar="DB|URL")
@click.option("--fail-on", type=click.Choice(SEVERITIES), help="Exit with 3 on such a finding, or a worse one.")
@click.option("--fail-on-new", is_flag=True, help="Exit with 3 if the last run found anything new.")
@click.option("--baseline", "baseline_file", type=_FILE, help="Leave out the findings that this file accepts.")
@click.option("--write-baseline", type=_FILE, help="Accept today's findings in this file, and exit with 0.")
@click.option("--against", "old", metavar="OLD.db", type=_FILE, help="Find pages lost or noindex since that crawl.")
@click.option("--format", "form", type=click.Choice(["text", "csv", "junit", "github"]), help="[default: text]")
@click.option("--all", "show_all", is_flag=True, help=f"List every finding, not {formats.CAUSES_SHOWN} causes a kind.")
@click.option("-q", "--quiet", is_flag=True, help="Print only new findings, and nothing if there are none.")
@json_option
@crawl_options()
@click.option("-L", "--loglevel", metavar="LEVEL", help="Of the crawl: DEBUG, INFO, WARNING or ERROR.")
@click.option("--logfile", metavar="FILE", help="Write the crawl's log here instead of to stderr.")
@settings_option
def audit(target: str, **values: Any) -> int:
    """Find the site's faults, in a crawl's database or by crawling a URL.

    Broken links, redirects, duplicates, sitemap faults, and what a 2 MB crawler misses. With a URL it takes the
    options of `crawl`, and checks assets unless --check says otherwise.
    """
    is_url = target.lower().startswith(WEB_SCHEMES)
    given = given_arguments((target,) if is_url else (), {name: values.pop(name, None) for name in _CRAWL_OPTIONS})
    options = _Options(**values)
    if options.as_json and options.form:
        raise BadArgument("give either --json or --format")
    if not is_url and (stray := sorted(given.keys() - ({"header"} if options.old else set()))):
        raise BadArgument(f"--{stray[0].replace('_', '-')} is for a crawl: give a URL that begins with http")
    if not is_url and Path(target).is_dir():
        raise DatabaseError(f"{target} is a folder, not a database: to audit a build, give its URL and --source")
    accepted, old_pages = _read_baseline(options.baseline_file), _read_old_pages(options.old)
    if not is_url and not old_pages:
        return _audit(Path(target), options, accepted)
    for stop in (signal.SIGTERM, signal.SIGHUP):  # a cancelled job must not leave the temporary files either
        if signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, signal.default_int_handler)
    with TemporaryDirectory(prefix="sitecrawler-") as scratch:
        crawls = Crawls(Path(scratch), given, _scrapy_flags(options, "source" in given))
        path, is_sound = crawls.site() if is_url else (Path(target), True)
        return _audit(path, options, accepted, (old_pages, crawls) if old_pages else None, is_sound)


def _scrapy_flags(options: _Options, is_quick: bool) -> list[str]:
    level = options.loglevel or ("INFO" if options.logfile else "ERROR" if options.quiet else None)
    level = level or ("WARNING" if is_quick else "INFO")
    flags = [f"--loglevel={level}", *(f"--set={setting}" for setting in options.settings)]
    return [*flags, f"--logfile={options.logfile}"] if options.logfile else flags


def _read_baseline(path: Path | None) -> set[str]:
    try:
        return baseline.parse(path.read_text("utf-8-sig")) if path else set()
    except (OSError, ValueError) as error:
        raise BadArgument(f"bad baseline {path}: {getattr(error, 'strerror', error)}") from None


def _read_old_pages(path: Path | None) -> list[against.OldPage]:
    if path is None:
        return []
    with open_for_reading(path) as old:
        if not (pages := against.pages_of(old)):
            raise BadArgument(f"{path} holds no page to compare with")
        return pages


def _audit(
    path: Path,
    options: _Options,
    accepted: set[str],
    earlier: tuple[list[against.OldPage], Crawls] | None = None,
    is_sound: bool = True,
) -> int:
    with open_for_reading(path) as db:
        found = audit_of(db)
        seen, names = coverage(db, found.run), baseline.Baseline(site_origins(db))
        build = reach(db)
        everything, unasked = [finding for some in found.findings.values() for finding in some], 0
        if earlier and seen.checked:
            lost, unasked = _compare(db, found.run, *earlier)
            known = {(one.check, one.url) for one in lost}
            everything = [*(one for one in everything if (one.check, one.url) not in known), *lost]
    kept = [one for one in everything if not names.accepts(accepted, one)] if accepted else everything
    failure, can_pass = _failure(seen, build, is_sound), seen.checked and not build.built_for
    baseline_to_write = options.write_baseline if is_sound and can_pass else None
    if baseline_to_write:  # first, since a pipe into `head` ends us while we print
        with written_whole(baseline_to_write, path) as file:
            file.write(names.text(everything))
    _show(_with_findings(found, kept), kept, options, seen, build, len(everything) - len(kept), unasked, failure)
    is_gate = options.fail_on or options.fail_on_new or options.write_baseline
    if failure and (is_gate or build.built_for or not is_sound):
        note(failure)
    if is_gate and not can_pass:
        return FINDINGS_STATUS
    if baseline_to_write:
        note(f"{baseline_to_write} accepts {counted(len(everything), 'finding')}")
        return 0
    if any(one.check.severity in options.failing or (options.fail_on_new and found.is_new(one)) for one in kept):
        return FINDINGS_STATUS
    return 0 if is_sound else 1


def _compare(db: Database, run: int, pages: list[against.OldPage], crawls: Crawls) -> tuple[list[Finding], int]:
    """Return the findings of --against, and how many of the old addresses could not be asked for."""
    pages = list({page.fetch_url: page for page in against.under_audited_name(pages, db)}.values())
    fates = against.fates_in(db, (page.fetch_url for page in pages), exactly=True)
    if unknown := [page.fetch_url for page in pages if page.fetch_url not in fates]:
        fates |= crawls.fates(db, unknown)
    return list(against.compared(pages, fates, stored_normalizer(db), run)), len(pages) - len(fates)


def _with_findings(found: Audit, findings: list[Finding]) -> Audit:
    by_check: dict[Check, list[Finding]] = {}
    for finding in findings:
        by_check.setdefault(finding.check, []).append(finding)
    worst_first = sorted(by_check, key=lambda check: SEVERITIES.index(check.severity))
    return replace(found, findings={check: by_check[check] for check in worst_first})


def _failure(seen: Coverage, build: Reach, is_sound: bool) -> str | None:
    if build.failure:
        return build.failure
    if seen.checked:
        return None if is_sound else f"The crawl failed, so this is part of the site. {seen.failure or ''}".strip()
    hint = ". On a site that you own, use --robots ignore" if Reason.ROBOTS_TXT in seen.left_out else ""
    return "No page could be checked." + (f" {seen.failure}{hint}" if seen.failure else "")


def _show(
    found: Audit,
    kept: list[Finding],
    options: _Options,
    seen: Coverage,
    build: Reach,
    accepted: int,
    unasked: int,
    failure: str | None,
) -> None:
    new = list(filter(found.is_new, kept))
    if options.as_json or options.form == "csv":
        result = result_of(found, seen.checked, accepted, only_new=options.quiet)
        if options.as_json:
            say_json(asdict(result))
        else:
            formats.print_csv(result)
        for line in _gaps(found, seen, build, unasked) if unasked and not options.quiet else ():
            note(line)
        return
    listed = [one for one in kept if found.is_new(one) or one.check.severity in options.failing or not options.quiet]
    totals = f"{counted(len(kept), 'finding')}, {len(new):,} new in run {found.run}."
    summary = [f"{totals} {counted(seen.checked, 'page')} checked.", *_gaps(found, seen, build, unasked)]
    summary += [f"The baseline accepts {counted(accepted, 'more finding')}."] if accepted else []
    shown = formats.Shown(found, causes_of(listed), summary, failure)
    if options.form == "junit":
        formats.print_junit(shown, options.failing or SEVERITIES)
    elif options.form == "github" and (listed or failure or not options.quiet):
        formats.print_github(shown, options.show_all)
    elif listed or not options.quiet:
        formats.print_text(shown, options.show_all)


def _gaps(found: Audit, seen: Coverage, build: Reach, unasked: int) -> list[str]:
    lines = [f"{counted(count, 'URL')} not checked: {Reason(code).meaning}." for code, count in seen.left_out.items()]
    if build.gap and not found.queued:
        lines.append(build.gap)
    if seen.checked and not seen.has_assets:
        lines.append(NO_ASSETS)
    if found.queued:
        lines.append(f"This is part of the site, with {counted(found.queued, 'URL')} still queued.")
    if unasked:
        lines.append(f"{counted(unasked, 'page')} of --against not compared: a rule or a budget kept us from asking.")
    return lines
