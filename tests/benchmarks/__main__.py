"""python -m tests.benchmarks [NAME...] prints figures, and exits with 1 if one misses its target."""

import compileall
import importlib
import sys

from tests.harness import ROOT

NAMES = ("peers", "reading", "freshness", "blog", "years", "hosts", "memory", "growth", "questions", "search", "scale")
BY_NAME_ONLY = ("soak", "fuzz", "rendering", "fleet", "clients", "lychee")

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {*NAMES, *BY_NAME_ONLY}:
        sys.exit(f"unknown benchmark {unknown.pop()!r}: expected some of {', '.join(NAMES + BY_NAME_ONLY)}")
    sys.stdout.reconfigure(line_buffering=True)
    compileall.compile_dir(ROOT / "sitecrawler", quiet=1)  # as installing does
    missed = []
    for name in sys.argv[1:] or NAMES:
        print(f"\n== {name}")
        if not importlib.import_module(f"tests.benchmarks.{name}").main():
            missed.append(name)
    sys.exit(f"\nShort of the target: {', '.join(missed)}" if missed else 0)
