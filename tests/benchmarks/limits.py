"""Reads the benchmarks' limits from the manual's tables, and holds new figures to them."""

import re
from collections import defaultdict
from typing import NamedTuple

_ROW = re.compile(r"^\| `(\w+)` \| (.+?) \| ([\d.,]+) \| (over|under) ([\d.,]+) \|$", re.MULTILINE)


class Limit(NamedTuple):
    measured: str
    side: str
    bound: float

    def allows(self, value):
        return value <= self.bound if self.side == "over" else value >= self.bound


def documented(manual):
    """Return each benchmark's limits, by the names of its figures."""
    limits = defaultdict(dict)
    for benchmark, figure, measured, side, bound in _ROW.findall(manual):
        limits[benchmark][figure] = Limit(measured, side, float(bound.replace(",", "")))
    return dict(limits)


def judge(figures, limits):
    """Print each figure beside the manual's, and list those that fail. One that either side lacks fails too."""
    failed = [name for name in limits if name not in figures]
    for name, value in figures.items():
        limit = limits.get(name)
        note = f"the manual has {limit.measured}, and fails {limit.side} {limit.bound:g}" if limit else "undocumented"
        print(f"{value:>10.4g}  {name} ({note})")
        if not (limit and limit.allows(value)):
            failed.append(name)
    return failed
