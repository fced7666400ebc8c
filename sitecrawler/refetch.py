"""Visiting a few URLs now, as their sites were last crawled."""

import csv
import json
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sitecrawler.exceptions import BadArgument
from sitecrawler.params.recipes import Recipe
from sitecrawler.queries.why import Why, address_of, why
from sitecrawler.store.database import Database
from sitecrawler.urls import Address


class Refetch(NamedTuple):
    addresses: list[Address]
    recipes: list[Recipe]  # they agree on the run's arguments
    last_run: int


class Answer(NamedTuple):
    url: str
    text: str
    is_answered: bool


def prepare(db: Database, spellings: Sequence[str], header_names: Iterable[str]) -> Refetch:
    addresses = list(dict.fromkeys(address_of(db, spelling.strip().replace(" ", "%20")) for spelling in spellings))
    recipes = {host: _recipe(db, host) for host in dict.fromkeys(address.host for address in addresses)}
    first, given = next(iter(recipes)), {name.lower() for name in header_names}
    for host, recipe in recipes.items():
        if (recipe.run, recipe.header_names) != (recipes[first].run, recipes[first].header_names):
            raise BadArgument(f"{first} and {host} were crawled with different arguments; refetch them apart")
        if missing := [name for name in recipe.header_names if name.lower() not in given]:
            raise BadArgument(f"{host} was crawled with {' and '.join(missing)}, which is never stored: add --header")
    return Refetch(addresses, list(recipes.values()), db.value("SELECT max(id) FROM run_log"))


def _recipe(db: Database, host: str) -> Recipe:
    sql = "SELECT recipe, reading FROM sites LEFT JOIN seedings ON site = id WHERE host = ? AND crawled_run IS NOT NULL"
    if (found := db.execute(sql, (host,)).fetchone()) is None:
        raise BadArgument(f"{host} has never been crawled into {db.path}")
    if found[0] is None:
        raise BadArgument(f"an earlier release did not keep the arguments for {host}; crawl it once first")
    if json.loads(found[1])["components"]:
        raise BadArgument(
            f"{host} was crawled with a spider or a pipeline of yours; run that with -s SITECRAWLER_REFETCH=URL"
        )
    return Recipe(**json.loads(found[0]))


def write_seeds(recipes: Iterable[Recipe], path: Path) -> None:
    """Write the sites as a seeds file, without their own max_pages, which is for their ordinary runs."""
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, quoting=csv.QUOTE_ALL)
        table.writerow(["url", "arguments"])
        for recipe in recipes:
            own = ((name, text) for name, text in recipe.own.items() if name != "max_pages")
            words = shlex.join(f"{name}={line}" for name, text in own for line in text.split("\n"))
            table.writerows((seed, words) for seed in recipe.seeds)


def answers(db: Database, refetch: Refetch) -> Iterator[Answer]:
    for address in refetch.addresses:
        found = why(db, address.fetch_url)
        fetches = [fetch for fetch in found.fetches if fetch.run > refetch.last_run]
        if not fetches:
            yield Answer(address.url, f"not fetched: {_obstacle(db, address, found)}", False)
        elif found.reason == "doubted":
            yield Answer(address.url, f"not believed yet: {found.rule}", False)
        elif found.state not in ("ok", "gone", "redirect") or fetches[0].error:
            yield Answer(address.url, f"failed: {fetches[0].error or found.explanation}" + _status(found), False)
        else:
            yield Answer(address.url, _change(db, found, refetch.last_run) + _status(found), True)


def _status(found: Why) -> str:
    status = found.fetches[0].status
    return f" (HTTP {status})" if status else ""


def _change(db: Database, found: Why, last_run: int) -> str:
    if found.redirect_to:
        return f"redirects to {found.redirect_to}, which is left to the next crawl"
    sql = "SELECT change || coalesce(': ' || what, '') FROM changes WHERE run > ? AND url = ?"
    return str(db.value(sql, last_run, found.url) or ("unchanged" if found.in_pages else "no page to store"))


def _obstacle(db: Database, address: Address, found: Why) -> str:
    if found.state in ("skipped", "blocked"):
        return str(found.rule or found.explanation)
    sql = "SELECT coalesce(trouble, 'the host must rest (' || pause_reason || ')') FROM sites WHERE host = ?"
    return f"{db.value(sql, address.host) or 'the run ended first'}; the next crawl takes it first"
