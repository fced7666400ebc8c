import io
import os
import stat
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from itertools import chain
from pathlib import Path
from typing import TextIO

import click

from sitecrawler.cli.formats import EXCEL_CELL, SITEMAP_URLS, sitemap_parts, write_csv, write_index, write_jsonl
from sitecrawler.cli.options import database_argument
from sitecrawler.cli.output import note, written_whole
from sitecrawler.escaping import to_json
from sitecrawler.exceptions import BadArgument
from sitecrawler.models.folder import export_folder
from sitecrawler.pages.refusals import count_barred
from sitecrawler.policy.uses import USES
from sitecrawler.queries.documents import Deletion, Document, documents, documents_after, documents_since, json_fields
from sitecrawler.queries.positions import run_in_progress
from sitecrawler.queries.tables import VIEWS, sitemap_entries, view_rows
from sitecrawler.store.cursor import open_cursor
from sitecrawler.store.database import Database
from sitecrawler.store.readers import open_for_reading
from sitecrawler.units import counted
from sitecrawler.urls import origin_of

_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".jl": "jsonl", ".xml": "sitemap"}


@click.command(epilog=f"Views: {', '.join(VIEWS)}, documents for another search engine, and markdown for a folder.")
@database_argument
@click.argument("view", default="pages")
@click.option(
    "--format", "form", type=click.Choice(["csv", "excel", "jsonl", "sitemap"]), help="[default: by FILE, or csv]"
)
@click.option("-o", "--output", metavar="FILE", type=click.Path(path_type=Path), help="[default: stdout]")
@click.option("--host", metavar="HOST", help="Keep a sitemap to this host.")
@click.option("--since", metavar="RUN|TIME", help="Only the documents that were added, changed or left since then.")
@click.option(
    "--cursor",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Only the documents that are new since the position in this file, which is then moved.",
)
@click.option("--use", type=click.Choice(USES), help="[default: search for documents, ai-input for markdown]")
@click.option("--json", "as_json", is_flag=True, help="The same as --format jsonl.")
def export(
    path: Path,
    view: str,
    form: str | None,
    output: Path | None,
    host: str | None,
    since: str | None,
    cursor: Path | None,
    use: str | None,
    as_json: bool,
) -> None:
    """Write a view as CSV, JSON lines or a sitemap. VIEW is pages by default."""
    if view == "markdown":
        if output is None or any((form, host, since, cursor, as_json)):
            raise BadArgument("markdown takes -o FOLDER, and no other option but --use")
        _markdown(path, output, use or "ai-input")
        return
    if use and view != "documents":
        raise BadArgument("--use goes with documents and markdown")
    usual = "jsonl" if view == "documents" else "csv"
    form = form or ("jsonl" if as_json else _BY_SUFFIX.get(output.suffix if output else "", usual))
    if view == "documents" and form != "jsonl":
        raise BadArgument(f"documents are written as jsonl, not as {form}")
    if view != "documents" and (since is not None or cursor):
        raise BadArgument("--since and --cursor go with documents")
    if cursor and since is not None:
        raise BadArgument("give --since or --cursor, not both")
    if cursor and output and cursor.resolve() == output.resolve():
        raise BadArgument(f"{output} can't be both the output and the cursor")
    if form == "sitemap" and view != "pages":
        raise BadArgument(f"a sitemap lists pages, not {view!r}")
    if host and form != "sitemap":
        raise BadArgument("--host goes with --format sitemap")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    if view == "documents":
        _documents(path, output, since, cursor, use or "search")
        return
    with open_for_reading(path) as db, _destination(output, path) as file:
        if form == "sitemap":
            _sitemap(db, host, file, output)
        elif form == "jsonl":
            write_jsonl(file, *view_rows(db, view))
        elif shortened := write_csv(file, *view_rows(db, view), cuts_cells=form == "excel"):
            note(f"{counted(shortened, 'cell')} cut to Excel's {EXCEL_CELL:,} characters; csv keeps them whole")


def _destination(output: Path | None, database: Path) -> AbstractContextManager[TextIO]:
    return written_whole(output, database) if output else nullcontext(sys.stdout)


def _documents(path: Path, output: Path | None, since: str | None, cursor_file: Path | None, use: str) -> None:
    with ExitStack() as cursor_open:
        with open_for_reading(path) as db, _destination(output, path) as file:
            cursor = cursor_open.enter_context(open_cursor(cursor_file, db)) if cursor_file else None
            if cursor:
                _write_documents(file, documents_after(db, cursor, use))
            else:
                if running := run_in_progress(db):
                    note(f"run {running} is still going, so go on from --since {running - 1} next time")
                _write_documents(file, documents(db, use) if since is None else documents_since(db, since, use))
            _note_refusals(db, use)
        if cursor:  # only now, since closing the output or the database can fail too
            cursor.move()


def _markdown(path: Path, folder: Path, use: str) -> None:
    with open_for_reading(path) as db:
        counts = export_folder(db, folder, use)
        note(f"{folder}: " + ", ".join(f"{counts[name]:,} {name}" for name in ("written", "unchanged", "deleted")))
        _note_refusals(db, use)


def _note_refusals(db: Database, use: str) -> None:
    if barred := count_barred(db, use):
        note(f"leaving out {counted(barred, 'page')} whose site refuses the use {use}")


def _write_documents(file: TextIO, records: Iterable[Document | Deletion]) -> None:
    file.writelines(to_json(json_fields(record)) + "\n" for record in records)
    file.flush()
    if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        os.fsync(file.fileno())  # or a power cut could keep the cursor and lose the records


def _sitemap(db: Database, host: str | None, file: TextIO, output: Path | None) -> None:
    """Write the largest site's sitemap. One that must be split becomes an index of files next to it."""
    origins = Counter(origin_of(url) for url, _ in sitemap_entries(db, host))
    if not origins:
        raise BadArgument(f"no page to list{f' on {host!r}' if host else ''}")
    [(origin, pages)] = origins.most_common(1)
    if others := origins.total() - pages:
        note(f"a sitemap is for one site, so it lists {origin} and not {counted(others, 'other page')}: see --host")
    parts = sitemap_parts(entry for entry in sitemap_entries(db, host) if origin_of(entry[0]) == origin)
    first, second = next(parts), next(parts, None)
    if second is None:
        file.write(first)
        return
    if output is None:
        raise BadArgument(f"a sitemap of over {SITEMAP_URLS:,} URLs takes several files: give -o sitemap.xml")
    urls = []
    for number, part in enumerate(chain([first, second], parts), 1):
        name = output.with_name(f"{output.stem}-{number}{output.suffix}")
        with written_whole(name, db.path) as part_file:
            part_file.write(part)
        urls.append(f"{origin}/{name.name}")
    write_index(file, urls)
    note(f"{output} is an index of {counted(len(urls), 'file')}, to be served from the site's top folder")
