from importlib.util import find_spec
from pathlib import Path

import click

from sitecrawler.cli.options import databases_argument, private_option
from sitecrawler.exceptions import BadArgument
from sitecrawler.models.tools import Tools


@click.command()
@databases_argument
@private_option
def mcp(paths: tuple[Path, ...], private: bool) -> None:
    """Let an assistant search and read the crawls, as an MCP server on stdio. DB may be a folder of databases."""
    if find_spec("mcp") is None:
        raise BadArgument("mcp needs its extra: pip install 'sitecrawler[mcp]'")
    from sitecrawler.models.server import run

    run(Tools(paths, private))
