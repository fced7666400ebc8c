"""When to ask for a page again."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from sitecrawler.policy.states import Wait
from sitecrawler.policy.units import DAY, HOUR

_MEMORY = 0.98  # the weight that older visits keep at each new one
_PRIOR_CHANGES, _PRIOR_QUIET = 0.3, 0.3
_SPACING = 0.82  # the widest that keeps 97% of pages fresh in the freshness benchmark
_EARLY_SHARE, _EARLY_MOST = 0.2, 6 * HOUR
RETRY_WAIT = 1.05  # just over the first pause after a 429 or 503


class History(NamedTuple):
    """Fading totals over a page's revisits."""

    visits: float = 0.0
    changes: float = 0.0
    watched: float = 0.0

    def after(self, elapsed: float, changed: bool) -> "History":
        return History(self.visits * _MEMORY + 1, self.changes * _MEMORY + changed, self.watched * _MEMORY + elapsed)


@dataclass(frozen=True)
class RevisitPolicy:
    shortest: float = HOUR
    longest: float = 30 * DAY

    @property
    def _unit(self) -> float:
        """A day, or less for a user whose bounds are tighter than the defaults."""
        return min(DAY, math.sqrt(self.shortest * self.longest))

    @property
    def first_wait(self) -> float:
        """How soon a run may take a page that has been seen once."""
        return ready_time(0, self.interval(History()))

    def seconds(self, wait: Wait, history: History, failures: int, trusts_lastmod: bool) -> float:
        if wait is Wait.REVISIT:
            return self.longest if trusts_lastmod else self.interval(history)
        if wait is Wait.AFTER_FAILURE:
            return self.after_failures(failures)
        return self.while_absent(failures) if wait is Wait.WHILE_ABSENT else 0.0

    def clamp(self, interval: float) -> float:
        return min(max(interval, self.shortest), self.longest)

    def interval(self, history: History) -> float:
        """Proportional to 1/sqrt(rate of change), which buys the most freshness per request."""
        visits = history.visits + _PRIOR_CHANGES + _PRIOR_QUIET
        quiet = history.visits - history.changes + _PRIOR_QUIET
        watched = history.watched / self._unit + _PRIOR_CHANGES + _PRIOR_QUIET
        # A visit can't tell one change from several; the logarithm allows for that in a Poisson process.
        rate = math.log(visits / quiet) * visits / watched
        return self.clamp(self._unit * _SPACING / math.sqrt(rate))

    def after_failures(self, count: int) -> float:
        """The first failure is due again in the next run; later ones wait longer and longer."""
        return 0.0 if count <= 1 else self.clamp(self.shortest * 4.0 ** min(count - 1, 20))

    def while_absent(self, count: int) -> float:
        """For URLs that are gone or blocked, by how often we have found them so."""
        return self.clamp(self._unit * 7 * 2.0 ** min(count - 1, 20))


def ready_time(fetched_at: float, due_at: float) -> float:
    """A run takes pages that are nearly due, or they would slip to the run after it."""
    return due_at - min((due_at - fetched_at) * _EARLY_SHARE, _EARLY_MOST)
