"""A damaged file, saved as docs/faults.md says."""

import re
import shutil
import subprocess

import pytest

from tests.harness import ROOT
from tests.server import page, prose, tagged


@pytest.mark.parametrize("table", ["contents", "resources"])
def test_the_next_crawl_fetches_what_was_lost(serve, crawl, needs, table):
    needs(shutil.which("sqlite3"), "no sqlite3 program (on Debian, apt install sqlite3)")
    paths = [f"/{prose(n, 1)}" for n in range(60)]
    site = serve({"/": tagged(page(*paths)), **{path: tagged(page("/", text=prose(path, 100))) for path in paths}})
    crawl(site)
    before, damaged = crawl.pages("text"), crawl.db.rename(crawl.folder / "example.com.db")
    sql = f"SELECT (pageno - 1) * pgsize FROM dbstat WHERE name = '{table}' AND pagetype = 'leaf' LIMIT 1 OFFSET 1"
    offset = int(subprocess.check_output(["sqlite3", damaged, sql]))
    with damaged.open("r+b") as file:
        file.seek(offset)
        file.write(bytes(4096))
    recipe = re.search(r"```sh\n([^`]* \.dump [^`]*)```", (ROOT / "docs/faults.md").read_text())[1]
    subprocess.run(recipe, shell=True, cwd=crawl.folder, check=True)
    crawl.db = crawl.folder / "recovered.db"
    assert 0 < len(crawl.pages()) < len(before)
    crawl(site)
    assert crawl.pages("text") == before
