"""The options that commands share, among them the spider's arguments."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from sitecrawler.params import ARGUMENTS

F = TypeVar("F", bound=Callable[..., Any])
database_argument = click.argument("path", metavar="DB", type=click.Path(path_type=Path))
databases_argument = click.argument(
    "paths", metavar="DB...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False)
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
synonyms_option = click.option(
    "--synonyms", metavar="FILE", type=click.Path(path_type=Path), help="Groups of words that find each other."
)
private_option = click.option(
    "--private", is_flag=True, help="Also show the sites that were crawled with a password or a header."
)
settings_option = click.option("-s", "--set", "settings", metavar="NAME=VALUE", multiple=True, help="A Scrapy setting.")


def crawl_options(*left_out: str) -> Callable[[F], F]:
    """Add an option for each of the spider's arguments. Its value stays text, for the spider's parser to judge."""

    def decorate(command: F) -> F:
        for name, argument in reversed(ARGUMENTS.items()):
            if name != "seed" and name not in left_out:
                help = argument.help + (f" [default: {argument.default}]" if argument.default else "")
                help += " May be repeated." if argument.is_repeated else ""
                flag = "--" + name.replace("_", "-")
                option = click.option(flag, metavar=argument.metavar, help=help, multiple=argument.is_repeated)
                command = option(command)
        return command

    return decorate


def given_arguments(urls: tuple[str, ...], options: Mapping[str, str | tuple[str, ...] | None]) -> dict[str, str]:
    seed = " ".join(url.strip().replace(" ", "%20") for url in urls) or None
    given = {name: value for name, value in {"seed": seed, **options}.items() if value is not None and value != ()}
    return {name: "\n".join(value) if isinstance(value, tuple) else value for name, value in given.items()}
