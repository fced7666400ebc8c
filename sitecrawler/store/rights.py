"""Who may read the files that are made from a database."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_OWNERS, _GROUPS = 0o700, 0o070
_SIDE_FILES = ("", "-wal", "-shm", "-journal")


def make_no_more_open(path: Path, databases: Iterable[Path]) -> None:
    """Create the file if it is missing, and take from it each right that one of the databases does not give."""
    found = []
    for database in databases:
        with suppress(OSError):  # nothing is read from it, then
            found.append(database.stat())
    allowed = 0o777
    for one in found:
        allowed &= one.st_mode | _OWNERS
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 & allowed))
    if any(one.st_gid != path.stat().st_gid and not one.st_mode & stat.S_IROTH for one in found):
        allowed &= ~_GROUPS  # its group is another one
    _restrict(path, allowed)


def make_private(path: Path) -> None:
    _restrict(path.resolve(), _OWNERS)


def _restrict(path: Path, allowed: int) -> None:
    for file in (Path(f"{path}{suffix}") for suffix in _SIDE_FILES):
        with suppress(FileNotFoundError, PermissionError):  # only its owner may
            if (mode := stat.S_IMODE(file.stat().st_mode)) & ~allowed:
                file.chmod(mode & allowed)
