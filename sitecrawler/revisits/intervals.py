"""How long to wait before asking for a page again."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from sitecrawler.codes import Wait
from sitecrawler.units import DAY, HOUR

_MEMORY = 0.98  # the weight that older visits keep at each new one
_PRIOR_CHANGES, _PRIOR_QUIET = 0.3, 0.3
_SPACING = 0.82  # the widest that keeps 97% of pages fresh in the freshness benchmark
_EARLY_SHARE, _EARLY_MOST = 0.2, 6 * HOUR
_AGE_WEIGHT = 0.5  # how much of a page's age counts as time in which it was seen not to change
_FAMILY_WEIGHT = 0.1  # likewise, of the time until its family's pages first change; more costs the 97%
_FAMILY_VISITS = 10  # before a family's rate is used
_LISTING_UNITS = 6  # so that what appears only on a listing is found within a week
_EARLIEST_SHARE = 0.1
_LONGEST_WATCH = 365 * DAY  # between two visits. More is a clock that was wrong
RETRY_WAIT = 1.05  # just over the first pause after a 429 or 503


class History(NamedTuple):
    """Fading totals over a page's revisits."""

    visits: float = 0.0
    changes: float = 0.0
    watched: float = 0.0

    @property
    def has_changes(self) -> bool:
        return self.changes >= 0.5  # one that has not faded yet

    def after(self, elapsed: float, changed: bool) -> "History":
        return History(self.visits * _MEMORY + 1, self.changes * _MEMORY + changed, self.watched * _MEMORY + elapsed)


class Signals(NamedTuple):
    """What is known of a URL beside its own history."""

    age: float | None = None  # since it was published or last modified
    family: History = History()  # of the visits to pages like it that had not changed before
    trusts_lastmod: bool = False
    is_listing: bool = False  # the first page of one, where new pages may appear
    gives_little: bool = False  # it is no content, and its family has led to none
    is_left: bool = False  # likewise, and its family's new members are no longer asked for
    is_feed: bool = False
    spread: float = 1.0  # from 0 to 1, and fixed for each URL


def time_watched(last_visit: float, now: float) -> float:
    return min(max(0.0, now - last_visit), _LONGEST_WATCH)


@dataclass(frozen=True)
class RevisitPolicy:
    """Turns a URL's history into a wait, within the user's bounds."""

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

    def seconds(self, wait: Wait, history: History, failures: int, signals: Signals) -> float:
        if wait is Wait.AFTER_FAILURE:
            return self.after_failures(failures)
        if wait is not Wait.REVISIT:
            return self.while_absent(failures) if wait is Wait.WHILE_ABSENT else 0.0
        if signals.is_left:
            return self.longest
        if signals.is_feed and not history.has_changes:  # it has only repeated known pages
            return self.while_absent(round(history.visits) + 1)
        return self.longest if signals.trusts_lastmod else self.revisit(history, signals)

    def clamp(self, interval: float) -> float:
        return min(max(interval, self.shortest), self.longest)

    def revisit(self, history: History, signals: Signals) -> float:
        """Return a page's wait. Until it has been seen to change, other signs of quiet count beside its history."""
        seconds = own = self.interval(history)
        if not history.has_changes:
            seconds = self.longest if signals.gives_little else self.interval(history, _quiet_time(history, signals))
        if not history.visits:  # spread out, the first revisits are samples of the family, and make no burst
            seconds = max(own, seconds * (_EARLIEST_SHARE + (1 - _EARLIEST_SHARE) * signals.spread))
        if signals.is_listing and not signals.gives_little:
            seconds = min(seconds, _LISTING_UNITS * self._unit)
        return self.clamp(seconds)

    def interval(self, history: History, quiet_time: float = 0.0) -> float:
        """Return a wait in proportion to 1/sqrt(rate of change), which buys the most freshness per request."""
        visits = history.visits + _PRIOR_CHANGES + _PRIOR_QUIET
        quiet = history.visits - history.changes + _PRIOR_QUIET
        watched = (history.watched + quiet_time) / self._unit + _PRIOR_CHANGES + _PRIOR_QUIET
        # A visit can't tell one change from several; the logarithm allows for that in a Poisson process.
        rate = math.log(visits / quiet) * visits / watched
        return self.clamp(self._unit * _SPACING / math.sqrt(rate))

    def after_failures(self, count: int) -> float:
        """Return the wait after failures: none after the first, and then longer and longer."""
        return 0.0 if count <= 1 else self.clamp(self.shortest * 4.0 ** min(count - 1, 20))

    def while_absent(self, count: int) -> float:
        """Return the wait of a URL that has been found gone or blocked so many times."""
        return self.clamp(self._unit * 7 * 2.0 ** min(count - 1, 20))


def _quiet_time(history: History, signals: Signals) -> float:
    """Estimate for how long a page has not changed. A young page, or one of a busy family, gets little credit."""
    family = signals.family
    by_age = None if signals.age is None else _AGE_WEIGHT * max(signals.age, 0.0)
    if family.visits < _FAMILY_VISITS:
        return by_age or 0.0
    by_family = _FAMILY_WEIGHT * family.watched / (family.changes + 1)
    if by_age is None:
        return by_family
    if family.changes >= 2:
        return min(by_age, by_family)
    # Corrections follow soon after publication. Past those, a date is no reason to ask more often than without one.
    return max(by_age, by_family) if history.visits > 1 else by_age


def ready_time(fetched_at: float, due_at: float) -> float:
    """Return from when a run takes a page: a little before it is due, or it would slip to the run after."""
    return due_at - min((due_at - fetched_at) * _EARLY_SHARE, _EARLY_MOST)
