"""The crawl's arguments. The spider, the command line and the fleet all read this one definition."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from sitecrawler.exceptions import BadArgument
from sitecrawler.params import types
from sitecrawler.params.headers import parse_headers
from sitecrawler.params.seeds import Seed, read_seeds
from sitecrawler.policy.scope import folder_of, is_subdomain
from sitecrawler.policy.source import Source
from sitecrawler.units import parse_duration
from sitecrawler.urls import host_of, without_passwords

#: A seeds table may give these for one site.
SITE_ARGUMENTS = (
    *("scope", "include", "exclude", "allow_trap", "max_depth", "max_pages", "delay"),
    *("render", "extract", "content", "furniture", "ignore"),
)
# A later visit must not repeat these. Some hold secrets.
_FOR_ONE_RUN = ("seed", "seeds", "db", "header", "max_pages", "max_time", "refresh", "sitewide")


class Argument(NamedTuple):
    parse: Callable[[str], Any]
    default: str | None
    metavar: str
    help: str
    is_repeated: bool = False  # one value on each line
    is_secret: bool = False  # an error must not quote it


def _argument(parse: Callable[[str], Any], default: str | None, metavar: str, help: str, **more: bool) -> Any:
    argument = Argument(parse, default, metavar, help, **more)
    return field(metadata={"argument": argument}, repr=not argument.is_secret)


def _choice(choices: str, help: str) -> Any:
    """Define an argument that takes one of these words. The first is the default."""

    def parse(text: str) -> str:
        if text.lower() not in choices.split("|"):
            raise ValueError("expected " + " or ".join(choices.split("|")))
        return text.lower()

    return _argument(parse, choices.partition("|")[0], choices, help)


@dataclass(frozen=True)
class Params:
    seed: tuple[Seed, ...] | None = _argument(
        types.seed_list, None, "URL", "Where to start; several go space-separated.", is_secret=True
    )
    seeds: Path | None = _argument(types.path, None, "FILE", "A list or CSV file of seeds.")
    db: Path | None = _argument(types.path, None, "PATH", "The database. [default: HOST.db]")
    source: Path | str | None = _argument(
        types.source, None, "DIR|ORIGIN", "A build folder or a preview server that answers in place of the site."
    )
    contact: str | None = _argument(types.one_line, None, "TEXT", "Your URL or address, for the User-Agent.")
    agent: str = _argument(types.token, "sitecrawler", "NAME", "The crawler's name; robots rules go by it.")
    delay: float = _argument(parse_duration, "1", "SECONDS", "Least time between two requests to a host.")
    concurrency: int = _argument(types.whole_number(1), "1", "N", "Most requests in flight per host.")
    per_address: int = _argument(
        types.whole_number(1), "4", "N", "The sites on one IP address share this many times one site's rate."
    )
    max_pages: int | None = _argument(types.whole_number(1), None, "N", "This run's budget of page requests.")
    max_time: float | None = _argument(types.positive_duration, None, "TIME", "This run's budget of time.")
    max_wait: float = _argument(parse_duration, "5m", "TIME", "End the run if all work is further off.")
    max_depth: int | None = _argument(types.whole_number(0), None, "N", "Most links from a seed.")
    scope: str = _choice("host|path", "With path, stay inside the seeds' folders.")
    include: re.Pattern[str] | None = _argument(types.pattern, None, "REGEX", "Fetch only URLs that match.")
    exclude: re.Pattern[str] | None = _argument(types.pattern, None, "REGEX", "Skip URLs that match.")
    allow_trap: re.Pattern[str] | None = _argument(
        types.pattern, None, "REGEX", "URLs that match are never taken for a trap or a fruitless family."
    )
    out_of_scope: str = _choice("remove|keep", "What becomes of stored pages that the rules now leave out.")
    max_bytes: int = _argument(types.size_cap, "2MB", "SIZE", "Cut each answer here.")
    max_pdf_bytes: int = _argument(types.size_cap, "64MB", "SIZE", "Cut each PDF, office or CSV file here.")
    robots: str = _choice("obey|ignore", "Ignore robots.txt only on a site that you own.")
    directives: str = _choice("obey|ignore", "Ignore nofollow, noindex and noarchive only on a site that you own.")
    sitewide: str = _choice("doubt|believe", "With believe, accept a change that hits the whole site at once.")
    subdomains: str = _choice("record|reseed", "With reseed, crawl subdomains as sites of their own.")
    sitemaps: str = _choice("on|off", "Whether to read sitemaps and feeds.")
    trailing_slash: str = _choice("strip|keep", "Keep it where /a and /a/ differ. Stored with the database.")
    drop_params: frozenset[str] = _argument(
        types.names, "", "NAMES", "More query parameters to ignore. Stored with the database."
    )
    refresh: str = _choice("due|all", "With all, revisit every known page now.")
    revisit_min: float = _argument(types.positive_duration, "1h", "TIME", "Shortest revisit interval.")
    revisit_max: float = _argument(types.positive_duration, "30d", "TIME", "Longest revisit interval.")
    keep_history: float = _argument(types.positive_duration, "90d", "TIME", "How long fetches and changes are kept.")
    check: frozenset[str] = _argument(types.checks, "", "external,assets", "Also check outside links or assets.")
    warc: Path | None = _argument(types.path, None, "DIR", "Keep responses as WARC files in this folder.")
    render: str = _choice("off|auto|always", "Run scripts in Chromium; auto does so for empty shells.")
    header: tuple[str, ...] = _argument(
        types.lines, "", "'NAME: VALUE'|@FILE", "A header for the seeds' hosts alone.", is_repeated=True, is_secret=True
    )
    extract: tuple[tuple[str, str], ...] = _argument(
        types.selectors, "", "NAME=SELECTOR", "Store a CSS selector's first match in pages.fields.", is_repeated=True
    )
    content: str | None = _argument(types.selector, None, "SELECTOR", "Its matches are a page's main content.")
    furniture: str | None = _argument(types.selector, None, "SELECTOR", "Its matches are never main content.")
    ignore: tuple[re.Pattern[str], ...] = _argument(
        types.patterns, "", "REGEX", "What it matches is stored, but is no change.", is_repeated=True
    )
    given: Mapping[str, str] = field(default_factory=dict, repr=False)  # as typed
    least_delay: float = 0.0  # DOWNLOAD_DELAY, which no site's own delay undercuts

    @classmethod
    def parse(cls, raw: Mapping[str, object], least_delay: float = 0.0) -> Self:
        check_names(raw)
        given = {name: str(value).strip() for name, value in raw.items() if value is not None}
        values = {name: parse_argument(name, given.get(name)) for name in ARGUMENTS}
        if values["source"]:
            implied = {"delay": least_delay, "directives": "ignore"}
            values |= {name: value for name, value in implied.items() if name not in given}
        # One bound that is given moves the other's default out of its way.
        if "revisit_min" not in given:
            values["revisit_min"] = min(values["revisit_min"], values["revisit_max"])
        elif "revisit_max" not in given:
            values["revisit_max"] = max(values["revisit_min"], values["revisit_max"])
        elif values["revisit_min"] > values["revisit_max"]:
            raise BadArgument(f"revisit_min={given['revisit_min']!r} is above revisit_max={given['revisit_max']!r}")
        params = cls(**values, given=given, least_delay=least_delay)
        if not params.all_seeds:
            raise BadArgument("no seed: give one, as in seed=https://example.com, or a file, as in seeds=sites.txt")
        params.headers, params.sites, params.stand_in  # noqa: B018 (a bad one must show now)
        return params

    @cached_property
    def all_seeds(self) -> tuple[Seed, ...]:
        try:
            return (*(self.seed or ()), *(read_seeds(self.seeds) if self.seeds else ()))
        except ValueError as error:
            raise BadArgument(f"bad seeds file {str(self.seeds)!r}: {error}") from None

    @cached_property
    def sites(self) -> dict[str, "SiteParams"]:
        """Each site's own arguments, by its seed's host."""
        seeds: dict[str, list[Seed]] = {}
        for seed in self.all_seeds:
            seeds.setdefault(host_of(seed.url), []).append(seed)
        return {host: self._site(its_seeds) for host, its_seeds in seeds.items()}

    def _site(self, seeds: list[Seed]) -> "SiteParams":
        try:
            own = arguments_of_site(seeds)
        except ValueError as error:
            raise BadArgument(f"bad seeds file {str(self.seeds)!r}: {error}") from None
        values = {name: parse_argument(name, text) for name, text in own.items()}
        if "delay" in values:
            values["delay"] = max(values["delay"], self.least_delay)
        return SiteParams(replace(self, **values) if own else self, own, tuple(seed.url for seed in seeds))

    @cached_property
    def stand_in(self) -> Source | None:
        try:
            if self.source and self.subdomains == "reseed":
                raise ValueError("it answers for one site, so it can't go with subdomains=reseed")
            return Source(self.source, tuple(seed.url for seed in self.all_seeds)) if self.source else None
        except ValueError as error:
            raise BadArgument(f"bad source: {error}") from None

    def seed_host_of(self, host: str) -> str | None:
        """Find the seed that a host is crawled under: itself, its www twin, or under `reseed` a parent domain."""
        for name in (host, host.removeprefix("www."), "www." + host):
            if name in self.sites:
                return name
        parents = self.sites if self.subdomains == "reseed" else ()
        return next((parent for parent in parents if is_subdomain(host, parent)), None)

    def of_site(self, seed_host: str | None) -> "Params":
        """Return the run's arguments, with that site's own in their place."""
        site = self.sites.get(seed_host or "")
        return site.params if site else self

    @cached_property
    def lasting_arguments(self) -> dict[str, str]:
        """The arguments that `refetch` repeats, as typed. None of them holds a secret."""
        folders = {"warc": str(self.warc.absolute())} if self.warc else {}
        folders |= {"source": str(self.source)} if self.source else {}
        return {name: text for name, text in self.given.items() if name not in _FOR_ONE_RUN} | folders

    @cached_property
    def headers(self) -> dict[str, str]:
        try:
            return parse_headers(self.header)
        except ValueError as error:
            raise BadArgument(f"bad header: {error}") from None

    @cached_property
    def stored_arguments(self) -> dict[str, Any]:
        """The arguments that admit and schedule URLs, which `why` needs later. None of them holds a secret."""
        patterns = {name: getattr(self, name) for name in ("include", "exclude", "allow_trap")}
        plain = (
            "agent",
            "robots",
            "directives",
            "sitemaps",
            "max_depth",
            "out_of_scope",
            "max_bytes",
            "revisit_min",
            "revisit_max",
        )
        return {
            **{name: pattern and pattern.pattern for name, pattern in patterns.items()},
            **{name: getattr(self, name) for name in plain},
            "check": sorted(self.check),
        }

    def database_path(self, data_dir: Path) -> Path:
        if self.db:
            return self.db.absolute()
        stem = self.seeds.stem if self.seeds and not self.seed else file_stem(host_of(self.all_seeds[0].url))
        return (data_dir / f"{stem}.db").absolute()


class SiteParams(NamedTuple):
    params: Params  # the run's, with the site's own in their place
    own: dict[str, str]  # as typed in the seeds table
    seeds: tuple[str, ...]

    @property
    def folders(self) -> list[str]:
        return sorted(set(map(folder_of, self.seeds)))

    @property
    def rules(self) -> dict[str, Any]:
        """The arguments by which this site's URLs are judged, in their stored form."""
        return self.params.stored_arguments | ({"folders": self.folders} if self.params.scope == "path" else {})


