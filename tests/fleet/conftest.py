import pytest

from tests.fleet.cluster import Fleet, Postgres, find_postgres


@pytest.fixture
def fleet(crawl, needs):
    postgres = Postgres(needs(find_postgres(), "no PostgreSQL server: on Debian, apt install postgresql"))
    try:
        fleet = Fleet(crawl, postgres)
        fleet("init")
        yield fleet
        print(fleet.log)
    finally:
        crawl.close()
        postgres.close()
