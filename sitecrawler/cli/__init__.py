"""The `sitecrawler` command. Each of its commands has a file."""

import gc
import io
import os
import sys

import click

from sitecrawler import __version__
from sitecrawler.cli import (
    audit,
    changes,
    crawl,
    export,
    fleet,
    forget,
    health,
    mcp,
    refetch,
    report,
    search,
    serve,
    status,
    why,
)
from sitecrawler.cli.output import note
from sitecrawler.exceptions import CrawlError

_COMMANDS = [
    crawl.crawl,
    status.status,
    health.health,
    why.why,
    changes.changes,
    search.search,
    serve.serve,
    mcp.mcp,
    audit.audit,
    export.export,
    report.report,
    refetch.refetch,
    forget.forget,
    fleet.fleet,
]


@click.group(commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="sitecrawler %(version)s")
def group() -> None:
    """Crawl a site politely into one SQLite file, and ask that file questions."""


def main() -> None:
    gc.set_threshold(100_000)  # an audit makes millions of small objects, and next to no cycles
    if isinstance(sys.stdout, io.TextIOWrapper):
        is_bare = sys.stdout.encoding.lower() in ("ascii", "ansi_x3.4-1968")  # as under cron
        sys.stdout.reconfigure(encoding="utf-8" if is_bare else None, errors="backslashreplace")
    try:
        try:
            sys.exit(group.main(prog_name="sitecrawler", standalone_mode=False))
        finally:
            sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        _fail(" ".join(error.format_message().split()), error.exit_code)
    except CrawlError as error:
        _fail(str(error), error.exit_status)
    except click.Abort:
        sys.exit(130)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python's last flush would fail again, with a traceback
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        _fail(
            f"can't {f'use {error.filename}' if error.filename else 'write the standard output'}: {error.strerror}", 1
        )


def _fail(message: str, status: int) -> None:
    note(message)
    sys.exit(status)
