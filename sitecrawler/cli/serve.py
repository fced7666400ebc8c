import logging
from pathlib import Path

import click

from sitecrawler.cli.options import databases_argument, private_option, synonyms_option
from sitecrawler.exceptions import BadArgument
from sitecrawler.search.synonyms import read_synonyms


@click.command()
@databases_argument
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="The address to listen on. [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="[default: 8000]")
@click.option("--name", metavar="TEXT", help="The search page's name.")
@click.option("--home", metavar="URL", help="Where its link back to your site leads.")
@click.option("--contact", metavar="TEXT", help="How visitors and site owners can reach you.")
@synonyms_option
@private_option
def serve(
    paths: tuple[Path, ...],
    host: str,
    port: int,
    name: str | None,
    home: str | None,
    contact: str | None,
    synonyms: Path | None,
    private: bool,
) -> None:
    """Serve a search page at / and its JSON at /api/search, following the crawls as they go.

    DB may be a folder of databases.
    """
    from sitecrawler.web.live import LiveSearch
    from sitecrawler.web.page import Owner
    from sitecrawler.web.server import run  # the other commands start without Flask

    if home and not home.startswith(("http://", "https://", "/")):
        raise BadArgument(f"bad --home {home!r}: expected a URL such as https://example.com/, or a path such as /")

    logging.basicConfig(format="sitecrawler: %(message)s", level=logging.INFO)
    live = LiveSearch(paths, private, read_synonyms(synonyms) if synonyms else None)
    run(live, Owner(name, home, contact), host, port)
