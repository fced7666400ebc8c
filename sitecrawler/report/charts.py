"""Bar charts, which are drawn as tables so that they show without scripts and read aloud."""

from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

from sitecrawler.queries.overview import PageRow
from sitecrawler.report.words import STATES

_TIMES = ("under 50 ms", "50–100 ms", "100–250 ms", "250–500 ms", "0.5–1 s", "1–3 s", "over 3 s")
_TIME_LIMITS = (0.05, 0.1, 0.25, 0.5, 1, 3)
_SLOW = _TIMES.index("1–3 s")
_DEEPEST = 10


class Bar(NamedTuple):
    label: str
    number: int
    tone: str = "notice"
    link: str | None = None


def page_charts(pages: list[PageRow]) -> dict[str, list[Bar]]:
    states = Counter(page.state for page in pages)
    depths = Counter(min(page.depth or 0, _DEEPEST) for page in pages if page.state in ("ok", "noindex"))
    times = Counter(bisect_right(_TIME_LIMITS, page.seconds) for page in pages if page.seconds is not None)
    return {
        "Pages by state": [
            Bar(word.label, states[state], word.tone, f"#view=pages&kind={state}")
            for state, word in STATES.items()
            if states[state]
        ],
        "Working pages by clicks from the start": [
            Bar(f"{depth} or more" if depth == _DEEPEST else str(depth), n) for depth, n in sorted(depths.items())
        ],
        "Answers by response time": [
            Bar(_TIMES[band], n, "warning" if band >= _SLOW else "notice") for band, n in sorted(times.items())
        ],
    }


def run_chart(runs: list[tuple[int, str, str | None, int]]) -> list[Bar]:
    return [
        Bar(f"{id} · {started[5:10]} · {outcome or 'unfinished'}", n, "notice" if outcome == "finished" else "warning")
        for id, started, outcome, n in runs
    ]
