from pathlib import Path
from tempfile import TemporaryDirectory

import click

from sitecrawler.cli.options import database_argument, settings_option
from sitecrawler.cli.output import say
from sitecrawler.exceptions import BadArgument
from sitecrawler.launch import run_scrapy
from sitecrawler.params.headers import parse_headers
from sitecrawler.refetch import answers, prepare, write_seeds
from sitecrawler.store.readers import open_for_reading
from sitecrawler.urls import readable


@click.command()
@database_argument
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option("--header", metavar="'NAME: VALUE'|@FILE", multiple=True, help="One that the crawl was given.")
@settings_option
def refetch(path: Path, urls: tuple[str, ...], header: tuple[str, ...], settings: tuple[str, ...]) -> int:
    """Visit these URLs now, with the arguments that their site was last crawled with."""
    try:
        header_names = parse_headers(header)
    except ValueError as error:
        raise BadArgument(f"bad header: {error}") from None
    with open_for_reading(path) as db:
        wanted = prepare(db, urls, header_names)
    settings += ("SITECRAWLER_REFETCH=" + " ".join(address.fetch_url for address in wanted.addresses),)
    with TemporaryDirectory() as folder:
        write_seeds(wanted.recipes, seeds := Path(folder) / "seeds.csv")
        arguments = {**wanted.recipes[0].run, "seeds": str(seeds), "db": str(path), "header": "\n".join(header)}
        try:
            run_scrapy(arguments, ["--loglevel=WARNING", *(f"--set={setting}" for setting in settings)])
        except SystemExit as ending:
            if ending.code:
                raise
    with open_for_reading(path) as db:
        found = list(answers(db, wanted))
    for url, text, is_answered in found:
        say(readable(f"{url}  {text}"), None if is_answered else "red")
    return 0 if all(answer.is_answered for answer in found) else 1
