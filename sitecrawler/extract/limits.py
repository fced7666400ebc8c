"""Limits on a piece of work in this process."""

import resource
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


class OutOfTime(BaseException):
    """The CPU time is used up. It is no Exception, so that the code which it interrupts does not catch it."""


class CpuTimer:
    """Interrupts Python code and regular expressions, but no other C code. It works only in the main thread."""

    def __init__(self) -> None:
        self._is_running = False
        self._is_installed = False

    def call(self, seconds: float, function: Callable[..., T], *arguments: object) -> T:
        if threading.current_thread() is not threading.main_thread():
            return function(*arguments)
        if not self._is_installed:
            signal.signal(signal.SIGVTALRM, self._ring)
            self._is_installed = True
        try:
            self._is_running = True
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
            return function(*arguments)
        finally:
            self._is_running = False
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _ring(self, *_: object) -> None:
        if self._is_running:
            raise OutOfTime


cpu_timer = CpuTimer()  # a process has only one


@contextmanager
def memory_limit(more: int) -> Iterator[None]:
    """Allocations fail once the process has grown by this many bytes. It works only on Linux."""
    before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    with suppress(OSError, ValueError):
        limit = int(Path("/proc/self/statm").read_bytes().split()[5]) * resource.getpagesize() + more
        if soft == resource.RLIM_INFINITY or limit < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
