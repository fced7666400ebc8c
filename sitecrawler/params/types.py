"""Reading one argument's text. Each function raises ValueError with what it expected."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from sitecrawler.params.seeds import Seed, parse_seed
from sitecrawler.units import KB, parse_duration, parse_size
from sitecrawler.urls import origin_of


def whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"\d{1,12}", text) or int(text) < least:
            raise ValueError(f"expected a whole number, {least} or more")
        return int(text)

    return parse


def positive_duration(text: str) -> float:
    if not (seconds := parse_duration(text)):
        raise ValueError("expected a time above zero")
    return seconds


def size_cap(text: str) -> int:
    if (size := parse_size(text)) < KB:
        raise ValueError("expected 1KB or more")
    return size


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError) as error:
        raise ValueError(f"not a regular expression: {error}") from None


def patterns(text: str) -> tuple[re.Pattern[str], ...]:
    return tuple(map(pattern, lines(text)))


def token(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", text):
        raise ValueError("expected a name of letters, digits, - and _")
    return text


def one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("expected a URL or an address on one line")
    return text


def names(text: str) -> frozenset[str]:
    return frozenset(text.replace(",", " ").split())


def checks(text: str) -> frozenset[str]:
    if not names(text) <= {"external", "assets"}:
        raise ValueError("expected external, assets or external,assets")
    return names(text)


def path(text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise ValueError("no such home folder") from None


def source(text: str) -> Path | str:
    if "://" not in text:
        if not os.path.isdir(folder := path(text)):  # noqa: PTH112 (it never raises)
            raise ValueError("expected a folder that exists, or an origin such as http://localhost:4000")
        return folder.absolute()
    server = parse_seed(text)
    if server.authorization:
        raise ValueError("it is stored, so its password belongs in the seed")
    if server.url != origin_of(server.url) + "/":
        raise ValueError(f"expected an origin with no path, such as {origin_of(server.url)}")
    return origin_of(server.url)


def seed_list(text: str) -> tuple[Seed, ...]:
    return tuple(map(parse_seed, text.split()))


def lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split("\n"))))


def selector(css: str) -> str:
    import turbohtml  # the commands that only read do without it

    try:
        turbohtml.parse("").select(css)
    except turbohtml.SelectorSyntaxError as error:
        raise ValueError(f"not a CSS selector: {str(error).rpartition(': ')[2]}") from None
    return css


def selectors(text: str) -> tuple[tuple[str, str], ...]:
    found: dict[str, str] = {}
    for line in lines(text):
        name, equals, css = map(str.strip, line.partition("="))
        if not equals or not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f"{line!r} has no name: expected name=selector, as in price=.price")
        if name in found:
            raise ValueError(f"the name {name!r} is given twice")
        _check_with_parsel(css)
        found[name] = css
    return tuple(found.items())


def _check_with_parsel(css: str) -> None:
    from cssselect import SelectorError
    from parsel import Selector  # lxml loads only for those who ask

    try:
        Selector(text="<p></p>").css(css)
    except (SelectorError, ValueError) as error:
        raise ValueError(f"{css!r} is not a CSS selector: {error}") from None
