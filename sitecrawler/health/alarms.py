"""Telling a site's bad day from real change. On a bad day, every stored page gives the same poor answer."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from sitecrawler.urls import readable, split

#: Stored pages that must agree. A site with fewer is too small to judge.
LEAST_PAGES = 4
#: More new pages with content than this show that the site works.
MOST_NEW_PAGES = 20
_FIRST_LIMIT = 5  # alarming answers in a row, on a site that has worked in this run, before other pages are tried
_CONTROLS_WITHOUT_HOME, _CONTROLS_WITH_HOME = 3, 6
_MOST_KINDS = 2  # as when the home page is a notice and the rest are missing

_PIECE, _PIECES, _SURVIVING_SHARE = 8, 20, 0.2
_ALARMING_LENGTH = 2000
_WITH_DIGITS = re.compile(r"[A-Za-z0-9]++")
_PERMANENT = (301, 308)


class Alarm(NamedTuple):
    """An answer that takes a stored page's content away."""

    kind: str  # the same for answers that are alike
    description: str
    is_deletion: bool = False


def missing(status: int) -> Alarm:
    return Alarm("missing", f"HTTP {status}", is_deletion=True)


def no_page(status: int) -> Alarm:
    return Alarm(str(status), f"HTTP {status} and no page")


def moved(url: str, status: int | None, target: str) -> Alarm:
    """Describe a redirect. A wall often names the wanted page in its query, while a move gives each its own place."""
    place = target.partition("?")[0]
    is_a_move = status in _PERMANENT and split(url)[2].rpartition("/")[2] not in target.partition("?")[2]
    return Alarm(target if is_a_move else place, f"a redirect to {readable(place)}")


def replaced(url: str, title: str | None, text: str) -> Alarm:
    """Describe a page that has taken another's place, less the address, time or request id that it may quote."""
    path = split(url)[2]
    title, text = (part.replace(path, "") if path else part for part in (title or "", text[:_ALARMING_LENGTH]))
    words = _WITH_DIGITS.sub(lambda word: word[0] if word[0].isalpha() else "", text).replace("/", "")
    description = f"one and the same page, {title[:80] or text[:80]!r}" if title or text else "an empty page"
    return Alarm(f"{title}\n{' '.join(words.split())}", description)


def is_replaced(before: str, now: str) -> bool:
    """Whether next to nothing of a text is left."""
    starts = range(0, max(len(before) - _PIECE, 0) + 1, max(len(before) // _PIECES, 1))
    return bool(before) and sum(before[at : at + _PIECE] in now for at in starts) < _SURVIVING_SHARE * len(starts)


@dataclass
class Streak:
    """A site's alarming answers since the last sound one."""

    alarms: list[Alarm] = field(default_factory=list)
    were: set[object] = field(default_factory=set)  # what those pages held
    controls: int = 0  # pages that were asked for only to find out
    is_urgent: bool = False  # it began with a seed, so nothing else may be due to tell

    def admits(self, alarm: Alarm) -> bool:
        """Whether the alarm fits the streak. Answers of many kinds are a site that has really changed."""
        return len({one.kind for one in (*self.alarms, alarm)}) <= _MOST_KINDS

    @property
    def is_of_deletions(self) -> bool:
        return all(alarm.is_deletion for alarm in self.alarms)

    def wants_controls(self, false_alarms: int) -> bool:
        return self.is_urgent or len(self.alarms) >= _FIRST_LIMIT * 2**false_alarms

    def controls_needed(self, has_worked: bool) -> int:
        """Say how many other pages to ask for. A home page that works may be cached, so it proves only deletions."""
        return _CONTROLS_WITH_HOME if has_worked and not self.is_of_deletions else _CONTROLS_WITHOUT_HOME

    @property
    def is_telling(self) -> bool:
        """Whether enough different pages agree. Pages that were all alike may well change alike."""
        return len(self.alarms) >= LEAST_PAGES and (len(self.were) > _MOST_KINDS or self.is_urgent)
