import logging
from pathlib import Path

import click

from sitecrawler.cli.output import private_option


@click.command()
@click.argument("paths", metavar="DB...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="The address to listen on. [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="[default: 8000]")
@private_option
def serve(paths: tuple[Path, ...], host: str, port: int, private: bool) -> None:
    """Serve a search page at / and its JSON at /api/search, following the crawls as they go.

    DB may be a folder of databases.
    """
    from sitecrawler.web.server import run  # the other commands start without Flask

    logging.basicConfig(format="sitecrawler: %(message)s", level=logging.INFO)
    run(paths, host, port, private)
