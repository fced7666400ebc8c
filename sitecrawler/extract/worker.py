"""A child process for bodies that could hang or crash a parser. Only the child is lost if they do."""

import asyncio
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from sitecrawler.extract.child import HEADER

T = TypeVar("T")

_PIECE = 1 << 20
_STOPPED = (-signal.SIGTERM, -signal.SIGHUP, -signal.SIGINT)  # as systemd does to every process of a unit


class WorkerDied(Exception):
    """The worker ran out of time or memory, or crashed."""


class WorkerClosed(Exception):
    """The worker was stopped, which says nothing about the body."""


class ParserFailed(Exception):
    """The function raised an error in the worker."""


class Worker:
    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._closed = False

    async def call(self, cpu_seconds: float, function: Callable[..., T], *arguments: object) -> T:
        async with self._turn:
            if self._closed:
                raise WorkerClosed
            process = self._process = self._process or await _spawn()
            assert process.stdin and process.stdout
            try:
                await _send(process.stdin, (cpu_seconds, function, arguments))
                size = int.from_bytes(await process.stdout.readexactly(HEADER))
                worked, result = pickle.loads(await process.stdout.readexactly(size))
            except (asyncio.IncompleteReadError, ConnectionError):
                await process.wait()  # its pipe has closed, so it is ending
                await self._end()
                raise WorkerClosed if self._closed or process.returncode in _STOPPED else WorkerDied from None
        if not worked:
            raise ParserFailed(result)
        return cast(T, result)

    def abort(self) -> None:
        """Kill the child. The current call, and every later one, ends in WorkerClosed."""
        self._closed = True
        self._kill()

    async def close(self) -> None:
        self.abort()
        await self._end()

    def _kill(self) -> None:
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, signal.SIGKILL)  # process.kill() would race asyncio to reap it

    async def _end(self) -> None:
        self._kill()
        process, self._process = self._process, None
        if process:
            await process.wait()


async def _send(pipe: asyncio.StreamWriter, call: object) -> None:
    """Send a call in pieces, since the pipe would keep its own copies of a whole large file."""
    message = pickle.dumps(call, pickle.HIGHEST_PROTOCOL)
    pipe.write(len(message).to_bytes(HEADER))
    for start in range(0, len(message), _PIECE):
        pipe.write(message[start : start + _PIECE])
        await pipe.drain()


async def _spawn() -> asyncio.subprocess.Process:
    # Under Scrapyd the package is an egg that only this process has on its path.
    code = f"import sys; sys.path[:] = {sys.path!r}; from sitecrawler.extract.child import serve; serve()"
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", code),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for the parent
        limit=1 << 22,
    )
