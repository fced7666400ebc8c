"""How far the dates in a site's sitemaps and feeds can be trusted."""

from typing import NamedTuple

from sitecrawler.units import DAY

SPOT_CHECKS = 3  # pages in each run that a sitemap calls unchanged: only looking shows that it misses changes

# These weights make nine false moves in a row, or two missed changes, cost a site our trust.
_MOVE_WEIGHT, _LEAST_FOR_MOVES = 0.15, 0.25
_MISS_WEIGHT, _HIT_WEIGHT, _LEAST_FOR_STILLNESS = 0.2, 0.02, 0.7


class LastmodTrust(NamedTuple):
    """How often a site's dates have been right lately, as fading averages."""

    when_moved: float = 1.0
    when_still: float = 1.0

    @property
    def heeds_moves(self) -> bool:
        return self.when_moved > _LEAST_FOR_MOVES

    @property
    def heeds_stillness(self) -> bool:
        return self.heeds_moves and self.when_still > _LEAST_FOR_STILLNESS

    def after(self, date_moved: bool, page_changed: bool) -> "LastmodTrust":
        if date_moved:
            return self._replace(when_moved=(1 - _MOVE_WEIGHT) * self.when_moved + _MOVE_WEIGHT * page_changed)
        # A missed change is the costly error, so it weighs more than a right answer.
        weight = _MISS_WEIGHT if page_changed else _HIT_WEIGHT
        return self._replace(when_still=(1 - weight) * self.when_still + weight * (not page_changed))

    def lets_wait(self, lastmod: float | None, now: float, date_moved: bool, page_changed: bool | None) -> bool:
        """Whether a page that was just fetched may wait for its date to move. None: there was no copy to compare."""
        was_right = page_changed is None or page_changed == date_moved
        return was_right and self.heeds_stillness and lastmod_is_conclusive(lastmod, now)


def lastmod_is_conclusive(lastmod: float | None, fetched_at: float) -> bool:
    """Whether an unmoved date shows that nothing has changed. A bare date hides a second change on its day."""
    return lastmod is not None and (lastmod % DAY != 0 or fetched_at > lastmod + 1.5 * DAY)


def is_worth_a_spot_check(trusts_lastmod: bool, age: float, first_wait: float) -> bool:
    """Whether the page could have been due by now, but for its sitemap."""
    return trusts_lastmod and age > first_wait
