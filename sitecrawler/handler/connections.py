"""How many connections may be open, and which of them can be used again."""

import resource
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from math import inf

from sitecrawler.units import DAY

_FILES = 2048  # that we want to be able to open
_FOR_THE_REST = 48  # the database, logs, feeds, WARC files, the resolver and the pipes to child processes
_HABIT = 3  # repeats that worked. Any server may close an idle connection just as a request is on its way
_REUSES_FOR_A_REPEAT = 4  # nginx ends a connection after 1,000 requests, and refuses all that are then on their way


@cache
def max_connections() -> int:
    """Raise the soft limit on open files, which is only 256 on macOS, and return the connections that fit in it."""
    soft, hard = (_FILES if limit < 0 else min(limit, _FILES) for limit in resource.getrlimit(resource.RLIMIT_NOFILE))
    if soft < hard:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
            soft = hard
    return max((soft - _FOR_THE_REST) // 2, 2)  # IPv4 and IPv6 may race for one connection


@dataclass
class Connections:
    """What one host's connections have shown: whether they can be kept, and whether an open one may be dead."""

    reuses: int = 0  # answers that came on a connection that was open already
    repeats: int = 0  # times that requests failed on one, and worked on a new one
    _repeated_at: float = -inf
    _suspect_before: float | None = None

    @property
    def can_be_kept(self) -> bool:
        return self.repeats < _HABIT + self.reuses // _REUSES_FOR_A_REPEAT

    def note_repeat(self, first_sent_at: float) -> None:
        """Count the requests that were on their way together as one."""
        if first_sent_at >= self._repeated_at:
            self.repeats, self._repeated_at = self.repeats + 1, time.monotonic()

    def note_silence(self, since: float) -> None:
        """Distrust the connections that a timed-out request may have used. libcurl keeps them, if they are HTTP/2."""
        self._suspect_before = (since + time.monotonic()) / 2  # it may have opened its own soon after it began

    @property
    def greatest_age(self) -> float:
        """The age in seconds up to which a connection may be used again."""
        return DAY if self._suspect_before is None else min(time.monotonic() - self._suspect_before, DAY)
