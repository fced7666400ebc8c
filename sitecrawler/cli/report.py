import time
from pathlib import Path

import click

from sitecrawler.cli.output import database_argument, json_option, say, say_json, written_whole
from sitecrawler.store.readers import open_for_reading


@click.command()
@database_argument
@click.option(
    "-o", "--output", metavar="FILE", type=click.Path(path_type=Path), default="report.html", show_default=True
)
@json_option
def report(path: Path, output: Path, as_json: bool) -> None:
    """The audit and the changes as one self-contained HTML page."""
    from sitecrawler.report.page import Report  # the other commands start without Jinja

    with open_for_reading(path) as db, written_whole(output, path) as file:
        made = Report(db, time.time())
        file.write(made.html())
    if as_json:
        say_json({"file": str(output.absolute()), "verdict": made.verdict.text})
    else:
        say(f"{made.verdict.text} The report is in {output}.")
