"""How the process takes signals to stop."""

import asyncio
import atexit
import signal
from types import FrameType

_STOPS = (signal.SIGINT, signal.SIGTERM)
_PATIENCE = 3.0  # seconds. An orderly stop takes less, unless other code holds it up


def take_hangup_as_stop() -> None:
    if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # under nohup it stays ignored
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


def delay_forced_stop() -> None:
    """Delay Scrapy's stop at a second signal, which could come between a page's commit and its export.

    Call this once Scrapy has installed its handlers.
    """
    loop, stop = asyncio.get_running_loop(), signal.getsignal(signal.SIGTERM)
    if not callable(stop):
        return

    def at_first(number: int, frame: FrameType | None) -> None:
        stop(number, frame)
        force = signal.getsignal(signal.SIGTERM)
        if callable(force):
            _install(lambda again, _: loop.call_soon_threadsafe(loop.call_later, _PATIENCE, force, again, None))

    _install(at_first)
    # Python drops its handlers as it ends, and a stop would then change the exit status.
    atexit.register(_install, signal.SIG_IGN)


def _install(handler: "signal._HANDLER") -> None:
    for number in _STOPS:
        signal.signal(number, handler)
