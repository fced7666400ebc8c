"""What -o writes, and what happens when it can't."""

import csv
from codecs import BOM_UTF8
from pathlib import Path

import pytest

from tests.harness import lines_with
from tests.server import in_turn, page

FULL = pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")


@pytest.mark.parametrize(
    ("target", "words"),
    [
        pytest.param("/dev/full:jsonlines", 1, marks=FULL, id="full when closed"),
        pytest.param("/dev/full:jsonlines", 20_000, marks=FULL, id="full when written"),
        pytest.param("file/out.jsonl", 1, id="under a file"),
    ],
)
def test_an_export_that_cannot_be_written_fails_the_run_in_one_line(serve, crawl, target, words):
    (crawl.folder / "file").touch()
    site = serve({"/": page("/a", "/b")}, page(text="word " * words))
    (error,) = lines_with("ERROR: ", crawl(site, "-o", target, sitemaps="off", status=1))
    assert target.removesuffix(":jsonlines") in error
    assert crawl.outcomes == ["failed"]


def test_csv_has_one_bom_and_one_header_however_often_it_is_appended_to(serve, crawl):
    site = serve({"/": in_turn(page(title="煎茶"), page(title="抹茶"))})
    crawl(site, "-o", "out.csv")
    crawl(site, "-o", "out.csv")
    data = (crawl.folder / "out.csv").read_bytes()
    assert data.startswith(BOM_UTF8)
    assert data.count(BOM_UTF8) == 1
    assert [row["title"] for row in csv.DictReader(data.decode("utf-8-sig").splitlines())] == ["煎茶", "抹茶"]