ARGUMENTS: dict[str, Argument] = {f.name: f.metadata["argument"] for f in fields(Params) if f.metadata}


def check_names(names: Iterable[str], others: Iterable[str] = ()) -> None:
    known = [*ARGUMENTS, *others]
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise BadArgument(f"unknown argument {without_passwords(name)!r}{hint}")


def arguments_of_site(seeds: Iterable[Seed]) -> dict[str, str]:
    """Merge the arguments of one host's rows. Raises ValueError, naming the line."""
    stated: dict[str, tuple[str, int]] = {}
    for seed in seeds:
        for name, text in _arguments_in_row(seed).items():
            earlier, line = stated.setdefault(name, (text, seed.line))
            if parse_argument(name, earlier) != parse_argument(name, text):
                raise ValueError(
                    f"line {seed.line}: {name}={text!r} disagrees with {name}={earlier!r} on line {line},"
                    f" and {host_of(seed.url)} can have only one"
                )
    return {name: text for name, (text, _) in stated.items()}


def _arguments_in_row(seed: Seed) -> dict[str, str]:
    found: dict[str, str] = {}
    try:
        for name, text in seed.arguments:
            check_names([name])
            if name not in SITE_ARGUMENTS:
                raise BadArgument(f"{name} holds for a whole run; a site can have {', '.join(SITE_ARGUMENTS)}")
            if name in found and not ARGUMENTS[name].is_repeated:
                raise BadArgument(f"{name} is given twice")
            found[name] = f"{found[name]}\n{text}" if name in found else text.strip()
            parse_argument(name, found[name])
    except BadArgument as error:
        raise ValueError(f"line {seed.line}: {error}") from None
    return found


def file_stem(host: str) -> str:
    return host.replace(":", "_")


def parse_argument(name: str, text: str | None) -> Any:
    argument = ARGUMENTS[name]
    text = argument.default if text is None else text
    if text is None:
        return None
    try:
        if not text and argument.default != "":
            raise ValueError("it is empty")
        return argument.parse(text)
    except ValueError as error:
        quoted = "" if text and (argument.is_secret or argument.is_repeated) else f"={without_passwords(text)!r}"
        raise BadArgument(f"bad {name}{quoted}: {error}") from None
