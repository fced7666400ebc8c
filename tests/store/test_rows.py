"""The unit of work."""

from collections import Counter
from contextlib import closing

import pytest

from sitecrawler.params import Params
from sitecrawler.store.database import open_for_writing
from sitecrawler.store.rows import Rows
from sitecrawler.store.runs import RunLog
from tests.server import page


@pytest.fixture
def rows(sim):
    site = sim.site({"/": page("/a"), "/a": page()})
    sim(site)
    with closing(open_for_writing(sim.db)) as db, db.transaction():
        yield Rows(db, RunLog(db, Params.parse({"seed": site.url}), Counter()))


def test_one_id_is_one_row_however_it_is_reached(rows):
    row = rows.get(1)
    assert rows.find(row.url) is row
    assert next(rows.select("SELECT 1")) is row


def test_a_change_is_kept_though_nobody_holds_the_row_and_queries_see_it(rows):
    rows.get(1).etag = "new"
    assert rows.get(1).etag == "new"
    assert rows.value("SELECT id FROM resources WHERE etag = 'new'") == 1


def test_only_a_lasting_change_of_state_moves_its_date(rows):
    row = rows.get(1)
    row.state = "gone"
    row.state = "ok"
    assert rows.value("SELECT state_run FROM resources WHERE id = 1") == 1
    row.state = "gone"
    assert rows.value("SELECT state_run FROM resources WHERE id = 1") == 2


def test_a_snapshot_is_never_saved(rows):
    rows.get(1).snapshot().etag = "new"
    assert rows.value("SELECT etag FROM resources WHERE id = 1") is None
