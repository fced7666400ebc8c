"""What one host's connections have shown: whether they can be kept, and whether an open one may be dead."""

import time
from dataclasses import dataclass
from math import inf

from sitecrawler.units import DAY

_HABIT = 3  # repeats that worked. Any server may close an idle connection just as a request is on its way
_REUSES_FOR_A_REPEAT = 4  # nginx ends a connection after 1,000 requests, and refuses all that are then on their way


@dataclass
class Connections:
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
        """Of a connection that may be used again, in seconds."""
        return DAY if self._suspect_before is None else min(time.monotonic() - self._suspect_before, DAY)
