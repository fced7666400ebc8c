"""What a page costs as a site grows tenfold, and a run that finds nothing due."""

from tests.benchmarks.generated import crawled


def main():
    small, large = crawled(10_000), crawled(100_000)
    yield "Milliseconds of CPU for each of 100,000 pages", large.cost.cpu / 100
    yield "That as a multiple of the CPU for each of 10,000", large.cost.cpu / small.cost.cpu / 10
    yield "MB of memory", large.cost.megabytes
    yield "MB on disk", large.db.stat().st_size / 2**20
    yield "Seconds for a run with nothing due", large.idle.wall
