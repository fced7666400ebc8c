"""python -m tests.benchmarks [NAME...] prints figures, and exits with 1 if one is past its limit in the manual.

Each benchmark's `main` yields its figures, under the names that they have in docs/performance.md.
"""

import compileall
import importlib
import sys

from tests.benchmarks.limits import documented, judge
from tests.harness import ROOT

BY_NAME_ONLY = ("soak", "fuzz", "rendering", "fleet")

if __name__ == "__main__":
    limits = documented((ROOT / "docs/performance.md").read_text())
    if unknown := set(sys.argv[1:]) - limits.keys():
        sys.exit(f"unknown benchmark {unknown.pop()!r}: expected some of {', '.join(limits)}")
    sys.stdout.reconfigure(line_buffering=True)
    compileall.compile_dir(ROOT / "sitecrawler", quiet=1)  # as installing does
    failures = []
    for name in sys.argv[1:] or [name for name in limits if name not in BY_NAME_ONLY]:
        print(f"\n== {name}")
        figures = dict(importlib.import_module(f"tests.benchmarks.{name}").main())
        failures += [f"{name}: {figure}" for figure in judge(figures, limits[name])]
    sys.exit("\n  ".join(["\nWorse than docs/performance.md says:", *failures]) if failures else 0)
