"""The time of day, as a run goes by it."""

import time

_offset = float("-inf")


def now() -> float:
    """Return the time. It jumps forward with the system's, as after a sleep, but never back, which would stall us."""
    global _offset
    elapsed = time.monotonic()
    _offset = max(_offset, time.time() - elapsed)
    return elapsed + _offset
