"""When a fleet next works on a site."""

from typing import NamedTuple

from sitecrawler.codes import Outcome
from sitecrawler.units import DAY, MINUTE

#: After these, the next slice goes on with the same round of work.
UNFINISHED = (Outcome.BUDGET, Outcome.DEFERRED, Outcome.INTERRUPTED)
TROUBLED = (Outcome.FAILED, Outcome.CRASHED)


class SliceResult(NamedTuple):
    outcome: str
    cause: str | None = None
    pages: int | None = None
    rest: float = 0.0  # the seconds until the host may be asked again


def wait_after(result: SliceResult, every: float, failures: int) -> float:
    """Return the seconds until a site's next slice. `failures` counts those in a row before this slice."""
    if result.outcome == Outcome.FINISHED:
        wait = every
    elif result.outcome == Outcome.CRASHED and not failures:
        wait = 0.0  # most likely the fleet's trouble, not the site's
    elif result.outcome in TROUBLED:
        wait = min(MINUTE * 2.0 ** min(failures, 20), DAY)
    else:
        wait = MINUTE if result.outcome == Outcome.DEFERRED else 0.0
    return max(wait, result.rest)
