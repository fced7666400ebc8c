import sys
import time
from pathlib import Path

import click

from sitecrawler.cli.options import database_argument, json_option
from sitecrawler.cli.output import note, say, say_json, written_whole
from sitecrawler.exceptions import BadArgument
from sitecrawler.store.readers import open_for_reading


@click.command()
@database_argument
@click.option("-o", "--output", metavar="FILE", default="report.html", show_default=True, help="- is stdout.")
@json_option
def report(path: Path, output: str, as_json: bool) -> None:
    """The audit and the changes as one self-contained HTML page."""
    from sitecrawler.report.page import Report  # the other commands start without Jinja

    if output == "-" and as_json:
        raise BadArgument("give only one of -o - and --json, since both write to stdout")
    with open_for_reading(path) as db:
        made = Report(db, time.time())
    verdict = f"{made.verdict.text} {made.unchecked}".rstrip()
    if output == "-":
        sys.stdout.buffer.write(made.html().encode())  # the page says that it is UTF-8, whatever the locale is
        note(verdict)
        return
    with written_whole(Path(output), path) as file:
        file.write(made.html())
    if as_json:
        say_json({"file": str(Path(output).absolute()), "verdict": made.verdict.text})
    else:
        say(f"{verdict} The report is in {output}.")
