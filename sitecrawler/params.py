"""The crawl's arguments. The spider, the command line and the fleet all read this one definition."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from sitecrawler.exceptions import BadArgument
from sitecrawler.extract.selectors import check_selector
from sitecrawler.headers import parse_headers
from sitecrawler.policy.revisits import RevisitPolicy
from sitecrawler.policy.units import KB, parse_duration, parse_size
from sitecrawler.policy.urls import host_of, without_passwords
from sitecrawler.seeds import Seed, parse_seed, read_seeds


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
    """The first choice is the default."""

    def parse(text: str) -> str:
        if text.lower() not in choices.split("|"):
            raise ValueError("expected " + " or ".join(choices.split("|")))
        return text.lower()

    return _argument(parse, choices.partition("|")[0], choices, help)


def _whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"\d{1,12}", text) or int(text) < least:
            raise ValueError(f"expected a whole number, {least} or more")
        return int(text)

    return parse


def positive_duration(text: str) -> float:
    if not (seconds := parse_duration(text)):
        raise ValueError("expected a time above zero")
    return seconds


def _cap(text: str) -> int:
    if (size := parse_size(text)) < KB:
        raise ValueError("expected 1KB or more")
    return size


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError) as error:
        raise ValueError(f"not a regular expression: {error}") from None


def _token(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", text):
        raise ValueError("expected a name of letters, digits, - and _")
    return text


def _contact(text: str) -> str:
    if not text.isprintable():
        raise ValueError("expected a URL or an address on one line")
    return text


def _names(text: str) -> frozenset[str]:
    return frozenset(text.replace(",", " ").split())


def _checks(text: str) -> frozenset[str]:
    if not _names(text) <= {"external", "assets"}:
        raise ValueError("expected external, assets or external,assets")
    return _names(text)


def _path(text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise ValueError("no such home folder") from None


def _seeds(text: str) -> tuple[Seed, ...]:
    return tuple(map(parse_seed, text.split()))


def _lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split("\n"))))


def _selectors(text: str) -> tuple[tuple[str, str], ...]:
    selectors: dict[str, str] = {}
    for line in _lines(text):
        name, equals, css = map(str.strip, line.partition("="))
        if not equals or not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f"{line!r} has no name: expected name=selector, as in price=.price")
        if name in selectors:
            raise ValueError(f"the name {name!r} is given twice")
        try:
            check_selector(css)
        except ValueError as error:
            raise ValueError(f"{css!r} is not a CSS selector: {error}") from None
        selectors[name] = css
    return tuple(selectors.items())


@dataclass(frozen=True)
class Params:
    seed: tuple[Seed, ...] | None = _argument(
        _seeds, None, "URL", "Where to start; several go space-separated.", is_secret=True
    )
    seeds: Path | None = _argument(_path, None, "FILE", "A list or CSV file of seeds.")
    db: Path | None = _argument(_path, None, "PATH", "The database. [default: HOST.db]")
    contact: str | None = _argument(_contact, None, "TEXT", "Your URL or address, for the User-Agent.")
    agent: str = _argument(_token, "sitecrawler", "NAME", "The crawler's name; robots rules go by it.")
    delay: float = _argument(parse_duration, "1", "SECONDS", "Least time between two requests to a host.")
    concurrency: int = _argument(_whole(1), "1", "N", "Most requests in flight per host.")
    max_pages: int | None = _argument(_whole(1), None, "N", "This run's budget of page requests.")
    max_time: float | None = _argument(positive_duration, None, "TIME", "This run's budget of time.")
    max_wait: float = _argument(parse_duration, "5m", "TIME", "End the run if all work is further off.")
    max_depth: int | None = _argument(_whole(0), None, "N", "Most links from a seed.")
    include: re.Pattern[str] | None = _argument(_pattern, None, "REGEX", "Fetch only URLs that match.")
    exclude: re.Pattern[str] | None = _argument(_pattern, None, "REGEX", "Skip URLs that match.")
    allow_trap: re.Pattern[str] | None = _argument(
        _pattern, None, "REGEX", "URLs that match are never taken for a trap or a fruitless family."
    )
    out_of_scope: str = _choice("keep|remove", "What becomes of stored pages that the rules now leave out.")
    max_bytes: int = _argument(_cap, "2MB", "SIZE", "Cut each answer here.")
    max_pdf_bytes: int = _argument(_cap, "64MB", "SIZE", "Cut each PDF or office file here.")
    robots: str = _choice("obey|ignore", "Ignore robots.txt only on a site that you own.")
    directives: str = _choice("obey|ignore", "Ignore nofollow, noindex and noarchive only on a site that you own.")
    sitewide: str = _choice("doubt|believe", "With believe, accept a change that hits the whole site at once.")
    subdomains: str = _choice("record|reseed", "With reseed, crawl subdomains as sites of their own.")
    sitemaps: str = _choice("on|off", "Whether to read sitemaps and feeds.")
    trailing_slash: str = _choice("strip|keep", "Keep it where /a and /a/ differ. Stored with the database.")
    drop_params: frozenset[str] = _argument(
        _names, "", "NAMES", "More query parameters to ignore. Stored with the database."
    )
    refresh: str = _choice("due|all", "With all, revisit every known page now.")
    revisit_min: float = _argument(positive_duration, "1h", "TIME", "Shortest revisit interval.")
    revisit_max: float = _argument(positive_duration, "30d", "TIME", "Longest revisit interval.")
    keep_history: float = _argument(positive_duration, "90d", "TIME", "How long fetches and changes are kept.")
    check: frozenset[str] = _argument(_checks, "", "external,assets", "Also check outside links or assets.")
    warc: Path | None = _argument(_path, None, "DIR", "Keep responses as WARC files in this folder.")
    render: str = _choice("off|auto|always", "Run scripts in Chromium; auto does so for empty shells.")
    header: tuple[str, ...] = _argument(
        _lines, "", "'NAME: VALUE'|@FILE", "A header for the seeds' hosts alone.", is_repeated=True, is_secret=True
    )
    extract: tuple[tuple[str, str], ...] = _argument(
        _selectors, "", "NAME=SELECTOR", "Store a CSS selector's first match in pages.fields.", is_repeated=True
    )
    given: frozenset[str] = frozenset()

    @classmethod
    def parse(cls, raw: Mapping[str, object]) -> Self:
        check_names(raw)
        given = {name: str(value).strip() for name, value in raw.items() if value is not None}
        values = {name: parse_argument(name, given.get(name)) for name in ARGUMENTS}
        # One bound that is given moves the other's default out of its way.
        if "revisit_min" not in given:
            values["revisit_min"] = min(values["revisit_min"], values["revisit_max"])
        elif "revisit_max" not in given:
            values["revisit_max"] = max(values["revisit_min"], values["revisit_max"])
        elif values["revisit_min"] > values["revisit_max"]:
            raise BadArgument(f"revisit_min={given['revisit_min']!r} is above revisit_max={given['revisit_max']!r}")
        params = cls(**values, given=frozenset(given))
        if not params.all_seeds:
            raise BadArgument("no seed: give one, as in seed=https://example.com, or a file, as in seeds=sites.txt")
        params.headers  # noqa: B018 (a bad one must show now)
        return params

    @cached_property
    def all_seeds(self) -> tuple[Seed, ...]:
        try:
            return (*(self.seed or ()), *(read_seeds(self.seeds) if self.seeds else ()))
        except ValueError as error:
            raise BadArgument(f"bad seeds file {str(self.seeds)!r}: {error}") from None

    @cached_property
    def headers(self) -> dict[str, str]:
        try:
            return parse_headers(self.header)
        except ValueError as error:
            raise BadArgument(f"bad header: {error}") from None

    @cached_property
    def stored_arguments(self) -> dict[str, Any]:
        """Those that admit and schedule URLs, which `why` needs later. None of them holds a secret."""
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

    @property
    def revisits(self) -> RevisitPolicy:
        return RevisitPolicy(self.revisit_min, self.revisit_max)

    def database_path(self, data_dir: Path) -> Path:
        if self.db:
            return self.db.absolute()
        stem = self.seeds.stem if self.seeds and not self.seed else file_stem(host_of(self.all_seeds[0].url))
        return (data_dir / f"{stem}.db").absolute()


ARGUMENTS: dict[str, Argument] = {f.name: f.metadata["argument"] for f in fields(Params) if f.metadata}


def check_names(names: Iterable[str], others: Iterable[str] = ()) -> None:
    known = [*ARGUMENTS, *others]
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise BadArgument(f"unknown argument {without_passwords(name)!r}{hint}")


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
        quoted = "" if text and (argument.is_secret or argument.is_repeated) else f"={text!r}"
        raise BadArgument(f"bad {name}{quoted}: {error}") from None
