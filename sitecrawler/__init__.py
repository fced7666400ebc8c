"""A polite crawler that keeps one SQLite file that knows a site."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sitecrawler.library import Crawl

__version__ = "1.0.0"


def open(path: str | os.PathLike[str]) -> "Crawl":
    """Read a crawl's database: `with sitecrawler.open("example.com.db") as db: db.search("tea")`."""
    from sitecrawler.library import Crawl  # a crawl need not load it

    return Crawl(path)
