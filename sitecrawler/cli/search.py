from dataclasses import asdict
from pathlib import Path

import click

from sitecrawler.cli.options import database_argument, json_option, synonyms_option
from sitecrawler.cli.output import note, say, say_json
from sitecrawler.escaping import terminal_safe
from sitecrawler.search import Searcher, marker
from sitecrawler.search.hits import Hit
from sitecrawler.search.snippets import Finder
from sitecrawler.search.synonyms import read_synonyms
from sitecrawler.store.database import databases_in
from sitecrawler.units import counted
from sitecrawler.urls import readable


@click.command()
@database_argument
@click.argument("words", metavar="QUERY...", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=10, metavar="N", help="Most results. [default: 10]")
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip the first N.")
@click.option("--host", metavar="HOST", help="Only this host's pages.")
@click.option("--lang", metavar="LANG", help="Only the pages in this language, such as ja.")
@click.option("--sort", type=click.Choice(["score", "date"]), help="With date, the newest first. [default: score]")
@synonyms_option
@click.option("--rebuild", is_flag=True, help="Make the index anew first.")
@json_option
def search(
    path: Path,
    words: tuple[str, ...],
    limit: int,
    offset: int,
    host: str | None,
    lang: str | None,
    sort: str | None,
    synonyms: Path | None,
    rebuild: bool,
    as_json: bool,
) -> None:
    """Pages that hold all these words and "quoted phrases", best first, and then related ones.

    DB may be a folder of databases.
    """
    query = " ".join(words)
    groups = read_synonyms(synonyms) if synonyms else None
    finder, searcher = marker(query, groups), Searcher([path], synonyms=groups)  # a bad query shows before any indexing
    files = databases_in([path])
    errors = searcher.refresh(rebuild, _warn_of_a_wait)
    for error in errors:
        if len(errors) == len(files):
            raise error
        note(f"leaving out a file: {error}")
    found = searcher.search(query, limit, offset, host, lang, sort)
    if host and not found.total and not searcher.has_pages_of(host):
        note(f"no page of {host} is stored. `sitecrawler status` lists the hosts, each with its port if it has one")
    if barred := searcher.barred():
        note(f"leaving out {counted(barred, 'page')} whose site refuses the use search")
    if as_json:
        say_json(asdict(found))
        return
    _show(found.results, finder)
    if found.total:
        say(f"{len(found.results):,} of {counted(found.total, 'page')}." + " Related:" * bool(found.related))
    elif found.corrected:
        say(f"No page matches. Showing pages for: {found.corrected}")
    else:
        say("No page matches in full. Related:" if found.related else "No page matches.")
    _show(found.related, marker(found.corrected or query, groups))


def _show(hits: tuple[Hit, ...], finder: Finder) -> None:
    for hit in hits:
        say(hit.title or "(no title)", bold=True)
        say(f"  {readable(hit.section_url)}", "cyan")
        if hit.snippet:
            pieces = finder.split(terminal_safe(hit.snippet))
            click.echo("  " + "".join(click.style(text, "yellow") if marked else text for text, marked in pieces))


def _warn_of_a_wait(pages: int) -> None:
    if pages > 2000:
        note(f"indexing {pages:,} pages first; later searches only add what has changed")
