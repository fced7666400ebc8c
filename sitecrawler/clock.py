"""The time of day, as a run goes by it."""

import time

_offset = float("-inf")


def now() -> float:
    """It follows the system forward, as after a laptop's sleep, but never back, which would stall every wait."""
    global _offset
    elapsed = time.monotonic()
    _offset = max(_offset, time.time() - elapsed)
    return elapsed + _offset
