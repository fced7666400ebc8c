from pathlib import Path

import pytest
from procrastinate.schema import SchemaManager

from tests.harness import ROOT
from tests.server import page

MIGRATIONS = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
FUNCTIONS = "SELECT proname FROM pg_proc WHERE proname LIKE 'procrastinate%' ORDER BY 1"


def make_old(fleet, before):
    """As a Procrastinate from before that migration would have left it, with no notes of ours."""
    fleet.postgres.rows("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    for path in MIGRATIONS:
        if path.name < before:
            fleet.postgres.rows(path.read_text())
    fleet.postgres.rows((ROOT / "sitecrawler/fleet/schema.sql").read_text() + "DROP TABLE sitecrawler_migrations")


@pytest.mark.parametrize("before", ["03.02", "03.04"])
def test_fleet_refuses_an_older_schema_until_init_has_upgraded_it(serve, fleet, before):
    fresh, site = fleet.postgres.rows(FUNCTIONS), serve({"/": page()})
    make_old(fleet, before)
    arguments = f'{{"seed": "{site.url}", "delay": "0"}}'
    fleet.postgres.rows(f"INSERT INTO sitecrawler_sites VALUES ('{site.host}', '{arguments}', 600)")
    assert "stop the workers, then run `sitecrawler fleet init`" in fleet("worker", status=1)
    assert "1 site" in fleet("init")
    assert fleet.postgres.rows(FUNCTIONS) == fresh
    fleet.worker()
    fleet.wait_for(site, outcome="finished")


def test_fleet_reads_its_notes_of_migrations_and_does_without(fleet):
    fleet.postgres.rows("INSERT INTO sitecrawler_migrations VALUES ('99.00.00_01_future.sql')")
    for command in ("status", "init"):
        assert "pip install --upgrade procrastinate" in fleet(command, status=1)
    fleet.postgres.rows("DELETE FROM sitecrawler_migrations WHERE name > '03.04'")
    assert "older Procrastinate" in fleet("status", status=1)
    assert "03.04.00_01_pre_add_retry_failed_job_procedure.sql with psql" in fleet("init", status=1)  # it was run
    make_old(fleet, "03.04.01")
    fleet("init")
    assert len(fleet.postgres.rows("SELECT * FROM sitecrawler_migrations")) == len(MIGRATIONS)
