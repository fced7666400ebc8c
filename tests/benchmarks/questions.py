"""The reading commands on a database of 100,000 pages."""

import sys

from tests.benchmarks.generated import crawled
from tests.benchmarks.measure import measure

QUESTIONS = ("status", "why /page/99999", "audit", "report", "export pages", "export -o sitemap.xml")


def main():
    db, costs = crawled(100_000).db, {}
    for question in QUESTIONS:
        command, *rest = question.split()
        costs[question] = measure(sys.executable, "-m", "sitecrawler", command, db, *rest, folder=db.parent)
        yield f"Seconds for `{question}`", costs[question].wall
    yield "MB for `report`", costs["report"].megabytes
    yield "MB for `export pages`", costs["export pages"].megabytes
