"""Runs `python -m ...` in a fork of a process that has done the imports, which take most of a small crawl."""

import atexit
import gc
import importlib
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

TIMEOUT = 180
_IMPORTED = """
scrapy.cmdline scrapy.core.engine scrapy.extensions.feedexport scrapy.extensions.memusage
twisted.internet.asyncioreactor
sitecrawler.commands.crawl sitecrawler.commands.runspider
sitecrawler.extensions.summary sitecrawler.extensions.progress
sitecrawler.cli sitecrawler.extract.html sitecrawler.handler sitecrawler.pipelines
"""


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
    runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
    sys.exit()


if __name__ == "__main__":
    for module in _IMPORTED.split():
        importlib.import_module(module)
    gc.freeze()
    while order := sys.stdin.readline():
        if not (child := os.fork()):
            _become(*json.loads(order))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
