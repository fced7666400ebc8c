"""What one of our own commands asks of the crawl that it starts, beyond the arguments."""

from typing import NamedTuple


class Mode(NamedTuple):
    """How this run differs from an ordinary crawl, which is the default."""

    refetch: tuple[str, ...] = ()  # visit only these URLs
    old_addresses: tuple[str, ...] = ()  # ask for these beside the seeds, for `audit --against`
    stays_on_site: bool = False  # ask no other host, as `audit URL` promises
    is_continuing: bool = False  # a fleet's later slice, which leaves the seeds that the first has fetched
    after_crash: bool = False  # the file may not know of the last requests
