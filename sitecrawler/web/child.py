"""One refresh of the index. It has a process of its own, since indexing would hold the server's GIL."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from threading import Thread

from sitecrawler.exceptions import DatabaseError
from sitecrawler.search import Searcher
from sitecrawler.search.index import DamagedIndex


def refresh_in_child(paths: Sequence[Path], rebuild: bool) -> list[str]:
    """Run `Searcher.refresh` in a child, and return what is wrong with the files that are left out."""
    command = [sys.executable, "-P", "-m", __name__, "rebuild" if rebuild else "update", *map(str, paths)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        # In a group of its own it is spared the terminal's Ctrl-C, and the traceback that comes with it.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, process_group=0
        ) as child:
            assert child.stdout
            output, status = child.stdout.read(), child.wait()
    except OSError as error:
        raise DatabaseError(f"can't start the indexer: {error.strerror}") from None
    if status:
        raise DatabaseError(f"the indexer ended with status {status}")
    answer = json.loads(output)
    if "error" in answer:
        raise (DamagedIndex if answer["is_damaged"] else DatabaseError)(answer["error"])
    return list(answer["left_out"])


def _end_with_server() -> None:
    """Exit when stdin closes. The server writes nothing, and its end of the pipe closes however it dies."""
    os.read(0, 1)
    os._exit(1)


def _main(mode: str, *paths: str) -> None:
    Thread(target=_end_with_server, daemon=True).start()
    try:
        errors = Searcher([Path(path) for path in paths]).refresh(rebuild=mode == "rebuild")
        print(json.dumps({"left_out": [str(error) for error in errors]}))
    except (DatabaseError, OSError) as error:
        print(json.dumps({"error": str(error), "is_damaged": isinstance(error, DamagedIndex)}))


if __name__ == "__main__":
    _main(*sys.argv[1:])
