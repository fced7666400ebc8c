"""The spider's arguments as command-line options."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from sitecrawler.params import ARGUMENTS

F = TypeVar("F", bound=Callable[..., Any])


def crawl_options(*left_out: str) -> Callable[[F], F]:
    """Each arrives as the text that was typed, or as None. The spider's own parser judges it."""

    def decorate(command: F) -> F:
        for name, argument in reversed(ARGUMENTS.items()):
            if name != "seed" and name not in left_out:
                help = argument.help + (f" [default: {argument.default}]" if argument.default else "")
                command = click.option("--" + name.replace("_", "-"), metavar=argument.metavar, help=help)(command)
        return command

    return decorate


def given_arguments(urls: tuple[str, ...], options: dict[str, str | None]) -> dict[str, str]:
    seed = " ".join(url.strip().replace(" ", "%20") for url in urls) or None
    return {name: value for name, value in {"seed": seed, **options}.items() if value is not None}
