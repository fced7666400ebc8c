"""What it costs to read a page, beside the release of commit 7d0cb33. It needs a checkout with the history."""

import subprocess
import sys
from statistics import geometric_mean

from tests.benchmarks.measure import scratch
from tests.benchmarks.peers import ROUNDS, SITES
from tests.harness import ROOT, clean_environment

RELEASE = "7d0cb33"
PROGRAM = """
import gc, pathlib, sys, time
from sitecrawler.extract.html import read_html
root = pathlib.Path(sys.argv[1])
paths = [path for path in sorted(root.rglob("*.html")) if path.is_file()][::3]
pages = [(path.read_bytes(), "text/html", f"http://a.test/{path.relative_to(root)}") for path in paths]
gc.freeze()
began = time.process_time()
for page in pages:
    read_html(*page)
print((time.process_time() - began) * 1000 / len(pages))
"""


def milliseconds(code, site):
    environment = clean_environment(PYTHONPATH=code)
    return float(subprocess.check_output([sys.executable, "-c", PROGRAM, site], cwd=code, env=environment))


def main():
    ratios = []
    with scratch() as old:
        archive = subprocess.check_output(["git", "archive", RELEASE, "sitecrawler"], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=old, check=True)
        for site, root in SITES.items():
            rounds = [(milliseconds(old, root), milliseconds(ROOT, root)) for _ in range(ROUNDS)]
            before, now = map(min, zip(*rounds, strict=True))
            ratios.append(now / before)
            print(f"{site:<18} {RELEASE} {before:5.2f} ms, now {now:5.2f} ms a page")
    print(f"CPU as a multiple of that release's, geometric mean: {geometric_mean(ratios):.2f}")
    return geometric_mean(ratios) <= 1 / 3
