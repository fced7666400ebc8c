"""One writer for each database. The system frees the lock however its holder ends."""

import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path

from sitecrawler.exceptions import DatabaseBusy


def _lock_path(database: Path) -> Path:
    database = database.resolve()
    return database.with_name(database.name + ".lock")


class WriterLock:
    def __init__(self, database: Path) -> None:
        self._path = _lock_path(database)
        for _ in range(10):  # is_held() takes the lock for an instant
            self._file = os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o666)
            with suppress(BlockingIOError, FileNotFoundError):
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.path.samestat(os.fstat(self._file), self._path.stat()):  # not one just released
                    return
            os.close(self._file)
            time.sleep(0.02)
        raise DatabaseBusy(f"another crawl is using {database}")

    def release(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        os.close(self._file)


def is_held(database: Path) -> bool:
    try:
        with _lock_path(database).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
