"""Runs `python -m ...` in a fork of a process that has done the imports, which take most of a small crawl."""

import atexit
import gc
import importlib
import json
import multiprocessing
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

TIMEOUT = 180
_PRELOADED = ("sitecrawler", "scrapy")


@cache
def _server(python_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([sys.executable, "-m", __name__], env={**os.environ, "PYTHONPATH": python_path}, **pipes)
    atexit.register(server.communicate)
    return server


def run(command, folder, environment):
    """As subprocess.run does."""
    server = _server(environment["PYTHONPATH"])
    with tempfile.TemporaryDirectory() as outputs:
        print(json.dumps([command[2:], str(folder), environment, outputs]), file=server.stdin, flush=True)
        status = int(server.stdout.readline())
        return subprocess.CompletedProcess(command, status, *(Path(outputs, name).read_text() for name in "12"))


def _become(arguments, folder, environment, outputs):
    os.setsid()
    signal.alarm(TIMEOUT)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number in (1, 2):
        os.dup2(os.open(f"{outputs}/{number}", os.O_WRONLY | os.O_CREAT), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[:], sys.path[0] = arguments, folder
    try:
        runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        if not isinstance(stop.code, int | None):
            raise
        _leave(stop.code or 0)
    _leave(0)


def _leave(status):
    """As the interpreter does, but without freeing each object, which would copy most of the server's memory."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _preload():
    from scrapy.exceptions import ScrapyDeprecationWarning

    importlib.import_module("twisted.internet.asyncioreactor")
    with warnings.catch_warnings():
        warnings.simplefilter("error", ScrapyDeprecationWarning)  # such a module stays out, to warn in the command
        for package in _PRELOADED:
            for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
                if not module.name.endswith(".__main__"):
                    with suppress(Exception):  # a command that needs the module will meet the error itself
                        importlib.import_module(module.name)
    assert "twisted.internet.reactor" not in sys.modules, "the forks would share one event loop"


def _spare_repeated_work():
    from scrapy import cmdline

    cmdline.entry_points = cache(cmdline.entry_points)  # it reads a file of each installed package
    cmdline.entry_points(group="scrapy.commands")
    forking = multiprocessing.get_context("fork")
    multiprocessing.get_context = lambda method=None: forking  # the child of `audit URL` would do the imports again


if __name__ == "__main__":
    gc.disable()
    _preload()
    _spare_repeated_work()
    gc.freeze()
    gc.enable()
    while order := sys.stdin.readline():
        if not (child := os.fork()):
            _become(*json.loads(order))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
