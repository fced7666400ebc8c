"""How many connections the limit on open files leaves room for."""

import resource
from contextlib import suppress
from functools import cache

_WANTED = 2048
_FOR_THE_REST = 48  # the database, logs, feeds, WARC files, the resolver and the pipes to child processes


@cache
def max_connections() -> int:
    """It first raises the soft limit, which is only 256 on macOS."""
    soft, hard = (_WANTED if limit < 0 else min(limit, _WANTED) for limit in resource.getrlimit(resource.RLIMIT_NOFILE))
    if soft < hard:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
            soft = hard
    return max((soft - _FOR_THE_REST) // 2, 2)  # IPv4 and IPv6 may race for one connection
