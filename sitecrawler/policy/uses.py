"""The uses that a site refuses for a page. The signals are still drafts, so their labels stand in one table."""

import re
from collections.abc import Iterable
from typing import NamedTuple

USES = ("search", "ai-input", "ai-train")
#: By signal: the value that refuses, and the use that each of its labels stands for.
_SIGNALS = {
    "content-signal": ("no", {"search": "search", "ai-input": "ai-input", "ai-train": "ai-train"}),
    "content-usage": ("n", {"search": "search", "train-ai": "ai-train"}),
}
HEADERS = (*_SIGNALS, "tdm-reservation")
NOAI = ("ai-input", "ai-train")
_PAIR = re.compile(r"(?:^|[,\s])([a-z][a-z0-9_-]*) ?= ?\"?([a-z]+)")


class Refusal(NamedTuple):
    use: str
    source: str  # the line, header or tag that says so


def preferences(signal: str, value: str) -> dict[str, bool]:
    """Return for each use that a signal names whether it is refused. Within one value, any refusal wins."""
    if signal == "tdm-reservation":
        return {"ai-train": value.strip() == "1"}
    refusing, uses = _SIGNALS[signal]
    found: dict[str, bool] = {}
    for label, answer in _PAIR.findall(value.lower()):
        if label in uses:
            found[uses[label]] = found.get(uses[label], False) or answer == refusing
    return found


def refusals_in(signal: str, value: str, source: str) -> frozenset[Refusal]:
    return frozenset(Refusal(use, source) for use, is_refused in preferences(signal, value).items() if is_refused)


def uses_of(refusals: Iterable[Refusal]) -> list[str]:
    refused = {refusal.use for refusal in refusals}
    return [use for use in USES if use in refused]
