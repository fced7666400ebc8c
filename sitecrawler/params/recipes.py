"""What it takes to crawl a site again as it was last crawled."""

from typing import NamedTuple


class Recipe(NamedTuple):
    """A site's seeds and arguments. It is stored as JSON, so it holds no secret."""

    run: dict[str, str]  # the run's arguments, as typed
    own: dict[str, str]  # those from the site's row of the seeds table
    seeds: list[str]
    header_names: list[str]  # their values must be given again
