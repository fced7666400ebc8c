"""Bar charts in plain HTML, so that they show without scripts and read aloud as tables."""

from collections.abc import Iterable
from html import escape
from typing import Any

_TIMES = ("under 50 ms", "50–100 ms", "100–250 ms", "250–500 ms", "0.5–1 s", "1–3 s", "over 3 s")
_STATUS_TONES = {"2": "good", "3": "notice", "4": "error", "5": "error", "f": "error"}


def charts(counts: dict[str, list[tuple[Any, ...]]]) -> str:
    statuses = ((str(name), n, _STATUS_TONES.get(str(name)[0], "muted")) for name, n in counts["statuses"])
    depths = (("10 or more" if depth == 10 else str(depth), n, "notice") for depth, n in counts["depths"])
    times = ((_TIMES[band], n, "warning" if band > 4 else "notice") for band, n in counts["times"])
    runs = (
        (f"{id} · {started[5:10]} · {outcome or 'unfinished'}", n, "notice" if outcome == "finished" else "warning")
        for id, started, outcome, n in counts["runs"]
    )
    titles = ("URLs by status", "Pages by clicks from the start", "Pages by response time", "Requests in recent runs")
    return "".join(map(_bars, titles, (statuses, depths, times, runs)))


def _bars(title: str, values: Iterable[tuple[str, int, str]]) -> str:
    bars = list(values)
    most = max((count for _, count, _ in bars), default=0) or 1
    rows = "".join(
        f'<tr><th scope="row">{escape(label)}<td class="bar"><svg aria-hidden="true">'
        f'<rect class="{tone}" width="{max(count / most, 0.01):.1%}" height="100%" rx="2"/></svg><td>{count:,}'
        for label, count, tone in bars
    )
    return f"<figure><figcaption>{title}</figcaption><table>{rows or '<tr><td>Nothing yet'}</table></figure>"
