"""N.sql is a dump of the sample site's database as format N wrote it. Such a file is never edited."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sitecrawler.queries.tables import VIEWS
from sitecrawler.store.migrations import migrations
from tests.server import page


@pytest.mark.parametrize("version", range(1, len(migrations()) + 1))
def test_a_released_format_opens_whole(serve, crawl, version):
    with closing(sqlite3.connect(crawl.db)) as db:
        db.executescript(Path(__file__).with_name(f"{version}.sql").read_text())
    views = [view for view in VIEWS if crawl.sql("SELECT 1 FROM sqlite_master WHERE name = ?", view)]
    columns = {view: ", ".join(crawl.sql("SELECT name FROM pragma_table_info(?)", view)) for view in views}
    before = {view: set(crawl.sql(f"SELECT {columns[view]} FROM {view}")) for view in views}
    crawl(serve({"/": page()}), keep_history="36500d")
    for view in views:
        assert before[view] <= set(crawl.sql(f"SELECT {columns[view]} FROM {view}")), view
    assert crawl.json("search", "緑茶")["total"] == 1
