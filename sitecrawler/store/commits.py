"""Group commit: a transaction is costly, so the writes that arrive together share one."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")

_MAX_WAIT = 0.02
_Batch = list[tuple[Callable[[], Any], asyncio.Future[Any]]]


class GroupCommit:
    def __init__(self, commit: Callable[[Callable[[], list[Any]]], list[Any] | None]) -> None:
        """`commit` runs a function in a transaction, and returns its result, or None if that failed."""
        self._commit = commit
        self._pending: _Batch = []

    async def submit(self, work: Callable[[], T], group_size: float) -> T | None:
        """Do the work in a shared commit, after waiting a moment for the group to reach that size."""
        loop = asyncio.get_running_loop()
        done: asyncio.Future[T | None] = loop.create_future()
        self._pending.append((work, done))
        if len(self._pending) >= group_size:
            loop.call_soon(self._flush, self._pending)
        elif len(self._pending) == 1:
            loop.call_later(_MAX_WAIT, self._flush, self._pending)
        return await done

    def _flush(self, batch: _Batch) -> None:
        if batch is not self._pending:
            return
        self._pending = []
        results = self._commit(lambda: [work() for work, _ in batch]) or [None] * len(batch)
        for (_, done), result in zip(batch, results, strict=True):
            if not done.cancelled():
                done.set_result(result)
        batch.clear()  # a timer may still hold it
