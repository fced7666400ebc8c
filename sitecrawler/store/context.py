"""What every writing part of the store shares during one run."""

from collections import Counter
from dataclasses import dataclass, field

from sitecrawler.params import Params
from sitecrawler.policy.robots import Robots
from sitecrawler.policy.urls import Normalizer
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Rows


@dataclass(frozen=True)
class Site:
    """A host that this run crawls."""

    id: int
    host: str
    seed_host: str  # itself, or the seed that it is a subdomain or the www twin of


@dataclass
class Context:
    db: Database
    params: Params
    normalizer: Normalizer
    run: int
    started_at: float
    rows: Rows
    now: float  # of the transaction in progress
    sites: dict[int, Site] = field(default_factory=dict)
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin, once read in this run
    #: The (site, band) queues that have gained work since the scheduler last looked.
    stirred: set[tuple[int, int]] = field(default_factory=set)
    tally: Counter[str] = field(default_factory=Counter)
