"""Printing for people and for programs, and writing files whole."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from sitecrawler.escaping import terminal_safe, to_json
from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.store.rights import make_no_more_open


def say(text: str = "", color: str | None = None, bold: bool | None = None) -> None:
    click.echo(click.style(terminal_safe(text), fg=color, bold=bold))


def say_json(value: object) -> None:
    click.echo(to_json(value).encode())


def say_facts(facts: Iterable[tuple[str, str | None]]) -> None:
    for label, text in facts:
        if text:
            click.echo(click.style(f"{label:<12}", bold=True) + terminal_safe(text))


def note(text: str) -> None:
    click.echo(f"sitecrawler: {terminal_safe(text)}", err=True)


@contextmanager
def written_whole(path: Path, database: Path) -> Iterator[TextIO]:
    """Open a draft that replaces the file at the end, so that a failure leaves what was there before."""
    real = path.resolve()
    if str(real) in (f"{database.resolve()}{suffix}" for suffix in ("", "-wal", "-shm")):
        raise BadArgument(f"{path} is the database itself")
    is_device = path.exists() and not path.is_file()
    draft = path if is_device else real.with_name(f".{real.name}.{os.getpid()}.tmp")
    try:
        if not is_device:
            make_no_more_open(draft, [database])
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        if not is_device:
            draft.replace(real)
    except OSError as error:
        raise CrawlError(f"can't write {path}: {error.strerror}") from None
    finally:
        if not is_device and draft.exists():
            draft.unlink()
