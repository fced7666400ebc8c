from pathlib import Path

import click

from sitecrawler.cli.output import database_argument, json_option, note, say, say_json
from sitecrawler.policy.text import terminal_safe
from sitecrawler.policy.units import counted
from sitecrawler.policy.urls import readable
from sitecrawler.search.index import search as search_in
from sitecrawler.search.words import finder
from sitecrawler.store.database import open_for_reading


@click.command()
@database_argument
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=10, metavar="N", help="Most results. [default: 10]")
@click.option("--rebuild", is_flag=True, help="Make the index anew first.")
@json_option
def search(path: Path, query: tuple[str, ...], limit: int, rebuild: bool, as_json: bool) -> None:
    """Pages that hold all these words and "quoted phrases", best first."""
    with open_for_reading(path) as db:
        found = search_in(db, " ".join(query), limit, rebuild, _warn_of_a_wait)
    if as_json:
        say_json(found)
        return
    terms = finder(found["terms"])
    for result in found["results"]:
        say(result["title"] or "(no title)", bold=True)
        say(f"  {readable(result['fetch_url'])}", "cyan")
        if result["snippet"]:
            click.echo("  " + terms.sub(lambda hit: click.style(hit[0], "yellow"), terminal_safe(result["snippet"])))
    say(f"{len(found['results']):,} of {counted(found['total'], 'page')}." if found["total"] else "No page matches.")


def _warn_of_a_wait(pages: int) -> None:
    if pages > 2000:
        note(f"indexing {pages:,} pages first; later searches only add what has changed")
