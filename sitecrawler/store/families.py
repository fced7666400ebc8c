"""The families of URLs that have been learnt, as rows."""

import json
from collections.abc import Iterator

from sitecrawler.store.database import Database
from sitecrawler.traps.known import known_view
from sitecrawler.traps.templates import Template, template_of
from sitecrawler.traps.yields import Family


def save(db: Database, site: int, family: Family) -> None:
    db.execute(
        "INSERT OR REPLACE INTO families (site, key, record) VALUES (?, ?, ?)",
        (site, json.dumps(family.template or family.name), json.dumps(vars(family))),
    )


def load(db: Database, site: int) -> Iterator[Family]:
    for record in map(json.loads, db.column("SELECT record FROM families WHERE site = ?", site)):
        template = record["template"] and Template(record["template"][0], tuple(record["template"][1]))
        yield Family(**record | {"template": template})


def covers(family: Family, url: str) -> bool:
    return family.template.covers(template_of(url)) if family.template else known_view(url) == family.name


def glob_of(family: Family) -> str:
    return family.template.glob if family.template else "*[?]*"
