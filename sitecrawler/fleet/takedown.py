"""`forget` for a fleet's site: it changes a copy of the site's file, publishes that, and deletes the earlier files."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from sitecrawler.exceptions import BadArgument, DatabaseBusy
from sitecrawler.fleet.registry import Registry
from sitecrawler.fleet.sealing import seal
from sitecrawler.fleet.snapshots import SnapshotStore
from sitecrawler.policy.scope import is_www_twin

T = TypeVar("T")
_NO_JOB = 0


async def on_a_copy(
    registry: Registry, snapshots: SnapshotStore, host: str, work: Callable[[Path], T], publish: bool
) -> T:
    """Do the work on a copy of a site's file, which a site that has been removed from the fleet still has."""
    sites = {site["host"]: site for site in await registry.sites()}
    host = host if host in sites else next((other for other in sites if is_www_twin(host, other)), host)
    site = sites.get(host)
    busy = DatabaseBusy(f"a worker is crawling {host}; try again, or stop that with `fleet remove` first")
    if publish and site and site["worker"]:
        raise busy
    with TemporaryDirectory(prefix="sitecrawler-") as folder:
        local = Path(folder) / "site.db"
        if not (previous := snapshots.fetch(host, site["snapshot"] if site else None, local)):
            raise BadArgument(f"the fleet's store has no file for {host}")
        result = await asyncio.to_thread(work, local)
        if publish:
            sealed = seal(local, host, 0, time.time())
            snapshot = snapshots.put(host, local, previous, _NO_JOB)
            if site and not await registry.replace_snapshot(site, snapshot, sealed.pages if sealed else None):
                snapshots.discard(host, snapshot)
                raise busy
            snapshots.delete_before(host, snapshot)
    return result
