"""A run's first work: its seeds, or the URLs of a refetch."""

import logging
import math
from functools import partial
from pathlib import Path

from scrapy.settings import BaseSettings

from sitecrawler.exceptions import BadArgument
from sitecrawler.frontier import Frontier
from sitecrawler.params import Params
from sitecrawler.params.seeds import parse_seed
from sitecrawler.policy.scope import is_subdomain, is_www_twin
from sitecrawler.scheduler.dispatcher import Dispatcher
from sitecrawler.urls import Address, Normalizer, readable

logger = logging.getLogger(__name__)


def add_seeds(
    frontier: Frontier, dispatcher: Dispatcher, params: Params, normalizer: Normalizer, settings: BaseSettings
) -> list[str]:
    """Returns those that need no visit."""
    seeds = {seed.url: normalizer.address(seed.url) for seed in params.all_seeds}
    if urls := str(settings["SITECRAWLER_REFETCH"] or "").split():
        try:
            addresses = [normalizer.address(parse_seed(url).url) for url in urls]
        except ValueError as error:
            raise BadArgument(f"bad SITECRAWLER_REFETCH: {error}") from None
        wanted = {address: _seed_host_of(address.host, params) for address in addresses}
        dispatcher.wake(frontier.commit(partial(frontier.refetch, seeds.values(), wanted))[1])
        return list(seeds)
    fetched_at, woken = frontier.commit(partial(frontier.add_seeds, seeds, settings.getbool("SITECRAWLER_CONTINUING")))
    for seed in seeds.keys() - fetched_at.keys():
        logger.warning("Seed %s was forgotten, so it is left alone. `forget --undo` lets it in again", readable(seed))
    # Under a budget, the site that has waited longest goes first.
    for seed in sorted(fetched_at, key=lambda seed: math.inf if fetched_at[seed] is None else fetched_at[seed] or 0):
        dispatcher.add_site(frontier.hosts.id_of(seeds[seed].host))
    dispatcher.wake(woken)
    if listing := settings["SITECRAWLER_ADDRESSES"]:  # those that `audit --against` asks for
        old = [normalizer.address(url) for url in Path(listing).read_text("utf-8").split()]
        dispatcher.wake(frontier.commit(partial(_add_all, frontier, params, old))[1])
    return [seed for seed, at in fetched_at.items() if at is None]


def _add_all(frontier: Frontier, params: Params, addresses: list[Address]) -> None:
    for address in addresses:
        if address.host not in frontier.hosts.by_host:  # the www twin that a seed is about to redirect to
            frontier.hosts.join(address.host, _seed_host_of(address.host, params))
        frontier.add_url(address, 0)


def _seed_host_of(host: str, params: Params) -> str:
    if host in params.sites:
        return host
    for seed_host in params.sites:
        if is_www_twin(host, seed_host) or (params.subdomains == "reseed" and is_subdomain(host, seed_host)):
            return seed_host
    raise BadArgument(f"can't refetch from {host}: it is not among the seeds")
