"""The few lines that end a run."""

import logging
import sys
import time
from collections.abc import Iterator

from scrapy.settings import BaseSettings

from sitecrawler import logs
from sitecrawler.dispatch import Dispatch
from sitecrawler.policy.codes import Outcome
from sitecrawler.policy.scope import MAX_RESEEDED_SUBDOMAINS
from sitecrawler.policy.text import terminal_safe
from sitecrawler.policy.units import counted, format_duration, format_time
from sitecrawler.store.writer import Store

logger = logging.getLogger(__name__)

_HEADLINES = {
    Outcome.FINISHED: "Finished",
    Outcome.BUDGET: "Stopped at the budget",
    Outcome.DEFERRED: "Deferred",
    Outcome.FAILED: "Failed",
    Outcome.INTERRUPTED: "Interrupted",
}
_UNREMARKABLE = ("off_site", "sitemaps_off", "http_error")


def summarize(settings: BaseSettings, store: Store, dispatch: Dispatch, outcome: Outcome) -> None:
    context = store.context
    tally, seconds = context.tally, time.time() - context.started_at
    lines = [
        f"{_HEADLINES[outcome]} after {format_duration(seconds)}:"
        f" {counted(tally['fetched'], 'request')}, {counted(tally['new_urls'], 'new URL')}",
        *(f"  {label:<11} {terminal_safe(text)}" for label, text in _facts(settings, store, dispatch) if text),
    ]
    if sys.stderr.isatty() and logs.reaches_stderr(settings, logging.INFO):
        print("\n" + "\n".join(lines), file=sys.stderr)
    else:
        logger.info("%s", "\n".join(lines))


def _facts(settings: BaseSettings, store: Store, dispatch: Dispatch) -> Iterator[tuple[str, str]]:
    tally = store.context.tally

    def under(prefix: str) -> dict[str, int]:
        return {name.removeprefix(prefix): n for name, n in sorted(tally.items()) if name.startswith(prefix) and n}

    yield "Statuses", ", ".join(f"{status} × {n:,}" for status, n in under("status/").items())
    yield "Pages", ", ".join(f"{n:,} {change}" for change, n in under("change/").items())
    noindex = tally["noindex"]
    yield "Noindex", f"{counted(noindex, 'page')} not stored" if noindex else ""
    reasons = under("reason/")
    for label, codes in (
        ("Blocked", ("robots_txt", "private_address")),
        ("Skipped", ("nofollow", "max_depth", "excluded", "trap", "url_too_long")),
    ):
        yield label, ", ".join(f"{n:,} {code}" for code in codes if (n := reasons.pop(code, 0)))
    yield "Problems", ", ".join(f"{n:,} {code}" for code, n in reasons.items() if code not in _UNREMARKABLE)
    if tally["cut"]:
        yield "Cut", f"{counted(tally['cut'], 'page')} at the size cap"
    if tally["reason/trap"]:
        yield "Traps", f"{_some(store.trap_patterns())} (allow_trap=REGEX overrides this)"
    if subdomains := sorted(store.hosts.subdomains):
        hint = "" if store.context.params.subdomains == "reseed" else " (subdomains=reseed crawls them)"
        if tally["subdomains_over_limit"]:
            hint = f" (only {MAX_RESEEDED_SUBDOMAINS} are crawled; give the others as seeds)"
        yield "Subdomains", _some(subdomains) + hint
    yield "Database", str(store.db.path)
    queued = dispatch.queued()
    yield ("Left", f"{counted(queued, 'URL')} queued; the same command goes on from here" if queued else "nothing")
    lane, now = dispatch.next_lane(), time.time()
    if queued and lane and lane.gate.why_waiting(now) != "delay":
        yield ("Waiting", f"{lane.host} until {format_time(lane.gate.ready_at())} ({lane.gate.why_waiting(now)})")
    if settings.getdict("FEEDS") and (missing := store.pages_not_visited()):
        yield (
            "Export",
            (
                f"lacks {counted(missing, 'stored page')} not due in this run;"
                " for everything use refresh=all or `sitecrawler export`"
            ),
        )


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
