"""What a crawler with limited time, bytes or scripting misses."""

import json
from collections.abc import Iterator

from sitecrawler.audit.findings import Check, Finding
from sitecrawler.codes import Reason
from sitecrawler.extract.weight import GOOGLEBOT_CAP, SIGNALS
from sitecrawler.store.database import Database
from sitecrawler.units import counted, format_size


def slow_pages(db: Database) -> Iterator[Finding]:
    for url, seconds, run in db.execute("SELECT url, seconds, slow_run FROM resources WHERE slow_run AND state = 'ok'"):
        yield Finding(Check.SLOW_PAGE, url, f"{seconds:.1f} s to the first byte", run)


def large_pages(db: Database) -> Iterator[Finding]:
    for url, size, truncated, state_run, run, script, style, offsets in db.execute(
        "SELECT url, bytes, truncated, state_run, w.first_run, inline_script, inline_style, offsets"
        " FROM resources LEFT JOIN weights w USING (id)"
        " WHERE state = 'ok' AND kind = 'page' AND (truncated OR w.id IS NOT NULL)"
    ):
        is_cut = truncated or size > GOOGLEBOT_CAP
        run = max(run or 0, state_run) if is_cut else run
        detail = f"cut at {format_size(size)}" if truncated else format_size(size)
        if offsets is not None and size:
            detail += f", of which {script / size:.0%} inline script and {style / size:.0%} inline style"
            cap = min(size, GOOGLEBOT_CAP) if is_cut else GOOGLEBOT_CAP
            if late := _late_signals(json.loads(offsets), cap, truncated):
                yield Finding(Check.LATE_SIGNAL, url, late, run)
        yield Finding(Check.CUT_PAGE if is_cut else Check.NEAR_CAP, url, detail, run)


def _late_signals(offsets: dict[str, int], cap: int, truncated: bool) -> str:
    """Name the metadata that lies in the second half of what a crawler reads, or beyond it."""
    late = [f"{name} at {format_size(at)}" for name, at in offsets.items() if cap / 2 <= at < cap]
    missed = [name for name in SIGNALS if offsets.get(name, cap if truncated else 0) >= cap]
    parts = (("late", late), ("not before the cut, if it has them", missed))
    return "; ".join(f"{label}: {', '.join(names)}" for label, names in parts if names)


def renderings(db: Database) -> Iterator[Finding]:
    for url, finding, first_runs in db.execute(
        "SELECT url, finding, first_runs FROM renderings JOIN resources USING (id) WHERE state = 'ok'"
    ):
        found, runs = json.loads(finding), json.loads(first_runs)
        for part, noun in (("new_links", "link"), ("new_text", "character")):
            if part in found:
                detail = f"{counted(found[part], noun)} only after scripts run"
                yield Finding(Check.NEEDS_SCRIPTS, url, detail, runs[part])
        for resource in found.get("blocked", ()):
            yield Finding(Check.BLOCKED_RESOURCE, url, Reason.ROBOTS_TXT.meaning, runs["blocked"], resource)
        for resource in found.get("cut", ()):
            yield Finding(Check.CUT_RESOURCE, url, "only its start was used", runs["cut"], resource)
        if "problem" in found:
            yield Finding(Check.NOT_RENDERED, url, Reason(found["problem"]).meaning, runs["problem"])
