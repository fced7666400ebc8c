"""The ordinary crawl, on a lease. Its orders come on stdin, out of the process list: a line of JSON, then deadlines."""

import json
import os
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from sitecrawler.launch import run_scrapy


def _lines() -> Iterator[bytes]:
    rest = b""
    while piece := os.read(0, 65536):  # a thread that waits in sys.stdin would hang the interpreter's exit
        *lines, rest = (rest + piece).split(b"\n")
        yield from lines


def _live_until(deadline: bytes) -> None:
    """Have the kernel end this process at the deadline. After a freeze it does so before another request is sent."""
    signal.setitimer(signal.ITIMER_REAL, max(float(deadline) - time.monotonic(), 1e-6))


def _follow(deadlines: Iterator[bytes], folder: Path) -> None:
    for deadline in deadlines:
        _live_until(deadline)
    shutil.rmtree(folder, ignore_errors=True)  # the worker has died
    os.kill(os.getpid(), signal.SIGKILL)


def main() -> None:
    lines = _lines()
    arguments, flags = json.loads(next(lines))
    _live_until(next(lines))
    threading.Thread(target=_follow, args=(lines, Path(arguments["db"]).parent), daemon=True).start()
    run_scrapy(arguments, flags)


if __name__ == "__main__":
    main()
