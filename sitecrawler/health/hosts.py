"""Telling a host that has banned us, or is down, from one with a closed or broken corner."""

from dataclasses import dataclass, field

from sitecrawler.codes import REFUSAL_STATUSES

STREAK_BEFORE_PROBE = 20
ACCESS_DENIED_STATUSES = (401, 403)
#: A stored page goes once it has been denied in this many runs in which the rest of its site worked.
DENIALS_BEFORE_REMOVAL = 2


@dataclass
class HostHealth:
    """How one host has answered in this run."""

    refusals: int = 0
    faults: int = 0
    worked: bool = False
    probe: int | None = None  # a row that worked, to be asked again before any other
    is_stopped: bool = False
    closed_origins: set[str] = field(default_factory=set)  # whose robots.txt can't be read
    trouble: str | None = None  # why some or all of it is left for a later run
    denied: set[int] = field(default_factory=set)  # the stored pages that answered 401 or 403
    warned_of: set[int | None] = field(default_factory=set)  # statuses

    def stop(self, trouble: str) -> None:
        self.is_stopped, self.trouble = True, trouble

    def note(self, status: int | None) -> None:
        """Count an answer, or None for a request that got none."""
        if status in REFUSAL_STATUSES:
            self.refusals += 1
        elif status is None or status >= 500:
            self.faults += 1
        elif status != 429:
            self.refusals = self.faults = 0
            self.worked |= status < 400

    @property
    def in_doubt(self) -> bool:
        """Whether to ask again for a page that worked."""
        return max(self.refusals, self.faults) >= STREAK_BEFORE_PROBE
