"""The few lines that end a run."""

import logging
import sys
from collections.abc import Iterable, Iterator

from scrapy.crawler import Crawler
from scrapy.statscollectors import StatsCollector

from sitecrawler import clock, logs
from sitecrawler.codes import Outcome, Reason
from sitecrawler.escaping import terminal_safe
from sitecrawler.extensions.run import RunExtension
from sitecrawler.families.explanations import skipped_families
from sitecrawler.frontier.admit import Rules
from sitecrawler.pages.contents import count_not_visited, count_out_of_scope
from sitecrawler.policy.scope import MAX_RESEEDED_SUBDOMAINS
from sitecrawler.signals import run_ended
from sitecrawler.units import counted, format_duration, format_time
from sitecrawler.urls import readable

logger = logging.getLogger(__name__)

_HEADLINES = {
    Outcome.FINISHED: "Finished",
    Outcome.BUDGET: "Stopped at the budget",
    Outcome.DEFERRED: "Deferred",
    Outcome.FAILED: "Failed",
    Outcome.INTERRUPTED: "Interrupted",
}
_GROUPS = {
    "Blocked": (Reason.ROBOTS_TXT, Reason.PRIVATE_ADDRESS),
    "Skipped": (
        Reason.NOFOLLOW,
        Reason.EXCLUDED,
        Reason.MAX_DEPTH,
        Reason.TRAP,
        Reason.FRUITLESS,
        Reason.URL_TOO_LONG,
        Reason.FORGOTTEN,
    ),
    "Your code": (Reason.IGNORED, Reason.DROPPED, Reason.COMPONENT_ERROR),
}
_FAMILIES = {"Traps": Reason.TRAP, "Fruitless": Reason.FRUITLESS}
_UNREMARKABLE = (Reason.OFF_SITE, Reason.SITEMAPS_OFF, Reason.HTTP_ERROR)


def counts_under(stats: StatsCollector, topic: str) -> dict[str, int]:
    prefix = f"sitecrawler/{topic}/"
    return dict(
        sorted((name.removeprefix(prefix), n) for name, n in stats.get_stats().items() if name.startswith(prefix))
    )


class Summary(RunExtension):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if logs.level_of(crawler.settings) <= logging.INFO:
            crawler.signals.connect(self._show, run_ended)

    def _show(self, is_sound: bool) -> None:
        run = self.run
        if not (is_sound and run.outcome):  # the database may be what has failed
            return
        headline = run.cause if run.cause and run.outcome == Outcome.BUDGET else _HEADLINES[run.outcome]
        facts = [*self._results(), *self._left_out(), *self._what_remains()]
        lines = [
            f"{terminal_safe(headline)} after {format_duration(clock.now() - run.frontier.run.started_at)}:"
            f" {counted(run.frontier.run.fetched, 'request')}, {counted(run.frontier.run.new_urls, 'new URL')}",
            *(f"  {label:<11} {terminal_safe(text)}" for label, text in facts if text),
        ]
        if logs.reaches_terminal(self.crawler.settings):
            print("\n" + "\n".join(lines), file=sys.stderr)
        else:
            logger.info("%s", "\n".join(lines))

    def _results(self) -> Iterator[tuple[str, str]]:
        stats = self.crawler.stats
        yield "Statuses", ", ".join(f"{status} × {n:,}" for status, n in counts_under(stats, "status").items())
        yield "Pages", ", ".join(f"{n:,} {change}" for change, n in counts_under(stats, "change").items() if n)
        if noindex := stats.get_value("sitecrawler/noindex_pages"):
            yield "Noindex", f"{counted(noindex, 'page')} not stored"
        reasons = counts_under(stats, "reason")
        for label, codes in _GROUPS.items():
            yield label, ", ".join(f"{n:,} {code}" for code in codes if (n := reasons.pop(code, 0)))
        yield "Problems", ", ".join(f"{n:,} {code}" for code, n in reasons.items() if code not in _UNREMARKABLE)
        if cut := stats.get_value("sitecrawler/cut"):
            yield "Cut", f"{counted(cut, 'page')} at the size cap"

    def _left_out(self) -> Iterator[tuple[str, str]]:
        summary = self.run.frontier.summary()
        reasons, params = counts_under(self.crawler.stats, "reason"), self.run.params
        families = skipped_families(self.run.db) if reasons.keys() & _FAMILIES.values() else []
        for label, reason in _FAMILIES.items():
            if reason in reasons:
                names = [one["host"] + one["family"] for one in families if one["reason"] == reason]
                yield label, f"{_some(names)} (allow_trap=REGEX overrides this)" if names else ""
        if doubted := summary.doubted:
            yield "Doubted", f"{_some(doubted)}; not believed yet, and asked for again in the next run"
        if crowded := summary.crowded_hosts:
            yield "Held back", f"{_some(crowded)} share a server; per_address={params.per_address} set their pace"
        has_rules = any(Rules.of(site.rules).narrow_the_site for site in params.sites.values())
        if has_rules and (kept := count_out_of_scope(self.run.db, summary.sites)):
            yield "Kept", f"{counted(kept, 'stored page')} out of this run's scope, and not revisited"
        if left := summary.left_folders:
            folders = _some(readable(host + folder) for host in left for folder in params.sites[host].folders)
            yield "Scope", f"the crawl went beyond {folders}; scope=path keeps it inside"
        if hosts := summary.no_longer_seeded:
            yield "Not seeded", f"{_some(hosts)}: still stored, but not revisited; `sitecrawler forget` erases a site"
        if summary.subdomains:
            hint = "" if self.run.params.subdomains == "reseed" else " (subdomains=reseed crawls them)"
            if summary.has_too_many_subdomains:
                hint = f" (only {MAX_RESEEDED_SUBDOMAINS} are crawled; give the others as seeds)"
            yield "Subdomains", _some(summary.subdomains) + hint

    def _what_remains(self) -> Iterator[tuple[str, str]]:
        run, now = self.run, clock.now()
        yield "Database", str(run.db.path)
        queued, _, host = run.frontier.backlog()
        yield "Left", f"{counted(queued, 'URL')} queued; the same command goes on from here" if queued else "nothing"
        if queued and host and (why := (pace := run.frontier.pace_of(host)).why_waiting(now)) != "delay":
            yield "Waiting", f"{host} until {format_time(pace.ready_at())} ({why})"
        if self.crawler.settings.getdict("FEEDS") and (missing := count_not_visited(run.db, run.frontier.run.id)):
            advice = "for everything use refresh=all or `sitecrawler export`"
            yield "Export", f"lacks {counted(missing, 'stored page')} not due in this run; {advice}"


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    return ", ".join(listed[:5]) + (f" and {len(listed) - 5:,} more" if len(listed) > 5 else "")
