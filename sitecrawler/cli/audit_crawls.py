"""The crawls that `audit` makes: of a site that is given by its URL, and for the addresses of `--against`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import click

from sitecrawler.audit.against import Fate, fates_in
from sitecrawler.audit.coverage import site_origins
from sitecrawler.exceptions import CrawlError
from sitecrawler.launch import run_scrapy_apart
from sitecrawler.params import Params
from sitecrawler.refetch import prepare, write_seeds
from sitecrawler.store.database import Database
from sitecrawler.store.readers import open_for_reading

_EVERY_URL = "."


@dataclass
class Crawls:
    scratch: Path
    given: Mapping[str, str]  # the crawl's arguments, as typed
    flags: list[str]  # Scrapy's

    def site(self) -> tuple[Path, bool]:
        """Crawl the site. Return its database, and whether the crawl went well."""
        params = Params.parse(self.given)  # a mistake shows before Scrapy has to load
        defaults = {"db": str(self.scratch / "site.db"), "check": "assets", "refresh": "all"}
        if params.source:
            defaults["sitewide"] = "believe"  # a build has no outages
        if isinstance(params.source, Path):
            defaults["allow_trap"] = _EVERY_URL  # a folder has an end, and a sample would miss dead links
        path = params.db or Path(defaults["db"])
        if (last_run := _last_run(path)) is None:  # an older file has its own rule
            defaults["trailing_slash"] = "keep"  # /a may be dead where /a/ works
        arguments = {**defaults, **self.given}
        stays = [] if "external" in params.check else ["--set=SITECRAWLER_ON_SITE=1"]
        is_sound = self._run(arguments, stays)
        if _last_run(path) == last_run:  # it did not begin, and has said why
            raise click.exceptions.Exit(1)
        return path, is_sound

    def fates(self, db: Database, addresses: list[str]) -> dict[str, Fate]:
        """Ask for these as the site was crawled, but into a file of their own: they are no part of the site."""
        (listing := self.scratch / "addresses.txt").write_text("\n".join(addresses), "utf-8")
        arguments = self.given if "seed" in self.given else self._as_crawled(db, addresses)
        only_these = {"max_depth": "0", "sitemaps": "off", "check": "", "allow_trap": _EVERY_URL}
        path = self.scratch / "addresses.db"
        arguments = {**arguments, **only_these, "trailing_slash": "keep", "db": str(path)}
        arguments.pop("warc", None)
        flags = [f"--set=SITECRAWLER_ADDRESSES={listing}", "--set=SITECRAWLER_ON_SITE=1", "--loglevel=ERROR"]
        if not self._run(arguments, flags):
            raise CrawlError("could not ask for the addresses of --against")
        with open_for_reading(path) as answers:
            return fates_in(answers, addresses, exactly=False)

    def _as_crawled(self, db: Database, addresses: list[str]) -> dict[str, str]:
        header = self.given.get("header", "")
        origins = [one for one in site_origins(db).values() if any(url.startswith(one + "/") for url in addresses)]
        recipes = prepare(db, origins, Params.parse({"seed": origins[0], "header": header}).headers).recipes
        wide = ("max_depth", "allow_trap")  # or a site's own would win over ours
        plain = (one._replace(own={name: one.own[name] for name in one.own if name not in wide}) for one in recipes)
        write_seeds(plain, seeds := self.scratch / "seeds.csv")
        return {**recipes[0].run, "seeds": str(seeds), "header": header}

    def _run(self, arguments: Mapping[str, str], flags: Iterable[str]) -> bool:
        status = run_scrapy_apart(arguments, ["--set=STATS_DUMP=0", *self.flags, *flags])
        if status < 0:
            raise CrawlError(f"the crawl was killed by signal {-status}")
        if status > 1:
            raise click.exceptions.Exit(status)
        return status == 0


def _last_run(path: Path) -> int | None:
    if not path.is_file() or not path.stat().st_size:
        return None
    with open_for_reading(path) as db:
        run: int | None = db.value("SELECT max(id) FROM run_log")
        return run
