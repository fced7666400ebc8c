"""What a command costs, with its child processes. Linux only."""

import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from tests.harness import clean_environment


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float  # the sum of each process's peak
    main_megabytes: float


def family(pid):
    found = [pid]
    for member in found:
        with suppress(OSError):
            for listing in Path(f"/proc/{member}/task").glob("*/children"):
                found += map(int, listing.read_text().split())
    return found


def kilobytes(pid, file, field):
    with suppress(OSError, TypeError):
        return int(re.search(rf"^{field}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text(), re.M)[1])
    return 0


def measure(*command, folder, statuses=(0,)):
    environment = clean_environment(SCRAPY_SETTINGS_MODULE="sitecrawler.settings" if "site" in command else "")
    peaks, is_over, began = {}, threading.Event(), time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), cwd=folder, env=environment, stdout=subprocess.DEVNULL)

    def watch():
        while not is_over.wait(0.05):
            for pid in family(process.pid):
                peaks[pid] = kilobytes(pid, "status", "VmHWM") or peaks.get(pid, 0)

    threading.Thread(target=watch, daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - began
    is_over.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in statuses, f"{command} exited with {process.returncode}"
    return Cost(usage.ru_utime + usage.ru_stime, wall, sum(peaks.values()) / 1024, peaks.get(process.pid, 0) / 1024)


def measure_crawl(folder, **arguments):
    """Into site.db in that folder, by default as fast as it goes."""
    arguments = {"db": "site.db", "delay": 0, "concurrency": 16, **arguments}
    pairs = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
    return measure(sys.executable, "-m", "scrapy", "crawl", "site", "-L", "WARNING", *pairs, folder=folder)


def crawl_on_day(moment, seed, db, *options):
    """With the clock set to that moment."""
    program = f"import time_machine; time_machine.travel({moment}).start(); import sitecrawler.__main__"
    command = [sys.executable, "-c", program, "crawl", seed, "--db", db, "--delay=0", "--quiet", *options]
    subprocess.run(command, check=True, env=clean_environment())


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="sitecrawler-bench-") as folder:
        yield Path(folder)


@contextmanager
def running(*command, **more):
    process = subprocess.Popen(list(map(str, command)), env=clean_environment(), **more)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()
