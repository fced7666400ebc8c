"""No table is overlooked by `forget` or by pruning."""

from contextlib import closing

import pytest

from sitecrawler.store.database import open_for_writing
from sitecrawler.store.pruning import delete_unreferenced
from sitecrawler.store.rows import COLUMNS
from sitecrawler.store.tables import HISTORY, OF_A_SITE, OF_A_URL, REFERENCES
from tests.server import page

# These hold nothing about any one URL, or are the list of what has been forgotten.
OTHER_TABLES = {"meta", "run_log", "sites", "robots_files", "seedings", "forgotten"}
# `forget` clears the columns of Row. These others say nothing of the page.
COLUMNS_OUTSIDE_ROW = {"first_seen", "state_run", "unlinked_run"}


@pytest.fixture
def crawled(sim):
    sim(sim.site({"/": page("/a"), "/a": page()}))
    return sim


def plant(sim, table, **values):
    """Insert a row with these values, and with a 1 wherever else one is needed."""
    needed = sim.sql('SELECT name FROM pragma_table_info(?) WHERE "notnull" AND dflt_value IS NULL', table)
    values = dict.fromkeys(needed, 1) | values
    sim.sql(
        f"INSERT OR IGNORE INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})", *values.values()
    )


def holders(sim, id):
    owners = OF_A_URL | dict.fromkeys(REFERENCES, "source")
    return {table for table, column in owners.items() if sim.sql(f"SELECT 1 FROM {table} WHERE {column} = ?", id)}


def fill_every_table(sim, id):
    for table, column in OF_A_URL.items():
        plant(sim, table, **{column: id})
    for table in REFERENCES:
        plant(sim, table, source=id, target=1)
    assert holders(sim, id) == {*OF_A_URL, *REFERENCES}


def test_every_table_is_listed_by_what_it_is_about(crawled):
    tables = set(crawled.sql("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"))
    listed = {"resources", *REFERENCES, *OF_A_URL, *HISTORY, *OF_A_SITE}
    assert tables - OTHER_TABLES == listed, "list the new table in store/tables.py"


def test_every_column_of_a_url_is_a_field_of_its_row(crawled):
    assert set(crawled.sql("SELECT name FROM pragma_table_info('resources')")) - COLUMNS_OUTSIDE_ROW == set(COLUMNS)


def test_forget_empties_every_table_of_a_url(crawled):
    id, url = crawled.sql("SELECT id, url FROM resources WHERE url LIKE '%/a'")[0]
    fill_every_table(crawled, id)
    crawled.ask("forget", url)
    assert not holders(crawled, id)


def test_pruning_empties_every_table_of_a_url(crawled):
    plant(crawled, "resources", id=99, url="http://old.test", kind="page", state="gone", depth=1, unlinked_run=1)
    fill_every_table(crawled, 99)
    with closing(open_for_writing(crawled.db)) as db, db.transaction():
        delete_unreferenced(db, up_to_run=1)
    assert not holders(crawled, 99)
    assert not crawled.sql("SELECT 1 FROM resources WHERE id = 99")
