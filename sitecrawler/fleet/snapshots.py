"""The store of snapshots. Each has a new name, so no worker can overwrite one; PostgreSQL says which is current."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import fsspec
from fsspec.implementations.local import LocalFileSystem

from sitecrawler.exceptions import BadArgument, CrawlError
from sitecrawler.fleet.sealing import STORE_MARKER
from sitecrawler.params import file_stem

_NAME = re.compile(r"(\d{8,})-\d+\.db")


class StoreError(CrawlError):
    pass


def _serial(path: str | None) -> int:
    match = _NAME.match(path.rpartition("/")[2]) if path else None
    return int(match[1]) if match else 0


class SnapshotStore:
    def __init__(self, url: str) -> None:
        if re.match(r"\w+://[^/]*@", url):
            raise BadArgument("the store URL must hold no credentials: set AWS_ACCESS_KEY_ID and the like instead")
        self._url = url
        with self._explained():
            patience = {"connect_timeout": 5, "retries": {"max_attempts": 2}}
            options = {"config_kwargs": patience, "use_listings_cache": False} if url.startswith("s3://") else {}
            self._files, self._root = fsspec.url_to_fs(url, **options)
        self._is_folder = isinstance(self._files, LocalFileSystem)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each back end has errors of its own
            cause = " ".join(str(error).split()) or type(error).__name__
            raise StoreError(f"can't use the store {self._url}: {cause}") from None

    def create(self) -> None:
        with self._explained():
            self._files.makedirs(self._root, exist_ok=True)
            self._files.pipe_file(
                f"{self._root}/{STORE_MARKER}", b"A sitecrawler fleet keeps its sites' databases here.\n"
            )

    def check(self) -> None:
        with self._explained():
            try:
                self._files.cat_file(f"{self._root}/{STORE_MARKER}")
            except FileNotFoundError:
                raise FileNotFoundError("it is not mounted, or `sitecrawler fleet init` has not been run") from None

    def _folder(self, host: str) -> str:
        return f"{self._root}/{re.sub(r'[][*?]', '', file_stem(host))}"  # fsspec would take those for a pattern

    def _listing(self, host: str) -> list[str]:
        try:
            return list(self._files.ls(self._folder(host), detail=False))
        except FileNotFoundError:
            return []

    def _path(self, host: str, snapshot: str) -> str:
        return f"{self._folder(host)}/{snapshot.rpartition('/')[2]}"  # another machine may mount it elsewhere

    def fetch(self, host: str, snapshot: str | None, local: Path) -> str | None:
        """Copy a snapshot here, and return its name. A site that is added again goes on from its newest."""
        self.check()
        with self._explained():
            snapshot = snapshot or max((p for p in self._listing(host) if p.endswith(".db")), key=_serial, default=None)
            if snapshot:
                self._files.get_file(self._path(host, snapshot), str(local))
        return snapshot

    def put(self, host: str, local: Path, previous: str | None, job: int) -> str:
        path = f"{self._folder(host)}/{_serial(previous) + 1:08}-{job}.db"
        self.check()
        with self._explained():
            if not self._is_folder:
                self._files.put_file(str(local), path)  # an object appears whole or not at all
                return str(self._files.unstrip_protocol(path))
            self._files.makedirs(self._folder(host), exist_ok=True)
            self._files.put_file(str(local), path + ".part")
            with Path(path + ".part").open("rb") as file:
                os.fsync(file.fileno())
            self._files.mv(path + ".part", path)
            return path

    def discard(self, host: str, snapshot: str) -> None:
        with suppress(StoreError), self._explained():
            self._files.rm_file(self._path(host, snapshot))

    def prune(self, host: str, current: str) -> None:
        """Delete old snapshots. The one before the current one stays, for whoever is reading it."""
        with suppress(StoreError), self._explained():
            for path in self._listing(host):
                if 0 < _serial(path) < _serial(current) - 1:
                    self._files.rm_file(path)

    def delete_before(self, host: str, current: str) -> None:
        """Delete every earlier snapshot, and those of lost slices. A takedown needs that, so a failure is an error."""
        with self._explained():
            for path in self._listing(host):
                if 0 < _serial(path) <= _serial(current) and path.rpartition("/")[2] != current.rpartition("/")[2]:
                    self._files.rm_file(path)
