import click

from sitecrawler.cli.options import crawl_options, given_arguments, settings_option
from sitecrawler.launch import run_scrapy
from sitecrawler.params import parse_argument


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1)
@crawl_options()
@click.option("-q", "--quiet", is_flag=True, help="Print nothing unless something fails.")
@click.option("-L", "--loglevel", metavar="LEVEL", help="DEBUG, INFO, WARNING or ERROR. [default: INFO]")
@click.option("--logfile", metavar="FILE", help="Write the log here instead of to stderr.")
@click.option("-o", "--output", metavar="FILE", multiple=True, help="Append this run's pages to a .jsonl or .csv file.")
@click.option("-O", "--overwrite-output", metavar="FILE", multiple=True, help="The same, replacing the file.")
@settings_option
def crawl(
    urls: tuple[str, ...],
    quiet: bool,
    loglevel: str | None,
    logfile: str | None,
    output: tuple[str, ...],
    overwrite_output: tuple[str, ...],
    settings: tuple[str, ...],
    **options: str | None,
) -> None:
    """Crawl the sites of these URLs. A later run goes on where the last one stopped."""
    arguments = given_arguments(urls, options)
    for name, value in arguments.items():
        parse_argument(name, value)  # a mistake shows before Scrapy has to load
    flags = {
        "loglevel": [loglevel or ("ERROR" if quiet and not logfile else None)],
        "logfile": [logfile],
        "output": output,
        "overwrite-output": overwrite_output,
        "set": settings,
    }
    run_scrapy(arguments, (f"--{flag}={value}" for flag, values in flags.items() for value in values if value))
