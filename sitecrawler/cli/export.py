import io
import sys
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import TextIO

import click

from sitecrawler.cli.formats import EXCEL_CELL, SITEMAP_URLS, sitemap_parts, write_csv, write_index, write_jsonl
from sitecrawler.cli.output import database_argument, note, written_whole
from sitecrawler.exceptions import BadArgument
from sitecrawler.policy.units import counted
from sitecrawler.queries.tables import VIEWS, sitemap_entries, view_rows, with_json_parsed
from sitecrawler.store.database import Database, open_for_reading

_BY_SUFFIX = {".jsonl": "jsonl", ".jl": "jsonl", ".xml": "sitemap"}


@click.command(epilog=f"Views: {', '.join(VIEWS)}.")
@database_argument
@click.argument("view", default="pages")
@click.option("--format", "form", type=click.Choice(["csv", "jsonl", "sitemap"]), help="[default: by FILE, or csv]")
@click.option("-o", "--output", metavar="FILE", type=click.Path(path_type=Path), help="[default: stdout]")
@click.option("--host", metavar="HOST", help="Keep a sitemap to this host.")
@click.option("--json", "as_json", is_flag=True, help="The same as --format jsonl.")
def export(path: Path, view: str, form: str | None, output: Path | None, host: str | None, as_json: bool) -> None:
    """Write a view as CSV, JSON lines or a sitemap. VIEW is pages by default."""
    form = form or ("jsonl" if as_json else _BY_SUFFIX.get(output.suffix if output else "", "csv"))
    if form == "sitemap" and view != "pages":
        raise BadArgument(f"a sitemap lists pages, not {view!r}")
    if host and form != "sitemap":
        raise BadArgument("--host goes with --format sitemap")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    with open_for_reading(path) as db, written_whole(output, path) if output else nullcontext(sys.stdout) as file:
        if form == "sitemap":
            _sitemap(db, host, file, output)
        elif form == "jsonl":
            names, rows = view_rows(db, view)
            write_jsonl(file, names, with_json_parsed(names, rows))
        elif shortened := write_csv(file, *view_rows(db, view)):
            note(f"{counted(shortened, 'cell')} cut to Excel's {EXCEL_CELL:,} characters; jsonl keeps them whole")


def _sitemap(db: Database, host: str | None, file: TextIO, output: Path | None) -> None:
    """One that must be split becomes an index of files next to it."""
    count = len(list(islice(sitemap_parts(sitemap_entries(db, host)), 2)))
    parts = sitemap_parts(sitemap_entries(db, host))
    if not count:
        raise BadArgument(f"no page to list{f' on {host!r}' if host else ''}")
    if count == 1:
        file.write(next(parts).xml)
        return
    if output is None:
        raise BadArgument(f"a sitemap of over {SITEMAP_URLS:,} URLs takes several files: give -o sitemap.xml")
    urls = []
    for number, part in enumerate(parts, 1):
        name = output.with_name(f"{output.stem}-{number}{output.suffix}")
        with written_whole(name, db.path) as part_file:
            part_file.write(part.xml)
        urls.append(f"{part.origin}/{name.name}")
    write_index(file, urls)
    note(f"{output} is an index of {counted(len(urls), 'file')}, to be served from the site's top folder")
