"""The families of URLs that have been learnt, as rows."""

import json
from collections.abc import Iterator

from sitecrawler.families.fruitless import Family
from sitecrawler.families.templates import Template
from sitecrawler.store.database import Database


def save(db: Database, site: int, family: Family) -> None:
    db.execute(
        "INSERT OR REPLACE INTO families (site, key, record) VALUES (?, ?, ?)",
        (site, json.dumps(family.template or family.name), json.dumps(vars(family))),
    )


def load(db: Database, site: int) -> Iterator[Family]:
    for record in map(json.loads, db.column("SELECT record FROM families WHERE site = ?", site)):
        template = record["template"] and Template(record["template"][0], tuple(record["template"][1]))
        yield Family(**record | {"template": template})
